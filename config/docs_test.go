package config

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"

	"github.com/mcpgate/mcpgate/config/internal/shape"
)

const schemaPath = "../docs/config.schema.json"

var update = flag.Bool("update", false, "rewrite "+schemaPath)

func generateSchema(t *testing.T) []byte {
	t.Helper()
	defs := shape.Schema{}
	schema := fileType().Schema(defs)
	schema["$schema"] = "https://json-schema.org/draft/2020-12/schema"
	schema["title"] = "mcpgate config"
	schema["patternProperties"] = shape.Schema{"^x-": shape.Schema{}}
	schema["$defs"] = defs
	text, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	return append(text, '\n')
}

func readDoc(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func TestSchemaIsCurrent(t *testing.T) {
	want := string(generateSchema(t))
	if *update {
		write(t, schemaPath, want)
	}
	if readDoc(t, schemaPath) != want {
		t.Error("the schema is stale; run: go test ./config -run Schema -update")
	}
}

func schemaChecker(t *testing.T) func(yamlText string) error {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(generateSchema(t)))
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

func TestManualNamesEveryKey(t *testing.T) {
	manual := readDoc(t, "../docs/config.md")
	keys := append(shape.Documented(launchKeys()), shape.Documented(serverKeys())...)
	for _, s := range settings() {
		keys = append(keys, s.Name, variableName(s.Name))
	}
	for _, key := range keys {
		if !strings.Contains(manual, "`"+key+"`") {
			t.Errorf("docs/config.md does not mention %s", key)
		}
	}
}
