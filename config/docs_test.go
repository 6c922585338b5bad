package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"
)

const schemaPath = "../docs/config.schema.json"

func readDoc(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// TestSchemaHasTheReadersKeys probes each map of the schema. The reader must take
// all its keys, and must suggest exactly the ones that the schema describes.
func TestSchemaHasTheReadersKeys(t *testing.T) {
	type schema struct {
		Description string
		Properties  map[string]*schema
		Defs        map[string]*schema `json:"$defs"`
	}
	var root schema
	var inner struct {
		Properties struct {
			APIKeys struct{ AdditionalProperties schema } `json:"api_keys"`
		}
		Defs struct {
			Server struct {
				Properties struct {
					Tools struct {
						AnyOf []struct{ AdditionalProperties *schema }
					}
				}
			}
		} `json:"$defs"`
	}
	if err := errors.Join(json.Unmarshal([]byte(readDoc(t, schemaPath)), &root), json.Unmarshal([]byte(readDoc(t, schemaPath)), &inner)); err != nil {
		t.Fatal(err)
	}
	manual := readDoc(t, "../docs/config.md")
	for place, object := range map[string]*schema{
		"%s":                                  &root,
		"gate: {%s}":                          root.Properties["gate"],
		"gate: {rules: {%s}}":                 root.Defs["rule"],
		"gate: {budgets: {%s}}":               root.Defs["budget"],
		"approval: {%s}":                      root.Properties["approval"],
		"oidc: {%s}":                          root.Properties["oidc"],
		"tls: {%s}":                           root.Properties["tls"],
		"webhook: {%s}":                       root.Properties["webhook"],
		"api_keys: {a: {%s}}":                 &inner.Properties.APIKeys.AdditionalProperties,
		"mcpServers: {a: {%s}}":               root.Defs["server"],
		"mcpServers: {a: {oauth: {%s}}}":      root.Defs["oauth"],
		"mcpServers: {a: {sandbox: {%s}}}":    root.Defs["server"].Properties["sandbox"],
		"mcpServers: {a: {tools: {t: {%s}}}}": inner.Defs.Server.Properties.Tools.AnyOf[0].AdditionalProperties,
	} {
		probe := func(key string) string {
			_, err := Parse("c.yaml", fmt.Appendf(nil, place, key+": null"))
			return fmt.Sprint(err)
		}
		var described []string
		for key, value := range object.Properties {
			if message := probe(key); strings.Contains(message, "unknown key") {
				t.Errorf("%s: the schema has a key that the reader lacks: %s", place, message)
			}
			if value.Description != "" {
				described = append(described, key)
			}
		}
		_, listed, _ := strings.Cut(probe("zzzzzzzzzz"), "use one of ")
		suggested := strings.Split(listed, ", ")
		equal(t, place, slices.Sorted(slices.Values(suggested)), slices.Sorted(slices.Values(described)))
		for _, key := range suggested {
			if !regexp.MustCompile("[`.]" + key + "[`.]").MatchString(manual) {
				t.Errorf("docs/config.md does not mention %s", key)
			}
		}
	}
}

func schemaChecker(t *testing.T) func(yamlText string) error {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(readDoc(t, schemaPath)))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("config.json", document); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("config.json")
	return func(yamlText string) error {
		var value any
		if err := yaml.Unmarshal([]byte(yamlText), &value); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
}

func TestSchemaRefusesSlips(t *testing.T) {
	check := schemaChecker(t)
	for _, text := range []string{"gates: {}", "gate: {mode: Plan}", "mcpServers: {a: {trsut: true}}", "gate: {rules: [{decision: no}]}"} {
		if check(text) == nil {
			t.Errorf("the schema accepts %s", text)
		}
	}
}

func TestManualsConfigsLoad(t *testing.T) {
	t.Setenv("TRACKER_TOKEN", "dummy")
	check := schemaChecker(t)
	blocks := regexp.MustCompile("(?s)```(yaml|toml|json)\n(.*?)```").FindAllStringSubmatch(readDoc(t, "../docs/config.md"), -1)
	blocks = append(blocks, regexp.MustCompile("(?s)```(yaml)\n(.*?)```").FindStringSubmatch(readDoc(t, "../docs/teams.md")))
	if len(blocks) == 0 {
		t.Fatal("the manual has no configs")
	}
	for _, block := range blocks {
		format, text := block[1], block[2]
		for _, s := range mustParse(t, "manual."+format, text).Servers {
			equal(t, s.Name+"'s problem", s.Problem, nil)
		}
		if format == "yaml" {
			equal(t, "against the schema", check(text), nil)
		}
	}
}

func TestManualNamesEveryVariable(t *testing.T) {
	manual := readDoc(t, "../docs/config.md")
	for _, s := range new(Config).settings() {
		if !strings.Contains(manual, "`"+variableName(s.key)+"`") {
			t.Errorf("docs/config.md does not mention %s", variableName(s.key))
		}
	}
}
