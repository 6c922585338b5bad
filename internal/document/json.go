package document

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// parseJSON reads any number of values, so JSON lines too.
func parseJSON(text []byte) (roots []*Node, err error) {
	text = append(slices.Clip(text), '\n') // ends a comment on the last line
	c := newCursor(text)
	for start, end, values := 0, 0, 0; ; start = end {
		if end, err = valueEnd(text, start, &values); err != nil || end == start {
			return roots, err
		}
		value, err := hujson.Parse(text[start:end])
		if err != nil {
			return nil, jsonError(text, start, err)
		}
		roots = append(roots, jsonNode(c, start, value))
	}
}

// valueEnd returns where the next object or list ends, or start if only space and
// comments are left. It refuses nesting that would overflow hujson's stack, and
// adds to the count of values.
func valueEnd(text []byte, start int, values *int) (int, error) {
	depth, end := 0, start
	for i := start; i < len(text); i++ {
		switch rest := text[i:]; {
		case rest[0] == ' ', rest[0] == '\t', rest[0] == '\r', rest[0] == '\n':
			continue
		case bytes.HasPrefix(rest, []byte("//")):
			i += bytes.IndexByte(rest, '\n')
			continue
		case bytes.HasPrefix(rest, []byte("/*")):
			length := bytes.Index(rest[2:], []byte("*/"))
			if length < 0 {
				return 0, newCursor(text).at(i).Errorf("this comment is never closed; end it with */")
			}
			i += length + 3
			continue
		case rest[0] == '"':
			i += stringEnd(rest)
		case rest[0] == ',':
			*values++
		case rest[0] == '{' || rest[0] == '[':
			*values++
			if depth++; depth > maxDepth {
				return 0, newCursor(text).at(i).tooDeep()
			}
		case rest[0] == '}' || rest[0] == ']':
			if depth--; depth <= 0 {
				return i + 1, nil
			}
		}
		if *values > maxValues {
			return 0, newCursor(text).at(i).tooMany()
		}
		end = len(text)
	}
	return end, nil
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

// jsonError places an error from the value that starts at offset.
func jsonError(text []byte, offset int, err error) error {
	var line, column int
	// hujson gives the position only in its message, with the column in bytes.
	if _, scanErr := fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column); scanErr == nil {
		for ; line > 1; line-- {
			offset += bytes.IndexByte(text[offset:], '\n') + 1
		}
		offset += column - 1
	}
	pos := newCursor(text).at(min(offset, len(bytes.TrimRight(text, " \t\r\n"))))
	cause, _, _ := strings.Cut(errors.Unwrap(err).Error(), "literal: ")
	if cause == "invalid " {
		return syntaxError(JSON, text, pos, "malformed value", `put text in double quotes, on one line, and write \ as \\`)
	}
	return syntaxError(JSON, text, pos, cause, "look for a missing comma, double quote or bracket at or before this place")
}

func jsonNode(c *cursor, start int, value hujson.Value) *Node {
	node := &Node{Pos: c.at(start + value.StartOffset)}
	switch value := value.Value.(type) {
	case *hujson.Object:
		node.Kind = Map
		for _, member := range value.Members {
			key := jsonNode(c, start, member.Name)
			node.Members = append(node.Members, Member{Pos: key.Pos, Key: key.Text, Value: jsonNode(c, start, member.Value)})
		}
	case *hujson.Array:
		node.Kind = List
		for _, element := range value.Elements {
			node.Items = append(node.Items, jsonNode(c, start, element))
		}
	case hujson.Literal:
		switch value.Kind() {
		case 'n':
			return node
		case '0':
			node.literal = numberLiteral
		case 't', 'f':
			node.literal = boolLiteral
		}
		node.Kind, node.Text = Scalar, value.String()
	}
	return node
}
