package document

import (
	"errors"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

func parseTOML(text []byte) ([]*Node, error) {
	builder := tomlBuilder{cursor: newCursor(text), children: map[tomlSlot]*Node{}}
	root, err := builder.document(text)
	if err != nil {
		return nil, err
	}
	// Only the decoder knows the rules against defining a key or table twice.
	if err := toml.Unmarshal(text, new(map[string]any)); err != nil {
		return nil, tomlError(text, err)
	}
	if len(root.Members) == 0 {
		return nil, nil
	}
	return []*Node{root}, nil
}

func tomlError(text []byte, err error) error {
	pos := Pos{1, 1}
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := decode.Position()
		lines := strings.Split(string(text), "\n")
		inLine := []byte(lines[min(line, len(lines))-1])
		pos = Pos{line, newCursor(inLine).at(min(column-1, len(inLine))).Column}
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	if before, _, quotes := strings.Cut(cause, ": strconv."); quotes {
		cause = before
	}
	return syntaxError(TOML, text, pos, cause, `define each key once, and put text in quotes (single ones if it holds a \)`)
}

type tomlSlot struct {
	parent *Node
	key    string
}

type tomlBuilder struct {
	*cursor
	children map[tomlSlot]*Node
}

// document builds the tree as far as the syntax is sound.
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
			table, err = b.descend(root, expression.Key())
		case unstable.ArrayTable:
			table, err = b.appendTable(root, expression.Key())
		}
		if err != nil {
			return nil, err
		}
	}
	return root, nil
}

// descend follows a dotted key, making the tables that are missing.
func (b *tomlBuilder) descend(node *Node, key unstable.Iterator) (*Node, error) {
	for depth := 0; key.Next(); depth++ {
		pos := b.at(int(key.Node().Raw.Offset))
		if depth > maxDepth {
			return nil, pos.tooDeep()
		}
		if len(node.Items) > 0 {
			node = node.Items[len(node.Items)-1]
		}
		slot := tomlSlot{node, string(key.Node().Data)}
		if b.children[slot] == nil {
			b.children[slot] = &Node{Pos: pos, Kind: Map}
			node.Members = append(node.Members, Member{Pos: pos, Key: slot.key, Value: b.children[slot]})
		}
		node = b.children[slot]
	}
	return node, nil
}

func (b *tomlBuilder) appendTable(root *Node, key unstable.Iterator) (*Node, error) {
	list, err := b.descend(root, key)
	if err != nil {
		return nil, err
	}
	table := &Node{Pos: b.pos, Kind: Map}
	list.Kind, list.Items = List, append(list.Items, table)
	return table, nil
}

func (b *tomlBuilder) assign(table *Node, pair *unstable.Node, depth int) error {
	node, err := b.descend(table, pair.Key())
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
