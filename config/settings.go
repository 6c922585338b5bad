package config

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"

	"github.com/mcpgate/mcpgate/config/internal/shape"
	"github.com/mcpgate/mcpgate/internal/document"
)

// setting is a key, named by its dotted path, that viper layers from its
// default, the file, the environment and a flag. Viper gets nothing else, as it
// folds the case of keys.
type setting struct {
	shape.Key[loader]
	standard string
	flag     string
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

func (l *loader) layerSettings(flags *pflag.FlagSet) error {
	layers := viper.NewWithOptions(viper.KeyDelimiter("::"))
	if err := layers.MergeConfigMap(l.inFile); err != nil {
		return newError(l.name, err)
	}
	for _, s := range settings() {
		source, err := s.bind(layers, flags)
		// The file's values are nodes, and have been read already.
		if text, _ := layers.Get(s.Name).(string); err == nil && text != "" {
			err = s.Type.Read(shape.Literal(), s.node(text), l)
		}
		if err != nil {
			return newError(source, err)
		}
	}
	return nil
}

// bind returns the flag or variable to blame for a bad value.
func (s setting) bind(layers *viper.Viper, flags *pflag.FlagSet) (source string, err error) {
	layers.SetDefault(s.Name, s.standard)
	if flags != nil && flags.Changed(s.flag) {
		return "--" + s.flag, layers.BindPFlag(s.Name, flags.Lookup(s.flag))
	}
	variable := variableName(s.Name)
	if os.Getenv(variable) == "" {
		variable = variableName(cmp.Or(s.flag, s.Name))
	}
	return variable, layers.BindEnv(s.Name, variable)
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
	return "MCPGATE_" + strings.Map(func(r rune) rune {
		if r == '.' || r == '-' {
			return '_'
		}
		return r
	}, strings.ToUpper(name))
}
