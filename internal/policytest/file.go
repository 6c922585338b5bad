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
	if err == nil {
		err = listOf(f.read)(&document.Node{Kind: document.List, Items: values})
	}
	if err == nil && len(f.Tests) == 0 {
		err = errors.New("the file has no tests; add one, such as: - {tool: files__read_file, expect: allow}")
	}
	return f, document.InFile(path, err)
}

// read takes a list of tests, one test, or a map that has tests or tools.
func (f *File) read(v *document.Node) error {
	isSection := func(m document.Member) bool {
		return m.Key == "tests" || m.Key == "tools" || m.Value.Kind == document.List && len(v.Members) == 1
	}
	if !slices.ContainsFunc(v.Members, isSection) {
		return listOf(f.readTest)(v)
	}
	return readMap(v, []field{{"tests", listOf(f.readTest)}, {"tools", f.readTools}, {"name", ignore}, {"description", ignore}})
}

func (f *File) readTools(v *document.Node) error {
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

// A reader takes one value of the file.
type reader func(*document.Node) error

// field reads one key, which has the given spellings with spaces between them.
type field struct {
	spellings string
	read      reader
}

func ignore(*document.Node) error { return nil }

// readMap refuses unknown keys, other than those that start with "x-".
func readMap(v *document.Node, fields []field) error {
	var known []string
	for _, f := range fields {
		known = append(known, strings.Fields(f.spellings)[0])
	}
	if v.Kind != document.Map {
		return v.Errorf("expected a map here; its keys are %s", strings.Join(known, ", "))
	}
	given := map[int]string{}
	for _, m := range v.Members {
		i := slices.IndexFunc(fields, func(f field) bool { return slices.Contains(strings.Fields(f.spellings), m.Key) })
		switch {
		case strings.HasPrefix(m.Key, "x-"):
			continue
		case i < 0:
			return m.Unknown(known)
		case given[i] != "":
			return m.Errorf("%s and %s mean the same; remove one", given[i], m.Key)
		}
		given[i] = m.Key
		if err := fields[i].read(m.Value); err != nil {
			return err
		}
	}
	return nil
}

// listOf reads each item of a list, or a lone value as a list of one.
func listOf(read reader) reader {
	return func(v *document.Node) error {
		if v.Kind != document.List && v.Kind != document.Null {
			return read(v)
		}
		for _, item := range v.Items {
			if err := read(item); err != nil {
				return err
			}
		}
		return nil
	}
}
