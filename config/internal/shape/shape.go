// Package shape declares what a tree may hold. One declaration both reads the
// tree strictly into a Go value and yields its JSON Schema.
package shape

import (
	"errors"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/internal/document"
)

// Reader holds what reading a value depends on.
type Reader struct {
	// Expand replaces the variables in a scalar.
	Expand func(string) (string, error)
	// Base is the folder on which relative paths are based.
	Base string
	// TopKeys are the keys of the file's top level, which people indent by mistake.
	TopKeys []string
}

// Schema is a piece of JSON Schema.
type Schema = map[string]any

// Type reads a node into a T.
type Type[T any] struct {
	Read func(r *Reader, node *document.Node, into *T) error
	// Schema describes the type, adding the named types that it uses to defs.
	Schema func(defs Schema) Schema
}

// Key is one key of an [Object] that is read into a T.
type Key[T any] struct {
	Name string
	// Doc is for the schema. A key without one is accepted but never suggested.
	Doc  string
	Type Type[T]
	// NotNull makes a key without a value an error; otherwise it is as if absent.
	NotNull bool
}

// Field is a key whose value is read into the part of T that at returns.
func Field[T, V any](name, doc string, typ Type[V], at func(*T) *V) Key[T] {
	return Key[T]{Name: name, Doc: doc, Type: At(typ, at)}
}

// At reads into the part of T that at returns.
func At[T, V any](typ Type[V], at func(*T) *V) Type[T] {
	return Type[T]{Schema: typ.Schema, Read: func(r *Reader, node *document.Node, into *T) error {
		return typ.Read(r, node, at(into))
	}}
}

// Then reads a V and hands it to use, whose error is placed at the value.
func Then[T, V any](typ Type[V], use func(*T, V) error) Type[T] {
	return Type[T]{Schema: typ.Schema, Read: func(r *Reader, node *document.Node, into *T) error {
		var value V
		if err := typ.Read(r, node, &value); err != nil {
			return err
		}
		if err := use(into, value); err != nil {
			return node.Errorf("%w", err)
		}
		return nil
	}}
}

// Check adds a condition to a type.
func Check[T any](typ Type[T], check func(T) error) Type[T] {
	return Then(typ, func(into *T, value T) error {
		*into = value
		return check(value)
	})
}

// Pointer reads into a new T, so that absence can be told from the zero value.
func Pointer[T any](typ Type[T]) Type[*T] {
	return At(typ, func(pointer **T) *T {
		*pointer = new(T)
		return *pointer
	})
}

// Ignored returns keys that may hold anything.
func Ignored[T any](names ...string) []Key[T] {
	anything := Type[T]{
		Read:   func(*Reader, *document.Node, *T) error { return nil },
		Schema: func(Schema) Schema { return Schema{} },
	}
	keys := make([]Key[T], len(names))
	for i, name := range names {
		keys[i] = Key[T]{Name: name, Type: anything}
	}
	return keys
}

// When reads a node of the given kind as special, and any other as usual.
func When[T any](kind document.Kind, special, usual Type[T]) Type[T] {
	return Type[T]{
		Schema: func(defs Schema) Schema { return anyOf(usual.Schema(defs), special.Schema(defs)) },
		Read: func(r *Reader, node *document.Node, into *T) error {
			if node.Kind == kind {
				return special.Read(r, node, into)
			}
			return usual.Read(r, node, into)
		},
	}
}

// Named puts a type's schema in $defs, for one that is used more than once.
func Named[T any](name string, typ Type[T]) Type[T] {
	return Type[T]{Read: typ.Read, Schema: func(defs Schema) Schema {
		defs[name] = typ.Schema(defs)
		return Schema{"$ref": "#/$defs/" + name}
	}}
}

