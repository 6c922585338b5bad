package logqueue

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestEveryLineIsWrittenOrCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const lines = 300_000
		unread, out := io.Pipe()
		var w *Writer
		w = New(out, func(n int) { fmt.Fprintln(w, "dropped", n) })
		fmt.Fprintln(w, "first")
		synctest.Wait()
		for i := range lines {
			fmt.Fprintln(w, "line", i)
		}
		w.Flush(time.Second) // gives up
		go func() {
			w.Flush(time.Second)
			_ = out.Close()
		}()
		log, _ := io.ReadAll(unread)
		kept := strings.Count(string(log), "line")
		if end := fmt.Sprintf("line %d\ndropped %d\n", kept-1, lines-kept); !strings.HasSuffix(string(log), end) || len(log) > maxQueued+100 {
			t.Errorf("%d bytes, which end in %q; want %q", len(log), log[len(log)-40:], end)
		}
	})
}
