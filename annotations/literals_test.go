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

// Words belong in the lexicon. The logic may spell only the keywords of JSON Schema and the text of its reasons.
func TestLogicHoldsNoWords(t *testing.T) {
	exempt := []string{"class.go", "level.go", "tool.go"} // they spell the names of classes, levels and MCP's members
	keywords := strings.Fields("properties description type format enum uri boolean number integer name schema definition")
	word := regexp.MustCompile("^[\"`](_?[A-Za-z][A-Za-z_]*)[\"`]$")
	files, _ := filepath.Glob("*.go")
	for _, name := range files {
		if strings.HasSuffix(name, "_test.go") || slices.Contains(exempt, name) {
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
					t.Errorf("%s has the word %q: put it in internal/lexicon", name, m[1])
				}
			}
		}
	}
}
