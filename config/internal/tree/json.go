package tree

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

func parseJSON(text []byte) (*Node, error) {
	text = append(slices.Clip(text), '\n') // ends a comment on the last line
	if err := precheckJSON(text); err != nil {
		return nil, err
	}
	value, err := hujson.Parse(text)
	if err != nil {
		return nil, jsonError(text, err)
	}
	return jsonNode(newCursor(text), value), nil
}

// precheckJSON finds what hujson does not: a file of comments alone, and
// nesting that would overflow its stack.
func precheckJSON(text []byte) error {
	depth, empty := 0, true
	for i := 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case rest[0] <= ' ':
			continue
		case bytes.HasPrefix(rest, []byte("//")):
			i += bytes.IndexByte(rest, '\n')
			continue
		case bytes.HasPrefix(rest, []byte("/*")):
			length := bytes.Index(rest[2:], []byte("*/"))
			if length < 0 {
				return newCursor(text).at(i).Errorf("this comment is never closed; end it with */")
			}
			i += length + 3
			continue
		case rest[0] == '"':
			i += stringEnd(rest)
		case rest[0] == '{' || rest[0] == '[':
			if depth++; depth > maxDepth {
				return newCursor(text).at(i).tooDeep()
			}
		case rest[0] == '}' || rest[0] == ']':
			depth--
		}
		empty = false
	}
	if empty {
		return ErrEmpty
	}
	return nil
}

func stringEnd(text []byte) int {
	i := 1
	for ; i < len(text) && text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i
}

func jsonError(text []byte, err error) error {
	pos := Pos{1, 1}
	// hujson gives the position only in its message, with the column in bytes.
	if _, scanErr := fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &pos.Line, &pos.Column); scanErr == nil {
		line := bytes.SplitN(text, []byte("\n"), pos.Line+1)[pos.Line-1]
		pos.Column = newCursor(line).at(pos.Column - 1).Column
	}
	cause, _, _ := strings.Cut(errors.Unwrap(err).Error(), "literal: ")
	if cause == "invalid " {
		return syntaxError(JSON, text, pos, "malformed value", `put text in double quotes, on one line, and write \ as \\`)
	}
	return syntaxError(JSON, text, pos, cause, "look for a missing comma, double quote or bracket at or before this place")
}

func jsonNode(c *cursor, value hujson.Value) *Node {
	node := &Node{Pos: c.at(value.StartOffset)}
	switch value := value.Value.(type) {
	case *hujson.Object:
		node.Kind = Map
		for _, member := range value.Members {
			key := jsonNode(c, member.Name)
			node.Members = append(node.Members, Member{Pos: key.Pos, Key: key.Text, Value: jsonNode(c, member.Value)})
		}
	case *hujson.Array:
		node.Kind = List
		for _, element := range value.Elements {
			node.Items = append(node.Items, jsonNode(c, element))
		}
	case hujson.Literal:
		if value.Kind() != 'n' {
			node.Kind, node.Text = Scalar, value.String()
		}
	}
	return node
}
