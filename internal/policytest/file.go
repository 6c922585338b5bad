// Package policytest reads and runs policy tests: calls, each with the decision
// that a config is expected to give it.
package policytest

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/document"
	"github.com/mcpgate/mcpgate/internal/dryrun"
)

// File is a file of tests.
type File struct {
	Tests []Test
	lists []toolList
}

// toolList stands in for a server. Its server is "" if the file names none.
type toolList struct {
	at     *document.Value
	server string
	tools  []annotations.Tool
}

// Load reads a file strictly. Its error names the file, the line and the fix.
func Load(path string) (*File, error) {
	values, err := document.Read(path)
	if err != nil {
		return nil, err
	}
	f := new(File)
	for _, v := range values {
		if err := f.read(v); err != nil {
			return nil, err
		}
	}
	if len(f.Tests) == 0 {
		return nil, fmt.Errorf("%s: the file has no tests; add one, such as: - {tool: files__read_file, expect: allow}", path)
	}
	return f, nil
}

// read takes a list of tests, one test, or a map that has tests or tools.
func (f *File) read(v *document.Value) error {
	isSection := func(m document.Member) bool {
		return slices.Contains([]string{"tests", "cases", "tools"}, m.Key.Text) || m.Value.Kind == '[' && len(v.Members) == 1
	}
	if !slices.ContainsFunc(v.Members, isSection) {
		return f.readTests(v)
	}
	return readMap(v, []field{{"tests cases", f.readTests}, {"tools", f.readTools}, {"name", ignore}, {"description", ignore}})
}

func (f *File) readTests(v *document.Value) error {
	for _, item := range listOf(v) {
		test, err := readTest(item)
		if err != nil {
			return err
		}
		f.Tests = append(f.Tests, test)
	}
	return nil
}

func (f *File) readTools(v *document.Value) error {
	if v.Kind != '{' {
		return f.addList("", v, v)
	}
	for _, m := range v.Members {
		if err := f.addList(m.Key.Text, m.Key, m.Value); err != nil {
			return err
		}
	}
	return nil
}

// addList takes definitions, or the path of a file that has them.
func (f *File) addList(server string, at, list *document.Value) (err error) {
	if list.Kind == '"' {
		if list, err = readSaved(list); err != nil {
			return at.Errorf("%w", err)
		}
	}
	tools, err := dryrun.ParseList(list.JSON())
	if err != nil {
		return list.Errorf("%w", err)
	}
	f.lists = append(f.lists, toolList{at, server, tools})
	return nil
}

func readSaved(name *document.Value) (*document.Value, error) {
	path := name.Text
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(name.File), path)
	}
	values, err := document.Read(path)
	if err != nil {
		return nil, err
	}
	if len(values) != 1 {
		return nil, errors.New(path + " must hold one value, the result of tools/list")
	}
	return values[0], nil
}

// field reads one key, which has the given spellings with spaces between them.
type field struct {
	spellings string
	read      func(*document.Value) error
}

func ignore(*document.Value) error { return nil }

// readMap refuses unknown keys, other than those that start with "x-".
func readMap(v *document.Value, fields []field) error {
	var known []string
	for _, f := range fields {
		known = append(known, strings.Fields(f.spellings)[0])
	}
	if v.Kind != '{' {
		return v.Errorf("expected a map here; its keys are %s", strings.Join(known, ", "))
	}
	given := map[int]string{}
	for _, m := range v.Members {
		key := m.Key.Text
		i := slices.IndexFunc(fields, func(f field) bool { return slices.Contains(strings.Fields(f.spellings), key) })
		switch {
		case strings.HasPrefix(key, "x-"):
			continue
		case i < 0:
			return m.Key.Errorf("unknown key %.60q; %s", key, oneOf(key, known))
		case given[i] != "":
			return m.Key.Errorf("%s and %s mean the same; remove one", given[i], key)
		}
		given[i] = key
		if err := fields[i].read(m.Value); err != nil {
			return err
		}
	}
	return nil
}

// listOf takes a lone value as a list of one.
func listOf(v *document.Value) []*document.Value {
	if v.Kind == '[' || v.Kind == 'n' {
		return v.Items
	}
	return []*document.Value{v}
}
