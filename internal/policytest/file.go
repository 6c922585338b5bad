// Package policytest reads and runs policy tests: calls, each with the decision
// that a config is expected to give it.
package policytest

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/document"
	"github.com/mcpgate/mcpgate/internal/document/shape"
)

// File is a file of tests.
type File struct {
	Tests []Test
	path  string
	lists []toolList
}

// toolList stands in for a server. Its server is "" if the file names none.
type toolList struct {
	at     document.Pos
	server string
	tools  []catalog.Definition
}

// Load reads a file strictly. Its error names the file, the line and the fix.
func Load(path string) (*File, error) {
	f := &File{path: path}
	values, err := document.Read(path)
	for i := 0; err == nil && i < len(values); i++ {
		err = f.read(new(shape.Reader), values[i])
	}
	if err == nil && len(f.Tests) == 0 {
		err = errors.New("the file has no tests; add one, such as: - {tool: files__read_file, expect: allow}")
	}
	return f, document.InFile(path, err)
}

// read takes a list of tests, one test, or a map that has tests or tools.
func (f *File) read(r *shape.Reader, v *document.Node) error {
	isSection := func(m document.Member) bool {
		return m.Key == "tests" || m.Key == "tools" || m.Value.Kind == document.List && len(v.Members) == 1
	}
	tests := addTo("tests", &f.Tests, f.readTest)
	if !slices.ContainsFunc(v.Members, isSection) {
		return tests.Read(r, v)
	}
	return readMap(r, v, []shape.Key{tests, {Name: "tools", Read: f.readTools}}, shape.Ignored("name", "description"))
}

func (f *File) readTools(_ *shape.Reader, v *document.Node) error {
	if v.Kind != document.Map {
		return f.addList("", v.Pos, v)
	}
	for _, m := range v.Members {
		if err := f.addList(m.Key, m.Pos, m.Value); err != nil {
			return err
		}
	}
	return nil
}

// addList takes definitions, or the path of a file that has them.
func (f *File) addList(server string, at document.Pos, list *document.Node) error {
	read := parseList
	if list.IsText() {
		read = f.readSaved
	}
	tools, err := read(list)
	f.lists = append(f.lists, toolList{at, server, tools})
	return err
}

func parseList(list *document.Node) ([]catalog.Definition, error) {
	encoded, err := list.JSON()
	if err != nil {
		return nil, err
	}
	tools, err := catalog.ParseList(encoded)
	if err != nil {
		return nil, list.Errorf("%w", err)
	}
	return tools, nil
}

func (f *File) readSaved(name *document.Node) (tools []catalog.Definition, err error) {
	path := name.Text
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(f.path), path)
	}
	values, err := document.Read(path)
	if err == nil && len(values) != 1 {
		err = errors.New("it must hold one value, the result of tools/list")
	}
	if err == nil {
		tools, err = parseList(values[0])
	}
	if err != nil {
		return nil, name.Errorf("%w", document.InFile(path, err))
	}
	return tools, nil
}

// readMap refuses unknown keys, other than those that start with "x-".
func readMap(r *shape.Reader, v *document.Node, keys ...[]shape.Key) error {
	own := *v
	own.Members = slices.DeleteFunc(slices.Clone(v.Members), func(m document.Member) bool { return strings.HasPrefix(m.Key, "x-") })
	for _, m := range own.Members {
		if m.Value.Kind == document.Null {
			m.Value.Text = "" // no key here takes a folder, so ~ is a null like any other
		}
	}
	return r.Object(&own, keys...)
}

// addTo is a key that adds its items to a list.
func addTo[T any](name string, list *[]T, item shape.Type[T]) shape.Key {
	return shape.Func(name, shape.List(item), func(items []T) { *list = append(*list, items...) })
}
