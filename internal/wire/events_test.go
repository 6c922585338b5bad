package wire_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/wire"
)

func TestEventStreamFormat(t *testing.T) {
	for stream, want := range map[string]string{
		"event: a\rdata: 1\rdata: 2\r\rdata: 3\r\r":     `["a=1\n2" "=3"] last ""`,
		"data: 1\r\ndata: 2\r\r\ndata: 3\n\r":           `["=1\n2" "=3"] last ""`,
		"\ufeffdata: 1\n\n\ufeffdata: 2\n\n":            `["=1"] last ""`,
		"id: 1\ndata: a\n\ndata: b\n\nid: 2\ndata: c\n": `["=a" "=b"] last "1"`,
		"id: 1\n\nid: 2\x00\ndata: a\n\n":               `["=a"] last "1"`,
		"data\ndata: a\nData: b\n\n":                    `["=\na"] last ""`,
	} {
		for size := 1; size <= len(stream); size++ {
			events := wire.NewEventReader(chunked{strings.NewReader(stream), size}, 32)
			var all []string
			for name, data, err := events.Next(); err == nil; name, data, err = events.Next() {
				all = append(all, name+"="+string(data))
			}
			if got := fmt.Sprintf("%q last %q", all, events.LastID); got != want {
				t.Fatalf("%q, %d bytes at a time:\ngot  %s\nwant %s", stream, size, got, want)
			}
		}
	}
}

// stalled stands for a connection on which nothing more comes.
type stalled struct{ t *testing.T }

func (s stalled) Read([]byte) (int, error) {
	s.t.Error("it waited for more")
	return 0, io.EOF
}

func TestEventThatEndsInCRIsNotHeldBack(t *testing.T) {
	events := wire.NewEventReader(io.MultiReader(strings.NewReader("data: 1\r\r"), stalled{t}), 32)
	if _, data, err := events.Next(); string(data) != "1" {
		t.Errorf("got %q, %v", data, err)
	}
}
