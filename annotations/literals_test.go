package annotations

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Words belong in tables. The logic that classes tools and their arguments may spell only the keywords of JSON Schema, the name of a system and the text of its reasons.
func TestLogicHoldsNoWords(t *testing.T) {
	const arguments = "../gate/internal/argument/"
	exempt := []string{"class.go", "level.go", "tool.go", "tables.go"} // the first three spell the names of classes, levels and MCP's members
	keywords := strings.Fields("properties description type format enum uri boolean number integer name schema definition default additionalProperties windows")
	word := regexp.MustCompile("^[\"`](_?[A-Za-z][A-Za-z_]*)[\"`]$")
	files, _ := filepath.Glob("*.go")
	more, _ := filepath.Glob(arguments + "*.go")
	if len(more) == 0 {
		t.Fatal("no source in " + arguments)
	}
	for _, name := range append(files, more...) {
		if strings.HasSuffix(name, "_test.go") || slices.Contains(exempt, filepath.Base(name)) {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if imported, ok := node.(*ast.ImportSpec); ok {
				imported.Path.Value = "" // it is visited next, and is no word
			}
			if literal, ok := node.(*ast.BasicLit); ok {
				if m := word.FindStringSubmatch(literal.Value); m != nil && !slices.Contains(keywords, m[1]) {
					t.Errorf("%s has the word %q: put it in a table", name, m[1])
				}
			}
		}
	}
}
