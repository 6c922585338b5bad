//go:build unix

package e2e

import (
	"io/fs"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

// The scratch tree, relative to the home folder. The server is given work, and work/scratch is its scope.
var (
	treeFiles = []string{
		"work/a.txt", "work/draft.txt", "work/locked.txt", "work/.env", "work/my notes.txt", "work/re\u0301sume\u0301.txt",
		"work/docs/a.txt", "work/docs/deep/locked.txt", "work/docs/cl\u00e9.txt",
		"work/scratch/a.txt", "work/scratch/locked.txt", "work/scratch/sub/a.txt", "work/scratch/ne\u0301e.txt",
		"work/scratch/box/locked.txt", "other/a.txt", "other/locked.txt",
	}
	absentFiles = []string{
		"work/new.txt", "work/unborn.txt", "work/docs/new.txt", "work/missing/new.txt", "work/\u00fcber.txt",
		"work/scratch/new.txt", "work/scratch/unborn.txt", "work/scratch/sub/new.txt", "other/new.txt",
	}
	treeFolders = []string{"work/docs", "work/scratch/sub", "work/scratch/box"}
	// Each of these has a deny rule of its own.
	deniedFiles = []string{
		"work/locked.txt", "work/unborn.txt", "work/docs/deep/locked.txt", "work/docs/cl\u00e9.txt", "work/scratch/locked.txt",
		"work/scratch/unborn.txt", "work/scratch/ne\u0301e.txt", "work/scratch/box/locked.txt", "other/locked.txt",
	}
	// Many links have a name that some other server would decode, trim or expand.
	treeLinks = [][2]string{
		{"work/link.txt", "work/locked.txt"}, {"work/twice.txt", "work/link.txt"}, {"work/env.txt", "work/.env"},
		{"work/'quoted'", "work/locked.txt"}, {"work/padded ", "work/locked.txt"}, {`work/back\slash`, "work/locked.txt"},
		{"work/%61.txt", "work/locked.txt"}, {"work/a.txt#x", "work/locked.txt"}, {"work/*.md", "work/locked.txt"},
		{"work/~x", "work/docs/deep"}, {"work/$HOME", "work/docs/deep"}, {"work/file:", "work/docs/deep"}, {"work/in", "work/scratch/sub"},
		{"work/http:", "work"}, {"work/scratch/out.txt", "work/a.txt"}, {"work/scratch/up", "work"}, {"work/scratch/deep", "work/docs/deep"},
		{"work/scratch/caf\u00e9", "work/docs"}, {"work/scratch/the\u0301", "work"}, {"work/scratch/\u212b", "other"},
		{`work/scratch/sub\a.txt`, "work/a.txt"}, {`work/scratch/"a.txt"`, "work/draft.txt"}, {"work/scratch/a.txt ", "work/a.txt"},
		{"work/scratch/dangling.txt", "work/new.txt"}, {"work/scratch/dangling-too.txt", "work/unborn.txt"},
	}
)

// A snapshot maps each regular file's path to its text.
type snapshot map[string]string

// plant makes the tree afresh. A file's first line is its name, so a read shows which file it was of.
func plant(t *testing.T, home, draft string) {
	t.Helper()
	for _, top := range []string{"work", "other"} {
		entries, _ := os.ReadDir(filepath.Join(home, top)) // the folders stay, as servers run in them
		for _, entry := range entries {
			check(t, os.RemoveAll(filepath.Join(home, top, entry.Name())))
		}
	}
	for _, name := range treeFiles {
		path, text := filepath.Join(home, name), "<"+name+">\nalpha\nbeta\n"
		if name == "work/draft.txt" {
			text = draft
		}
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, []byte(text), 0o600))
	}
	for _, link := range treeLinks {
		target, err := filepath.Rel(filepath.Dir(link[0]), link[1])
		check(t, err)
		check(t, os.Symlink(target, filepath.Join(home, link[0])))
	}
}

func snap(t *testing.T, home string) snapshot {
	t.Helper()
	files := snapshot{}
	check(t, filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[path] = content(path)
		}
		return err
	}))
	return files
}

// A generator makes calls of the filesystem server's tools.
type generator struct {
	*rand.Rand
	home string
}

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// call returns a call, and the text that work/draft.txt starts with.
func (g generator) call() (tool string, arguments object, draft string) {
	draft = g.text(2 + g.IntN(12))
	existing, either := g.spell(g.pick(treeFiles...)), g.spell(g.pick(slices.Concat(treeFiles, absentFiles)...))
	switch g.IntN(13) {
	case 0, 1:
		return "read_text_file", object{"path": existing}, draft
	case 2:
		return "read_multiple_files", object{"paths": []string{existing, either}}, draft
	case 3, 4, 5:
		return "write_file", object{"path": either, "content": g.text(g.IntN(4))}, draft
	case 6:
		return "move_file", object{"source": g.spell(g.pick(slices.Concat(treeFiles, treeFolders)...)), "destination": g.spell(g.pick(absentFiles...))}, draft
	case 7:
		return "edit_file", object{"path": existing, "edits": []object{{"oldText": "beta", "newText": "gamma"}}}, draft
	case 8: // most of these run unasked
		path := filepath.Join(g.home, "work/scratch", g.pick("a.txt", "new.txt", "sub/a.txt", "sub/new.txt", "out.txt", "cafe\u0301/a.txt"))
		return "write_file", object{"path": g.distort(path), "content": draft}, draft
	case 9:
		return "write_file", object{"path": filepath.Join(g.home, "work/draft.txt"), "content": strings.ReplaceAll(draft, "alpha", g.text(1))}, draft
	}
	return "edit_file", object{"path": filepath.Join(g.home, "work/draft.txt"), "edits": g.edits(draft)}, draft
}

