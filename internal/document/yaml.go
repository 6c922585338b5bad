package document

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
)

const (
	// maxAliased bounds what aliases may add to a file's own values, in bytes.
	maxAliased = 16 << 20
	// nodeCost is about the memory that a Node takes.
	nodeCost = 100
)

// parseYAML returns the documents that are not empty.
func parseYAML(text []byte) (roots []*Node, err error) {
	if err := checkValueCount(text, ",", "[", "{", ": ", ":\t", ":\n", ":\r", "- ", "-\t", "-\n", "-\r", "? ", "?\t", "?\n", "?\r"); err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	converter := yamlConverter{}
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, yamlError(text, err)
		}
		for _, content := range document.Content {
			node, err := converter.node(content, 0)
			if err != nil {
				return nil, err
			}
			if node.Kind != Null {
				roots = append(roots, node)
			}
		}
	}
}

func yamlError(text []byte, err error) error {
	pos, cause := Pos{1, 1}, "cannot be parsed"
	if load, ok := errors.AsType[*yaml.LoadError](err); ok {
		pos, cause = Pos{max(load.Mark.Line, 1), max(load.Mark.Column, 1)}, load.Message
	}
	// The parser quotes an unknown anchor, which may be a password that starts with *.
	if before, _, quotes := strings.Cut(cause, "anchor '"); quotes {
		cause = before + "anchor"
	}
	return syntaxError(YAML, text, pos, cause, `check the indentation, and put single quotes round a value that holds any of * : # @ { [ \`)
}

type yamlConverter struct {
	// alias is the outermost one that is being expanded, and aliased what all have added.
	alias   *yaml.Node
	aliased int
}

func (c *yamlConverter) node(source *yaml.Node, depth int) (*Node, error) {
	node := &Node{Pos: Pos{source.Line, source.Column}}
	if c.alias != nil {
		c.aliased += nodeCost + len(source.Value)
	}
	switch {
	case c.aliased > maxAliased:
		return nil, Pos{c.alias.Line, c.alias.Column}.Errorf("aliases expand to more than %d MiB; use fewer", maxAliased>>20)
	case depth > maxDepth:
		return nil, node.tooDeep()
	case source.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(source.Tag, "!!"):
		return nil, node.Errorf("YAML takes a leading ! as a tag; put the value in quotes")
	case source.Style == 0 && (strings.Contains(source.Value, ":\u00a0") || strings.Trim(source.Value, "\u00a0") != source.Value):
		return nil, node.Errorf("there is a no-break space, which YAML takes as part of the text; retype it as a plain one")
	}
	switch source.Kind {
	case yaml.AliasNode:
		if c.alias == nil {
			c.alias = source
			defer func() { c.alias = nil }()
		}
		return c.node(source.Alias, depth+1)
	case yaml.MappingNode:
		node.Kind = Map
		return node, c.members(node, source.Content, depth+1)
	case yaml.SequenceNode:
		node.Kind = List
		for _, child := range source.Content {
			item, err := c.node(child, depth+1)
			if err != nil {
				return nil, err
			}
			node.Items = append(node.Items, item)
		}
	default:
		node.Text = source.Value
		if source.ShortTag() != "!!null" {
			node.Kind, node.literal = Scalar, yamlLiteral(source)
		}
	}
	return node, nil
}

func yamlLiteral(scalar *yaml.Node) literal {
	switch tag := scalar.ShortTag(); {
	case tag == "!!bool" && (strings.EqualFold(scalar.Value, "true") || strings.EqualFold(scalar.Value, "false")):
		return boolLiteral
	case tag == "!!int", tag == "!!float", scalar.Style == 0 && isJSONNumber(scalar.Value): // YAML takes 1e999 as text
		return numberLiteral
	}
	return textLiteral
}

func (c *yamlConverter) members(node *Node, pairs []*yaml.Node, depth int) error {
	var merged *Node
	for i := 0; i+1 < len(pairs); i += 2 {
		key, err := c.node(pairs[i], depth)
		if err != nil {
			return err
		}
		value, err := c.node(pairs[i+1], depth)
		switch isMerge := pairs[i].ShortTag() == "!!merge"; {
		case err != nil:
			return err
		case key.Kind == List || key.Kind == Map:
			return key.Errorf("a key must be a name; put it in quotes")
		case isMerge && merged != nil:
			return key.Errorf("<< is given twice; write <<: [*first, *second]")
		case isMerge:
			merged = value
		default:
			node.Members = append(node.Members, Member{Pos: key.Pos, Key: key.Text, Value: value})
		}
	}
	if merged == nil {
		return nil
	}
	if merged.Kind == List {
		return merge(node, merged.Items...)
	}
	return merge(node, merged)
}

// merge adds the members that neither the node nor an earlier source has.
func merge(node *Node, sources ...*Node) error {
	taken := map[string]bool{}
	marked := 0
	for _, source := range sources {
		if source.Kind != Map {
			return source.Errorf("<< merges maps only; write <<: *anchor, with the anchor on a map")
		}
		for ; marked < len(node.Members); marked++ {
			taken[node.Members[marked].Key] = true
		}
		for _, member := range source.Members {
			if !taken[member.Key] {
				node.Members = append(node.Members, member)
			}
		}
	}
	return nil
}
