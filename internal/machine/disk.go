package machine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// maxLinks is how many symbolic links Resolve follows, more than any system does.
	maxLinks = 255
	// Up to these, reading a file or listing folders is too quick to detach for.
	quickBytes = 1 << 20
	quickNames = 200
)

// Disk is the gate's view of this machine's files, for one decision: it lists each folder once.
type Disk struct {
	// Request, if set, is detached when there is much to read.
	Request interface{ Detach() context.Context }

	listed map[string]listing
	// forms holds the names in some folders by their normal form.
	forms map[string]map[string]string
	names int
}

type listing struct {
	entries []fs.DirEntry
	err     error
}

// Resolve implements gate.Disk.
func (d *Disk) Resolve(path string) []string {
	exact, missing := follow(path, nil)
	if missing && hasOtherForms(path) {
		if other, _ := follow(path, d); other != exact {
			return []string{exact, other}
		}
	}
	return []string{exact}
}

// ReadDir implements gate.Disk.
func (d *Disk) ReadDir(path string) ([]fs.DirEntry, error) {
	l, known := d.listed[path]
	if !known {
		l.entries, l.err = os.ReadDir(path)
		if d.listed == nil {
			d.listed, d.forms = map[string]listing{}, map[string]map[string]string{}
		}
		d.listed[path] = l
		if d.names += 1 + len(l.entries); d.names > quickNames && d.Request != nil {
			d.Request.Detach()
		}
	}
	return l.entries, l.err
}

// Open implements gate.Disk.
func (d *Disk) Open(path string) (fs.File, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() { // opening a pipe would wait for its writer
		return nil, errors.New("it is not a regular file")
	} else if info.Size() > quickBytes && d.Request != nil {
		d.Request.Detach()
	}
	return os.Open(path)
}

// Resolve follows the symbolic links in an absolute path as the system would,
// also where the path or a link's target does not exist yet.
func Resolve(path string) string {
	resolved, _ := follow(path, nil)
	return resolved
}

// follow resolves a path, and reports whether a name in it is missing. With
// a disk it takes a missing name for an entry that has it in another Unicode form.
func follow(path string, disk *Disk) (resolved string, missing bool) {
	resolved, rest := splitRoot(path)
	for links := 0; rest != "" && links < maxLinks; {
		var name string
		if name, rest, _ = strings.Cut(rest, "/"); name == "" || name == "." {
			continue
		}
		next := filepath.Join(resolved, name)
		info, err := os.Lstat(next)
		if err != nil && disk != nil {
			next = filepath.Join(resolved, disk.equivalent(resolved, name))
			info, err = os.Lstat(next)
		}
		if missing = missing || err != nil; err != nil && !strings.Contains(rest, "..") {
			return filepath.Join(next, rest), true
		}
		var target string
		if err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 { // a junction is irregular
			target, _ = os.Readlink(next)
		}
		if target == "" {
			resolved = longName(next)
			continue
		}
		if links++; filepath.IsAbs(target) {
			resolved, target = splitRoot(target)
		}
		rest = filepath.ToSlash(target) + "/" + rest
	}
	return filepath.Join(resolved, rest), missing
}

// longName spells out the 8.3 name that ends an existing path on Windows.
func longName(path string) string {
	if runtime.GOOS == "windows" && strings.Contains(filepath.Base(path), "~") {
		if long, err := filepath.EvalSymlinks(path); err == nil {
			return long
		}
	}
	return path
}

// hasOtherForms knows that K, ; and ` are the normal forms of other characters.
func hasOtherForms(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || r == 'K' || r == ';' || r == '`' })
}

// equivalent returns the folder's own spelling of a name, or the name.
func (d *Disk) equivalent(folder, name string) string {
	if !hasOtherForms(name) {
		return name
	}
	entries, _ := d.ReadDir(folder) // the server can list no more than we can
	if d.forms[folder] == nil {
		d.forms[folder] = map[string]string{}
		for _, entry := range entries {
			d.forms[folder][norm.NFC.String(entry.Name())] = entry.Name()
		}
	}
	return cmp.Or(d.forms[folder][norm.NFC.String(name)], name)
}

func splitRoot(path string) (root, rest string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), filepath.ToSlash(path[len(volume):])
}
