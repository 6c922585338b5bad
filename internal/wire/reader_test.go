package wire_test

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// chunked reads at most size bytes at a time.
type chunked struct {
	io.Reader
	size int
}

func (c chunked) Read(p []byte) (int, error) { return c.Reader.Read(p[:min(len(p), c.size)]) }

func TestLinesDoNotDependOnHowTheyArrive(t *testing.T) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.SampledFrom([]int{40, 16 << 10, 70_000}).Draw(t, "limit")
		var lines []string
		for i, size := range rapid.SliceOfN(rapid.SampledFrom([]int{20, limit - 1, limit, limit + 1, limit + 2, 3 * limit}), 1, 6).Draw(t, "sizes") {
			lines = append(lines, fmt.Sprintf(`{"x":"%s","id":%d}`, strings.Repeat("x", size-15), i))
		}
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		stream := strings.Join(lines, ending) + rapid.SampledFrom([]string{"", ending}).Draw(t, "last")
		reader := wire.NewReader(iotest.DataErrReader(chunked{strings.NewReader(stream), rapid.IntRange(7, 2000).Draw(t, "chunk")}), limit)
		for i, want := range lines {
			line, err := reader.Line()
			tooLarge := wire.AsTooLarge(err)
			if len(want) <= limit && string(line) != want || len(want) > limit && (tooLarge == nil || string(tooLarge.Message.ID) != fmt.Sprint(i)) {
				t.Fatalf("line %d of %d bytes: got %d bytes, %v", i, len(want), len(line), err)
			}
		}
		if _, err := reader.Line(); !errors.Is(err, io.EOF) {
			t.Fatalf("at the end: %v", err)
		}
	})
}

func TestLongLineIsDroppedInBoundedMemory(t *testing.T) {
	const limit = 64 << 10
	source := strings.NewReader(strings.Repeat("x", 100*limit) + "\n")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := wire.NewReader(source, limit).Line()
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; wire.AsTooLarge(err) == nil || used > 8*limit {
		t.Errorf("%v, after allocating %d bytes", err, used)
	}
}

func TestReadAll(t *testing.T) {
	const message = `{"id":7,"x":"abc"}`
	for _, expected := range []int64{-1, int64(len(message))} {
		if data, err := wire.ReadAll(strings.NewReader(message), expected, len(message)); err != nil || string(data) != message {
			t.Errorf("at the limit: %q, %v", data, err)
		}
		_, err := wire.ReadAll(strings.NewReader(message), expected, len(message)-1)
		if tooLarge := wire.AsTooLarge(err); tooLarge == nil || string(tooLarge.Message.ID) != "7" {
			t.Errorf("past the limit: %v", err)
		}
	}
}

func TestEvents(t *testing.T) {
	events := wire.NewEventReader(strings.NewReader(": hello\n\nevent: lost\nid: 1\ndata:\n\n"+
		"event: endpoint\r\ndata: /a\r\n\r\nretry: 20\ndata:{\ndata:  }\n\n"+
		`data: {"x":"`+strings.Repeat("x", 40)+`","id":7}`+"\n\n"+
		`data: {"x":"1234567890",`+"\ndata: "+`"y":"1234567890","id":8}`+"\n\nid: 2\ndata: last\n\ndata: cut off"), 32)
	var got []string
	for {
		name, data, err := events.Next()
		if tooLarge := wire.AsTooLarge(err); tooLarge != nil {
			name, data = "too large", tooLarge.Message.ID
		} else if err != nil {
			break
		}
		got = append(got, name+"="+string(data))
	}
	if got, want := fmt.Sprintf("%q %s %v", got, events.LastID, events.Retry), `["endpoint=/a" "={\n }" "too large=7" "too large=8" "=last"] 2 20ms`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
