package storetest

import (
	"compress/gzip"
	"embed"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

//go:embed testdata/*.gz
var released embed.FS

// LoadReleased fills an empty database with what commit 4ad7b74 wrote, and
// returns the JSON of what that commit read back.
func (d Database) LoadReleased(t testing.TB) (rows []byte) {
	t.Helper()
	if d.URL != "" {
		administer(t, d.URL, string(unpack(t, "postgres.sql")))
		return unpack(t, "postgres.json")
	}
	must(t, errors.Join(os.MkdirAll(d.StateDir, 0o700), os.WriteFile(filepath.Join(d.StateDir, "mcpgate.db"), unpack(t, "sqlite.db"), 0o600)))
	return unpack(t, "sqlite.json")
}

func unpack(t testing.TB, name string) []byte {
	t.Helper()
	file, err := released.Open("testdata/" + name + ".gz")
	must(t, err)
	packed, err := gzip.NewReader(file)
	must(t, err)
	content, err := io.ReadAll(packed)
	must(t, err)
	return content
}
