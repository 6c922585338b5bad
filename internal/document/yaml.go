package document

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// maxAliased bounds what aliases may add to a file, in bytes.
const maxAliased = 16 << 20

// valueCost is about the memory that a Value takes.
const valueCost = 100

type yamlReader struct {
	name string
	left int
}

func parseYAML(name string, text []byte) (values []*Value, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	r := yamlReader{name: name, left: len(text)*valueCost + maxAliased}
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, yamlError(name, err)
		}
		for _, node := range document.Content {
			value, err := r.value(node, 0)
			if err != nil {
				return nil, err
			}
			if value.Kind != 'n' {
				values = append(values, value)
			}
		}
	}
}

func yamlError(name string, err error) error {
	at, cause := Value{File: name, Line: 1}, err.Error()
	if load, ok := errors.AsType[*yaml.LoadError](err); ok {
		at.Line, cause = max(load.Mark.Line, 1), load.Message
	}
	return at.Errorf("not valid YAML: %s; check the indentation, and quote a value that holds any of * : # @ { [", cause)
}

func (r *yamlReader) value(node *yaml.Node, depth int) (*Value, error) {
	v := &Value{File: r.name, Line: node.Line}
	switch r.left -= valueCost + len(node.Value); {
	case r.left < 0:
		return nil, v.Errorf("aliases expand to more than %d MiB; use fewer", maxAliased>>20)
	case depth > maxDepth:
		return nil, v.tooDeep()
	case node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!"):
		return nil, v.Errorf("YAML takes a leading ! as a tag; put the value in quotes")
	case node.Kind == yaml.AliasNode:
		return r.value(node.Alias, depth+1)
	case node.Kind == yaml.ScalarNode:
		return v, v.setScalar(node)
	}
	v.Kind = '['
	for _, child := range node.Content {
		item, err := r.value(child, depth+1)
		if err != nil {
			return nil, err
		}
		v.Items = append(v.Items, item)
	}
	if node.Kind == yaml.MappingNode {
		return v, v.pairUp(node)
	}
	return v, nil
}

// pairUp turns a list of keys and values into a map.
func (v *Value) pairUp(node *yaml.Node) error {
	for i := 0; i+1 < len(v.Items); i += 2 {
		switch key := v.Items[i]; {
		case key.Kind == '{' || key.Kind == '[':
			return key.Errorf("a key must be a name; put it in quotes")
		case node.Content[i].ShortTag() == "!!merge":
			return key.Errorf("<< does not merge here; write the keys out, or alias a whole value")
		}
		v.Members = append(v.Members, Member{v.Items[i], v.Items[i+1]})
	}
	v.Kind, v.Items = '{', nil
	return v.checkKeys()
}

func (v *Value) setScalar(node *yaml.Node) error {
	v.Kind, v.Text = '"', node.Value
	isJSON := wire.Valid([]byte(node.Value)) == nil
	switch tag := node.ShortTag(); {
	case tag == "!!null":
		v.Kind, v.Text = 'n', "null"
	case tag == "!!bool" && (strings.EqualFold(v.Text, "true") || strings.EqualFold(v.Text, "false")):
		v.Text = strings.ToLower(v.Text)
		v.Kind = v.Text[0]
	case isJSON && wire.JSON(v.Text).Kind() == '0' && (node.Style == 0 || tag != "!!str"): // YAML takes 1e999 as text
		v.Kind = '0'
	case tag == "!!int" || tag == "!!float":
		return v.Errorf("%.40s is not a number in JSON; write it in plain decimal, or quote it to make it text", v.Text)
	}
	return nil
}