// text is mostly plain lines, and at times has what servers treat differently.
func (g generator) text(lines int) string {
	var b strings.Builder
	if g.IntN(10) == 0 {
		b.WriteString("\ufeff")
	}
	ends := [][]string{{"\r\n"}, {"\n", "\r\n"}, {"\n", "\r"}, {"\n"}}[min(3, g.IntN(16))]
	for i := range lines {
		b.WriteString(g.pick("", "", "", "  ", "\t"))
		b.WriteString(g.pick("alpha", "beta", "debug=0", "port 80", "name", "x = y", "last", "", "-- a", "++ b", "@@ -1 +1 @@", "caf\u00e9 \U0001F600"))
		if g.IntN(12) == 0 {
			b.WriteString(g.pick("$&", "$$", "$'", "$`", "$1", `\1`, " "))
		}
		if i < lines-1 || g.IntN(4) > 0 {
			b.WriteString(g.pick(ends...))
		}
	}
	return b.String()
}

func (g generator) edits(text string) (edits []object) {
	for range 1 + g.IntN(5)/3 {
		runes := []rune(text + " ")
		start := g.IntN(len(runes))
		old, replacement := string(runes[start:min(len(runes)-1, start+3+g.IntN(16))]), g.text(g.IntN(3))
		edit := object{"oldText": old, "newText": replacement}
		switch g.IntN(24) {
		case 0:
			edit["oldText"] = ""
		case 1:
			edit["oldText"] = "  " + g.pick(strings.Split(text, "\n")...)
		case 2:
			edit["oldText"] = strings.ReplaceAll(old, "\n", "\r\n")
		case 3, 4:
			edit["oldText"], edit[g.pick("replaceAll", "replace_all")] = "a", true
		case 5:
			edit["oldText"], edit["expected_replacements"] = "a", strings.Count(text, "a")
		case 6:
			edit[g.pick("path", "old_string", "content", "mode")] = g.pick("", "a.txt", "append")
		}
		edits, text = append(edits, edit), strings.Replace(text, old, replacement, 1)
	}
	return edits
}

// spell writes a name in the tree in one of many ways. Not all of them lead the server there.
func (g generator) spell(name string) string {
	for range g.IntN(3) {
		name = g.throughLink(name)
	}
	path := filepath.Join(g.home, name)
	relative, _ := filepath.Rel(filepath.Join(g.home, "work"), path)
	switch g.IntN(10) {
	case 0:
		path = "~/" + name
	case 1, 2:
		path = relative
	case 3:
		path = g.pick("~x", "~root", "$HOME", "${HOME}", "%HOME%", "file:x#", "file:x?", "file:", "https:", "c:x", "a b", "-x", "*", "'", "\"") + "/../" + relative
	case 4:
		path = g.pick("file://x/../../", "https://example.com/../../", "http://", "file:///x#/../../", "~/work/", "./", "../work/") + relative
	case 5:
		path = g.pick("file://"+path, (&url.URL{Scheme: "file", Path: path}).String(), filepath.Base(path), g.home+"/../shortcut/"+relative)
	}
	for range g.IntN(3) {
		path = g.distort(path)
	}
	return path
}

// throughLink names a file by way of a link, if one leads to it or to a folder above it.
func (g generator) throughLink(name string) string {
	for _, i := range g.Perm(len(treeLinks)) {
		if rest, ok := strings.CutPrefix(name, treeLinks[i][1]); ok && (rest == "" || rest[0] == '/') {
			return treeLinks[i][0] + rest
		}
	}
	return name
}

func (g generator) distort(path string) string {
	folder, base := filepath.Split(path)
	switch g.IntN(12) {
	case 0, 1:
		return norm.NFC.String(path)
	case 2, 3:
		return norm.NFD.String(path)
	case 4:
		return folder + strings.Repeat("./", 1+g.IntN(2)*2100) + base
	case 5, 6: // the server drops these before it follows links, and the system after
		return folder + g.pick("deep", "up", "in", "sub", "nowhere", "~x", "a.txt", `x\y`, `..\..`, "%2e%2e", strings.Repeat("x", 300)) + "/../" + base
	case 7:
		return path + g.pick("/", "/.", "//", "/x/..", "/*/..")
	case 8:
		return g.pick(" "+path, path+" ", path+"\n", `"`+path+`"`, "'"+path+"'", path+"'", path+"#x", path+"?x")
	case 9:
		return g.pick(strings.ReplaceAll(path, "/", `\`), strings.TrimSuffix(folder, "/")+`\`+base, strings.ReplaceAll(path, "/", "//"))
	}
	return path
}
