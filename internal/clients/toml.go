package clients

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

type tomlSyntax struct{}

// A block is a run of whole lines that belong to one member.
type block struct {
	start, end int
	isSection  bool // it starts with a [header], so it means the same anywhere
}

// tomlBlocks returns where a member is written. Comments count as part of it
// only between two of its lines.
func tomlBlocks(text string, t table, name string) (blocks []block) {
	want := append(slices.Clone(t), name)
	parser := unstable.Parser{KeepComments: true}
	parser.Reset([]byte(text))
	var section []string
	var inside, open bool // whether the last key was the member's, and its end is yet to be seen
	for parser.NextExpression() {
		node := parser.Expression()
		keys, at := tomlKeys(node)
		start := lineStart(text, at)
		if open {
			blocks[len(blocks)-1].end, open = start, false
		}
		switch node.Kind {
		case unstable.Comment:
			continue
		case unstable.KeyValue:
			keys = slices.Concat(section, keys)
		default:
			section = keys
		}
		open = len(keys) >= len(want) && slices.Equal(keys[:len(want)], want)
		if open && !inside {
			blocks = append(blocks, block{start: start, isSection: node.Kind != unstable.KeyValue})
		}
		inside = open
	}
	if open {
		blocks[len(blocks)-1].end = len(text)
	}
	return blocks
}

// tomlKeys returns an expression's dotted key, and an offset in its first line.
func tomlKeys(node *unstable.Node) (keys []string, at int) {
	if node.Kind == unstable.Comment {
		return nil, int(node.Raw.Offset)
	}
	for parts := node.Key(); parts.Next(); {
		keys, at = append(keys, string(parts.Node().Data)), int(parts.Node().Raw.Offset)
	}
	return keys, at
}

func (tomlSyntax) source(text string, t table, name string) string {
	var parts []string
	for _, b := range tomlBlocks(text, t, name) {
		if !b.isSection {
			return ""
		}
		parts = append(parts, strings.TrimRight(text[b.start:b.end], " \t\r\n")+"\n")
	}
	return strings.Join(parts, "\n")
}

func (tomlSyntax) insert(text string, t table, before string, m member) (string, error) {
	if m.source == "" {
		var value map[string]any
		if err := json.Unmarshal(m.value, &value); err != nil {
			return text, err
		}
		encoded, err := toml.Marshal(map[string]any{t[0]: map[string]any{m.name: value}})
		if err != nil {
			return text, err
		}
		_, m.source, _ = strings.Cut(string(encoded), "\n") // the file may have the outer header already
	}
	if blocks := tomlBlocks(text, t, before); len(blocks) > 0 && blocks[0].isSection {
		return text[:blocks[0].start] + withNewlines(m.source+"\n", text) + text[blocks[0].start:], nil
	}
	return text + withNewlines("\n"+m.source, text), nil
}

func (tomlSyntax) remove(text string, t table, name string) string {
	for _, b := range slices.Backward(tomlBlocks(text, t, name)) {
		if b.end == len(text) && strings.HasSuffix(text[:b.start], newline(text)+newline(text)) {
			b.start -= len(newline(text))
		}
		text = text[:b.start] + text[b.end:]
	}
	return text
}
