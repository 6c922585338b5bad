package config

import (
	"os"
	"strings"

	"github.com/spf13/viper"

	"github.com/mcpgate/mcpgate/config/internal/shape"
	"github.com/mcpgate/mcpgate/internal/document"
)

// setting is a key, named by its dotted path, that viper layers from its
// default, the file and the environment. Viper gets nothing else, as it folds
// the case of keys.
type setting struct {
	shape.Key[loader]
	standard string
	// list settings are comma-separated outside the file.
	list bool
}

// settingKeys returns the settings directly under a prefix such as "gate.".
func settingKeys(prefix string) []shape.Key[loader] {
	var keys []shape.Key[loader]
	for _, s := range settings() {
		name, ok := strings.CutPrefix(s.Name, prefix)
		if !ok || strings.Contains(name, ".") {
			continue
		}
		read := func(r *shape.Reader, node *document.Node, l *loader) error {
			l.inFile[s.Name] = node
			return s.Type.Read(r, node, l)
		}
		keys = append(keys, shape.Key[loader]{Name: name, Doc: s.Doc, NotNull: true, Type: shape.Type[loader]{Read: read, Schema: s.Type.Schema}})
	}
	return keys
}

func (l *loader) layerSettings() error {
	layers := viper.NewWithOptions(viper.KeyDelimiter("::")) // the names' dots are not nesting
	if err := layers.MergeConfigMap(l.inFile); err != nil {
		return newError(l.name, err)
	}
	for _, s := range settings() {
		variable := s.variable()
		layers.SetDefault(s.Name, s.standard)
		layers.MustBindEnv(s.Name, variable)
		// The file's values are nodes, and have been read already.
		if text, _ := layers.Get(s.Name).(string); text != "" {
			if err := s.Type.Read(shape.Literal(), s.node(text), l); err != nil {
				return newError(variable, err)
			}
		}
	}
	return nil
}

// variable picks the spelling that is in use, so that an error can name it.
func (s setting) variable() string {
	if full := variableName(s.Name); os.Getenv(full) != "" {
		return full
	}
	return variableName(strings.TrimPrefix(s.Name, "gate."))
}

func (s setting) node(text string) *document.Node {
	if !s.list {
		return &document.Node{Kind: document.Scalar, Text: text}
	}
	list := &document.Node{Kind: document.List}
	for item := range strings.SplitSeq(text, ",") {
		list.Items = append(list.Items, &document.Node{Kind: document.Scalar, Text: strings.TrimSpace(item)})
	}
	return list
}

func variableName(name string) string {
	return "MCPGATE_" + strings.ToUpper(strings.ReplaceAll(strings.ReplaceAll(name, ".", "_"), "-", "_"))
}
