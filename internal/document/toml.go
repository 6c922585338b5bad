package document

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// parseTOML uses only the library's parser on the whole text, as its decoder takes
// quadratic time to find a key that is defined twice.
func parseTOML(text []byte) ([]*Node, error) {
	if err := checkValueCount(text, ",", "[", "=", "."); err != nil {
		return nil, err
	}
	builder := tomlBuilder{cursor: newCursor(text), children: map[tomlSlot]*tomlEntry{}}
	root, err := builder.document(text)
	if err != nil || len(root.Members) == 0 {
		return nil, err
	}
	return []*Node{root}, nil
}

type tomlSlot struct {
	parent *Node
	key    string
}

type tomlEntry struct {
	Node
	origin tomlOrigin
}

// tomlOrigin is how a key was defined, which says how it may be added to.
type tomlOrigin uint8

const (
	byLongerHeader tomlOrigin = iota // a, by [a.b]
	byHeader                         // [a]
	byListHeader                     // [[a]]
	byDottedKey                      // a, by a.b = 1
	byValue                          // a = 1
)

type tomlBuilder struct {
	*cursor
	children map[tomlSlot]*tomlEntry
}

func (b *tomlBuilder) invalid(pos Pos, cause string) error {
	cause, _, _ = strings.Cut(strings.TrimPrefix(cause, "toml: "), ": strconv.") // which quotes the value
	return syntaxError(TOML, b.text, pos, cause, `define each key once, and put text in quotes (single ones if it holds a \)`)
}

func (b *tomlBuilder) document(text []byte) (*Node, error) {
	root := &Node{Pos: Pos{1, 1}, Kind: Map}
	table := root
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		var err error
		switch expression := parser.Expression(); expression.Kind {
		case unstable.KeyValue:
			err = b.assign(table, expression, 0)
		case unstable.Table:
			table, err = b.define(root, expression.Key(), byHeader)
		case unstable.ArrayTable:
			table, err = b.appendTable(root, expression.Key())
		}
		if err != nil {
			return nil, err
		}
	}
	if err, failed := errors.AsType[*unstable.ParserError](parser.Error()); failed {
		// The highlight is a slice of the text.
		return nil, b.invalid(b.at(min(max(cap(text)-cap(err.Highlight), 0), len(text))), err.Message)
	}
	return root, parser.Error()
}

// define follows a dotted key, making the tables that are missing.
func (b *tomlBuilder) define(node *Node, key unstable.Iterator, origin tomlOrigin) (*Node, error) {
	for depth := 0; key.Next(); depth++ {
		pos := b.at(int(key.Node().Raw.Offset))
		if depth > maxDepth {
			return nil, pos.tooDeep()
		}
		if len(node.Items) > 0 {
			node = node.Items[len(node.Items)-1]
		}
		wanted := origin
		if !key.IsLast() && origin == byValue {
			wanted = byDottedKey
		} else if !key.IsLast() {
			wanted = byLongerHeader
		}
		slot := tomlSlot{node, string(key.Node().Data)}
		entry := b.children[slot]
		switch {
		case entry == nil:
			entry = &tomlEntry{Node{Pos: pos, Kind: Map}, wanted}
			b.children[slot] = entry
			node.Members = append(node.Members, Member{Pos: pos, Key: slot.key, Value: &entry.Node})
		case wanted == byHeader && entry.origin == byLongerHeader:
			entry.origin = byHeader
		case wanted == byLongerHeader && entry.origin != byValue:
		case wanted != entry.origin || wanted == byHeader || wanted == byValue:
			return nil, b.invalid(pos, fmt.Sprintf("key %.64q is already defined, on line %d", slot.key, entry.Line))
		}
		node = &entry.Node
	}
	return node, nil
}

func (b *tomlBuilder) appendTable(root *Node, key unstable.Iterator) (*Node, error) {
	list, err := b.define(root, key, byListHeader)
	if err != nil {
		return nil, err
	}
	table := &Node{Pos: b.pos, Kind: Map}
	list.Kind, list.Items = List, append(list.Items, table)
	return table, nil
}

func (b *tomlBuilder) assign(table *Node, pair *unstable.Node, depth int) error {
	node, err := b.define(table, pair.Key(), byValue)
	if err != nil {
		return err
	}
	return b.fill(node, pair.Value(), depth)
}

func (b *tomlBuilder) fill(node *Node, value *unstable.Node, depth int) error {
	if value.Raw.Length > 0 {
		node.Pos = b.at(int(value.Raw.Offset))
	}
	if depth > maxDepth {
		return node.tooDeep()
	}
	switch value.Kind {
	case unstable.Array:
		node.Kind = List
		for child := value.Child(); child != nil; child = child.Next() {
			item := &Node{Pos: b.pos}
			node.Items = append(node.Items, item)
			if err := b.fill(item, child, depth+1); err != nil {
				return err
			}
		}
	case unstable.InlineTable:
		node.Kind = Map
		for child := value.Child(); child != nil; child = child.Next() {
			if err := b.assign(node, child, depth+1); err != nil {
				return err
			}
		}
	default:
		node.Kind, node.Text = Scalar, string(value.Data)
		if value.Kind != unstable.String { // the parser leaves numbers and dates unchecked
			if err := toml.Unmarshal([]byte("v="+node.Text), new(struct{ V any })); err != nil {
				return b.invalid(node.Pos, err.Error())
			}
		}
		switch value.Kind {
		case unstable.Integer, unstable.Float:
			node.literal, node.Text = numberLiteral, strings.TrimPrefix(strings.ReplaceAll(node.Text, "_", ""), "+")
		case unstable.Bool:
			node.literal = boolLiteral
		}
		if number, err := strconv.ParseInt(node.Text, 0, 64); err == nil && value.Kind == unstable.Integer {
			node.Text = strconv.FormatInt(number, 10)
		}
	}
	return nil
}