// List reads a list, or a lone item as a list of one. The result is never nil.
func List[T any](item Type[T]) Type[[]T] {
	return Type[[]T]{
		Schema: func(defs Schema) Schema {
			return anyOf(Schema{"type": "array", "items": item.Schema(defs)}, item.Schema(defs))
		},
		Read: func(r *Reader, node *document.Node, into *[]T) error {
			items := node.Items
			if node.Kind != document.List {
				items = []*document.Node{node}
			}
			*into = make([]T, len(items))
			for i, node := range items {
				if err := item.Read(r, node, &(*into)[i]); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

// Entries reads a map whose keys the user chooses, one member at a time.
func Entries[T any](value func(Schema) Schema, read func(*Reader, document.Member, *T) error) Type[T] {
	return Type[T]{
		Schema: func(defs Schema) Schema {
			return Schema{"type": []string{"object", "null"}, "additionalProperties": value(defs)}
		},
		Read: func(r *Reader, node *document.Node, into *T) error {
			if node.Kind != document.Map && node.Kind != document.Null {
				return mismatch(node, "a map of names to values")
			}
			seen := make(document.Keys, len(node.Members))
			for _, member := range node.Members {
				if err := read(r, member, into); err != nil {
					return err
				}
				if err := seen.Add(member); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

// Map adds a map's entries to a Go map. Keys are not expanded.
func Map[K comparable, V any](key Type[K], value Type[V]) Type[map[K]V] {
	return Entries(value.Schema, func(r *Reader, member document.Member, into *map[K]V) error {
		var k K
		var v V
		if err := key.Read(Literal(), &document.Node{Pos: member.Pos, Kind: document.Scalar, Text: member.Key}, &k); err != nil {
			return err
		}
		if err := value.Read(r, member.Value, &v); err != nil {
			return Within(member.Key, err)
		}
		if *into == nil {
			*into = map[K]V{}
		}
		(*into)[k] = v
		return nil
	})
}

// Literal returns a reader that expands nothing.
func Literal() *Reader {
	return &Reader{Expand: func(text string) (string, error) { return text, nil }}
}

// Object reads a map that has only the given keys, each at most once.
func Object[T any](groups ...[]Key[T]) Type[T] {
	keys := slices.Concat(groups...)
	return Type[T]{
		Schema: func(defs Schema) Schema {
			properties := Schema{}
			for _, key := range keys {
				schema := key.Type.Schema(defs)
				if key.Doc != "" {
					schema["description"] = key.Doc
				}
				properties[key.Name] = schema
			}
			return Schema{"type": []string{"object", "null"}, "properties": properties, "additionalProperties": false}
		},
		Read: Entries(nil, func(r *Reader, member document.Member, into *T) error {
			i := slices.IndexFunc(keys, func(key Key[T]) bool { return key.Name == member.Key })
			switch {
			case i < 0 && slices.Contains(r.TopKeys, member.Key):
				return member.Errorf("unknown key %q; it belongs at the top level of the file", member.Key)
			case i < 0:
				return member.Unknown(Documented(keys))
			case member.Value.Kind == document.Null && keys[i].NotNull:
				return member.Errorf("%s has no value; give it one, or remove the key", member.Key)
			case member.Value.Kind == document.Null && member.Value.Text != "~":
				return nil
			}
			return Within(member.Key, keys[i].Type.Read(r, member.Value, into))
		}).Read,
	}
}

// Documented returns the names of the keys that have a Doc.
func Documented[T any](keys []Key[T]) []string {
	var names []string
	for _, key := range keys {
		if key.Doc != "" {
			names = append(names, key.Name)
		}
	}
	return names
}

// PathError says under which keys a fault lies.
type PathError struct {
	Keys []string
	Err  error
}

func (e *PathError) Error() string { return strings.Join(e.Keys, ".") + ": " + e.Err.Error() }

func (e *PathError) Unwrap() error { return e.Err }

// Within adds key to the front of an error's path. It returns nil for nil.
func Within(key string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*PathError](err); ok {
		return &PathError{Keys: append([]string{key}, inner.Keys...), Err: inner.Err}
	}
	return &PathError{Keys: []string{key}, Err: err}
}

func mismatch(node *document.Node, want string) error {
	found := [...]string{document.Null: "no value", document.Scalar: "a single value", document.List: "a list", document.Map: "a map"}[node.Kind]
	if node.Kind == document.Null && node.Text == "~" {
		return node.Errorf(`YAML takes a bare ~ as no value; write "~" for your home folder, or remove it`)
	}
	return node.Errorf("found %s; write %s", found, want)
}

func anyOf(schemas ...Schema) Schema { return Schema{"anyOf": schemas} }
