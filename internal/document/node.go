package document

import (
	"strings"

	"github.com/mcpgate/mcpgate/internal/spelling"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Kind is what a node holds.
type Kind uint8

// The kinds. Strings, numbers and booleans are all scalars.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

// Node is one value.
type Node struct {
	Pos
	Kind Kind
	// Text is a scalar's value, or how a YAML null was spelled.
	Text  string
	Items []*Node
	// Members are in the file's order.
	Members []Member

	literal literal
}

// literal is the type that a file gives a scalar.
type literal uint8

const (
	textLiteral literal = iota
	numberLiteral
	boolLiteral
)

// Member is an entry of a map. Its position is that of the key.
type Member struct {
	Pos
	Key   string
	Value *Node
}

// Unknown returns the error for a member whose key is none of known.
func (m Member) Unknown(known []string) error {
	shown := m.Key
	if end := strings.IndexAny(shown, "=:"); end >= 0 { // "token:abc" in a YAML flow map is all key
		shown = shown[:end+1] + "…"
	}
	return m.Errorf("unknown key %.64q; %s", shown, spelling.OneOf(m.Key, known))
}

// Get returns the value of a key, or nil. A nil node has no keys.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	for _, member := range n.Members {
		if member.Key == key {
			return member.Value
		}
	}
	return nil
}

// IsText reports whether the node is a scalar other than a number or a boolean.
func (n *Node) IsText() bool { return n.Kind == Scalar && n.literal == textLiteral }

// JSON encodes the node with its types and digits unchanged. It refuses a number
// that JSON would have to spell another way.
func (n *Node) JSON() (wire.JSON, error) { return n.appendJSON(nil) }

func (n *Node) appendJSON(out []byte) (_ []byte, err error) {
	switch {
	case n.Kind == Null:
		return append(out, "null"...), nil
	case n.Kind == List:
		out = append(out, '[')
		for i, item := range n.Items {
			if out, err = item.appendJSON(withComma(out, i)); err != nil {
				return nil, err
			}
		}
		return append(out, ']'), nil
	case n.Kind == Map:
		out = append(out, '{')
		for i, member := range n.Members {
			out = append(withComma(out, i), wire.Quote(member.Key)...)
			if out, err = member.Value.appendJSON(append(out, ':')); err != nil {
				return nil, err
			}
		}
		return append(out, '}'), nil
	case n.literal == textLiteral:
		return append(out, wire.Quote(n.Text)...), nil
	case n.literal == boolLiteral:
		return append(out, strings.ToLower(n.Text)...), nil
	case !isJSONNumber(n.Text):
		return nil, n.Errorf("%.40s is not a number in JSON; write it in plain decimal, or quote it to make it text", n.Text)
	}
	return append(out, n.Text...), nil
}

func withComma(out []byte, index int) []byte {
	if index == 0 {
		return out
	}
	return append(out, ',')
}

func isJSONNumber(text string) bool {
	return wire.JSON(text).Kind() == '0' && wire.Valid([]byte(text)) == nil
}

// Keys holds the line of each key of one map that has been seen so far.
type Keys map[string]int

// Add refuses a member whose key has been seen.
func (k Keys) Add(member Member) error {
	if first, seen := k[member.Key]; seen {
		return member.Errorf("%q is given twice, first on line %d; merge the two or remove one", member.Key, first)
	}
	k[member.Key] = member.Line
	return nil
}

// checkKeys refuses a key that is repeated at any depth.
func checkKeys(nodes ...*Node) error {
	for _, node := range nodes {
		seen := Keys{}
		for _, member := range node.Members {
			if err := seen.Add(member); err != nil {
				return err
			}
			if err := checkKeys(member.Value); err != nil {
				return err
			}
		}
		if err := checkKeys(node.Items...); err != nil {
			return err
		}
	}
	return nil
}
