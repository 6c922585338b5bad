package preview

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"unicode/utf8"
)

// maxSize is the largest file, before or after the call, that gets a diff.
const maxSize = 1 << 20

var (
	errOutside      = errors.New("it is outside the folders that the server is known to read")
	errUnreadable   = errors.New("it cannot be read")
	errIrregular    = errors.New("it is not a regular file")
	errTooLarge     = errors.New("it is larger than 1 MiB")
	errTooManyFiles = errors.New("the call may mean more than 32 files")
	errBinary       = errors.New("it is not UTF-8 text")
)

// A file is a path's content at one moment.
type file struct {
	path     string
	text     string
	absent   bool
	noFolder bool // its folder is absent too
	folder   bool
	state    string // differs whenever the content does
	err      error  // why there is no text
}

// readFile reads path through the first readable folder that holds it.
func readFile(path string, readable []string) file {
	f := file{err: errOutside}
	for _, folder := range readable {
		if rel, ok := within(folder, path); ok {
			if f = readUnder(folder, rel); !errors.Is(f.err, errUnreadable) {
				break
			}
		}
	}
	if f.state == "" {
		return statFile(path, f.err)
	}
	f.path = path
	return f
}

// statFile notes the state of a file that is not to be opened, for the reason given.
func statFile(path string, why error) file {
	f := file{path: path, err: why}
	info, err := os.Stat(path)
	if f.absent = errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR); err != nil {
		f.state = fmt.Sprint("absent ", f.absent)
		return f
	}
	f.folder, f.state = info.IsDir(), info.Mode().Type().String()
	if info.Mode().IsRegular() {
		f.state = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	}
	return f
}

// within gives path relative to folder, whether path spells the folder with its links resolved or not.
func within(folder, path string) (string, bool) {
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return "", false
	}
	for _, base := range []string{folder, resolved} {
		if rel, err := filepath.Rel(base, path); err == nil && filepath.IsLocal(rel) {
			return rel, true
		}
	}
	return "", false
}

// readUnder goes through os.Root, so that no link leads out of the folder.
func readUnder(folder, rel string) file {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return file{err: errUnreadable}
	}
	defer func() { _ = root.Close() }()

	info, err := root.Stat(rel)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		parent, err := root.Stat(filepath.Dir(rel))
		return file{absent: true, state: "absent", noFolder: err != nil || !parent.IsDir()}
	case err != nil:
		return file{err: errUnreadable}
	case !info.Mode().IsRegular():
		return file{err: errIrregular}
	case info.Size() > maxSize:
		return file{err: errTooLarge}
	}
	data, err := readRegular(root, rel, info)
	if err != nil {
		return file{err: err}
	}
	state := fmt.Sprintf("%x", sha256.Sum256(data))
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return file{err: errBinary, state: state}
	}
	return file{text: string(data), state: state}
}

// readRegular does not block, even if a FIFO has taken the place of the file that was seen.
func readRegular(root *os.Root, rel string, seen fs.FileInfo) ([]byte, error) {
	f, err := root.OpenFile(rel, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, errUnreadable
	}
	defer func() { _ = f.Close() }()

	if opened, err := f.Stat(); err != nil || !opened.Mode().IsRegular() || !os.SameFile(seen, opened) {
		return nil, errUnreadable
	}
	data, err := io.ReadAll(io.LimitReader(f, maxSize+1))
	if err != nil {
		return nil, errUnreadable
	}
	if len(data) > maxSize {
		return nil, errTooLarge
	}
	return data, nil
}
