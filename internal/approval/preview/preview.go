// Package preview shows what a call would do to local files, as a unified diff for the person who is asked about it.
package preview

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// maxFiles bounds the files that one call can make us read.
const maxFiles = 32

// A Preview is what a call would change. The zero value shows nothing and never goes stale.
type Preview struct {
	// Diff is a unified diff. It holds file content, so the caller keeps it from the model.
	Diff string `json:"diff,omitempty"`
	// Notes say what the diff leaves out, and why.
	Notes []string `json:"notes,omitempty"`
	// Fingerprint stands for the state of the files when the diff was made.
	Fingerprint string `json:"fingerprint,omitempty"`

	paths, readable []string
}

// Build previews a call of the named tool. writes are the absolute paths that it would write, and readable the
// folders that its server may read: nothing outside them is opened. What cannot be previewed becomes a note.
// mask hides secrets. It sees whole files, as a hunk may hold too little of a secret to be known for one.
func Build(tool string, arguments wire.JSON, writes, readable []string, mask func(string) string) Preview {
	if len(writes) == 0 {
		return Preview{}
	}
	p := Preview{paths: writes[:min(len(writes), maxFiles)], readable: readable}
	files := p.read()
	p.Fingerprint = fingerprint(files)
	for _, f := range files {
		p.add(f, tool, arguments, len(writes) == 1, mask)
	}
	if rest := len(writes) - len(files); rest > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("No diff for %d more files.", rest))
	}
	return p
}

// Stale reports whether a file has changed since Build returned p. A Preview that came out of JSON is never stale.
func (p Preview) Stale() bool {
	return len(p.paths) > 0 && fingerprint(p.read()) != p.Fingerprint
}

func (p Preview) read() []file {
	files := make([]file, len(p.paths))
	for i, path := range p.paths {
		files[i] = readFile(path, p.readable)
	}
	return files
}

func (p *Preview) add(f file, tool string, arguments wire.JSON, only bool, mask func(string) string) {
	requests, err := requestsFor(f.path, arguments, only)
	if len(requests) == 0 && err == nil {
		return
	}
	result := rewrite{text: f.text}
	err = cmp.Or(f.err, err)
	for i := 0; i < len(requests) && err == nil; i++ {
		err = result.apply(tool, requests[i])
	}
	name := wire.Visible(mask(f.path))
	if err != nil {
		p.Notes = append(p.Notes, fmt.Sprintf("No diff for %s: %v.", name, mask(err.Error())))
		return
	}
	if result.ambiguous {
		p.Notes = append(p.Notes, fmt.Sprintf("Text to replace is in %s more than once; the diff takes the first place.", name))
	}
	before, after := mask(f.text), mask(result.text)
	switch {
	case f.absent && result.text == "":
		p.Notes = append(p.Notes, name+" would be created empty.")
	case f.absent:
		p.Diff += udiff.Unified("/dev/null", name, "", after)
	case f.text == result.text:
		p.Notes = append(p.Notes, name+" would stay as it is.")
	case before == after:
		p.Notes = append(p.Notes, "A secret in "+name+" would change; it is not shown.")
	default:
		p.Diff += udiff.Unified(name, name, before, after)
	}
}

func fingerprint(files []file) string {
	hash := sha256.New()
	for _, f := range files {
		fmt.Fprintf(hash, "%q %s\n", f.path, f.state)
	}
	return hex.EncodeToString(hash.Sum(nil))
}
