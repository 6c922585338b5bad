// Package shape reads a document's tree strictly into Go values.
package shape

import (
	"errors"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/internal/document"
)

// Reader holds what reading a value depends on. The zero value expands nothing.
type Reader struct {
	// Expand replaces the variables in a scalar.
	Expand func(string) (string, error)
	// TopKeys are the keys of the file's top level, which people indent by mistake.
	TopKeys []string
}

// Type reads a node into a T.
type Type[T any] func(r *Reader, node *document.Node, into *T) error

// Key is one key of a map that [Reader.Object] reads.
type Key struct {
	Name string
	Read func(r *Reader, node *document.Node) error

	notNull, hidden bool
}

// Field is a key whose value is read into a variable.
func Field[T any](name string, into *T, read Type[T]) Key {
	return Key{Name: name, Read: func(r *Reader, node *document.Node) error { return read(r, node, into) }}
}

// Func is a key whose value is handed to use.
func Func[T any](name string, read Type[T], use func(T)) Key {
	return Key{Name: name, Read: func(r *Reader, node *document.Node) error {
		var value T
		err := read(r, node, &value)
		if err == nil {
			use(value)
		}
		return err
	}}
}

// NotNull makes it an error for the keys to have no value. Other keys are then as if absent.
func NotNull(keys ...Key) []Key {
	for i := range keys {
		keys[i].notNull = true
	}
	return keys
}

// Hidden keeps errors from suggesting the keys.
func Hidden(keys ...Key) []Key {
	for i := range keys {
		keys[i].hidden = true
	}
	return keys
}

// Ignored returns hidden keys that may hold anything.
func Ignored(names ...string) []Key {
	keys := make([]Key, len(names))
	for i, name := range names {
		keys[i] = Key{Name: name, Read: func(*Reader, *document.Node) error { return nil }, hidden: true}
	}
	return keys
}

// Names lists the keys that are not hidden.
func Names(keys []Key) (names []string) {
	for _, key := range keys {
		if !key.hidden {
			names = append(names, key.Name)
		}
	}
	return names
}

// Object reads a map that has only the given keys. Of two with one name, the first counts.
func (r *Reader) Object(node *document.Node, groups ...[]Key) error {
	keys := slices.Concat(groups...)
	return Members(node, func(member document.Member) error {
		i := slices.IndexFunc(keys, func(key Key) bool { return key.Name == member.Key })
		switch {
		case i < 0 && slices.Contains(r.TopKeys, member.Key):
			return member.Errorf("unknown key %q; it belongs at the top level of the file", member.Key)
		case i < 0:
			return member.Unknown(Names(keys))
		case member.Value.Kind == document.Null && keys[i].notNull:
			return member.Errorf("%s has no value; give it one, or remove the key", member.Key)
		case IsAbsent(member.Value):
			return nil
		}
		return Within(member.Key, keys[i].Read(r, member.Value))
	})
}

// IsAbsent is true for a null, except YAML's bare ~, which was probably meant as the home folder.
func IsAbsent(node *document.Node) bool { return node.Kind == document.Null && node.Text != "~" }

// Members hands read each member of a map, and refuses a repeated key.
func Members(node *document.Node, read func(document.Member) error) error {
	if node.Kind != document.Map && node.Kind != document.Null {
		return mismatch(node, "a map of names to values")
	}
	seen := make(document.Keys, len(node.Members))
	for _, member := range node.Members {
		if err := read(member); err != nil {
			return err
		}
		if err := seen.Add(member); err != nil {
			return err
		}
	}
	return nil
}

// Map adds a map's entries to a Go map. Keys are not expanded.
func Map[K comparable, V any](key Type[K], value Type[V]) Type[map[K]V] {
	return func(r *Reader, node *document.Node, into *map[K]V) error {
		return Members(node, func(member document.Member) error {
			var k K
			var v V
			if err := key(new(Reader), &document.Node{Pos: member.Pos, Kind: document.Scalar, Text: member.Key}, &k); err != nil {
				return err
			}
			err := value(r, member.Value, &v)
			Put(into, k, v)
			return Within(member.Key, err)
		})
	}
}

// Put sets an entry of a map that may be nil.
func Put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// List reads a list, or a lone item as a list of one. The result is never nil.
func List[T any](item Type[T]) Type[[]T] {
	return func(r *Reader, node *document.Node, into *[]T) error {
		items := node.Items
		if node.Kind != document.List {
			items = []*document.Node{node}
		}
		*into = make([]T, len(items))
		for i, node := range items {
			if err := item(r, node, &(*into)[i]); err != nil {
				return err
			}
		}
		return nil
	}
}

// Pointer reads into a new T, so that absence can be told from the zero value.
func Pointer[T any](read Type[T]) Type[*T] {
	return func(r *Reader, node *document.Node, into **T) error {
		*into = new(T)
		return read(r, node, *into)
	}
}

// Check adds a condition to a type. The message is placed at the value, and does not quote it.
func Check[T any](read Type[T], holds func(T) bool, otherwise string) Type[T] {
	return func(r *Reader, node *document.Node, into *T) error {
		if err := read(r, node, into); err != nil || holds(*into) {
			return err
		}
		return node.Errorf("%s", otherwise)
	}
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
