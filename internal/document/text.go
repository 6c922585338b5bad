package document

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText returns a file's text in UTF-8.
func ReadText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(err)
	}
	defer func() { _ = file.Close() }()
	return decode(file)
}

// decode reads UTF-8, or UTF-16 with a byte order mark.
func decode(source io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), MaxSize+1))
	if err != nil {
		return nil, unreadable(err)
	}
	if len(text) > MaxSize {
		return nil, fmt.Errorf("the file is over %d MiB; move what mcpgate needs to a smaller one", MaxSize>>20)
	}
	return text, nil
}

func unreadable(err error) error {
	return fmt.Errorf("cannot read it: %w; check the path and its permissions", cmp.Or(errors.Unwrap(err), err))
}

// Replace writes a file atomically. Until it has its mode, only its owner can read it.
func Replace(path string, content []byte, mode os.FileMode) error {
	temp, err := os.CreateTemp(filepath.Dir(path), ".mcpgate-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }() // gone already, unless something failed
	_, err = temp.Write(content)
	if err := errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

// SameFile reports whether two paths are equal or lead to one file.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
