package gitconfig

import (
	"bytes"
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
)

// submodules returns the paths of the repositories inside a worktree. Git goes by the index, which
// need not agree with .gitmodules, but a large index cannot be read.
func (f *Finder) submodules(c config, gitDir, worktree string) []string {
	declared := Finder{Disk: f.Disk, Home: f.Home} // git runs nothing from this file
	paths := declared.load(nil, worktree+"/.gitmodules", 0).values("submodule.*.path")
	hashSize := 20
	if slices.Contains(c.values("extensions.objectformat"), "sha256") {
		hashSize = 32
	}
	entries, _ := f.Disk.ReadDir(filepath.FromSlash(gitDir))
	for _, e := range entries {
		if e.Name() == "index" || strings.HasPrefix(e.Name(), "sharedindex.") {
			index, _ := f.read(gitDir + "/" + e.Name())
			paths = append(paths, gitlinks(index, hashSize)...)
		}
	}
	return paths
}

// gitlinks returns the entries of an index that are repositories. See gitformat-index(5).
func gitlinks(index []byte, hashSize int) (paths []string) {
	const header, stat, modeAt, gitlink, extended, longestPath = 12, 40, 24, 0o16, 0x4000, 4096
	if len(index) < header {
		return nil
	}
	compressed, rest := binary.BigEndian.Uint32(index[4:]) == 4, index[header:]
	var name []byte
	for n := binary.BigEndian.Uint32(index[8:]); n > 0 && len(rest) > stat+hashSize+4 && len(paths) < maxReads; n-- {
		at, keep := stat+hashSize+2, 0
		if binary.BigEndian.Uint16(rest[at-2:])&extended != 0 {
			at += 2
		}
		if compressed { // the name starts as the one before did
			drop := int(rest[at] & 0x7f)
			for ; rest[at] >= 0x80 && at+1 < len(rest) && drop < len(name); at++ {
				drop = (drop+1)<<7 | int(rest[at+1]&0x7f)
			}
			at, keep = at+1, max(0, len(name)-drop)
		}
		own, _, _ := bytes.Cut(rest[at:], []byte{0})
		name = append(name[:keep], own...)
		if binary.BigEndian.Uint32(rest[modeAt:])>>12&0o17 == gitlink && len(name) <= longestPath {
			paths = append(paths, string(name))
		}
		size := at + len(own) + 1
		if !compressed {
			size = (size + 7) &^ 7
		}
		rest = rest[min(size, len(rest)):]
	}
	return paths
}
