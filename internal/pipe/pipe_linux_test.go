package pipe_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/mcpgate/mcpgate/internal/pipe"
)

func newPipe(t *testing.T) (r, w *pipe.File) {
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = read.Close(), write.Close() })
	return pipe.Wrap(read), pipe.Wrap(write)
}

func TestLargeWriteArrivesWhole(t *testing.T) {
	r, w := newPipe(t)
	sent := bytes.Repeat([]byte("0123456"), 1<<19)
	go func() {
		if n, err := w.Write(sent); n != len(sent) || err != nil {
			t.Errorf("wrote %d: %v", n, err)
		}
		_ = w.Close()
	}()
	if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, sent) {
		t.Errorf("read %d of %d bytes: %v", len(got), len(sent), err)
	}
}

func TestTryWriteNeverWaits(t *testing.T) {
	r, w := newPipe(t)
	total := 0
	for n := 1; n > 0; total += n {
		var err error
		if n, err = w.TryWrite(make([]byte, 100_000)); err != nil {
			t.Fatal(err)
		}
	}
	unread := w.Unread()
	if _, err := io.ReadFull(r, make([]byte, total)); err != nil || !unread || w.Unread() {
		t.Errorf("unread before %v, after %v: %v", unread, w.Unread(), err)
	}
	_ = r.Close()
	if _, err := w.TryWrite([]byte("x")); !errors.Is(err, syscall.EPIPE) {
		t.Errorf("with no reader: %v", err)
	}
}

func TestReopenIsUndone(t *testing.T) {
	var fds [2]int
	if err := unix.Pipe2(fds[:], unix.O_CLOEXEC); err != nil {
		t.Fatal(err)
	}
	stdin, feed := os.NewFile(uintptr(fds[0]), "stdin"), os.NewFile(uintptr(fds[1]), "feed")
	defer func() { _, _ = stdin.Close(), feed.Close() }()
	blocks := func() bool {
		flags, _ := unix.FcntlInt(uintptr(fds[0]), unix.F_GETFL, 0)
		return flags&unix.O_NONBLOCK == 0
	}
	file, undo := pipe.Reopen(stdin)
	during := blocks()
	undo()
	if _, err := file.Read(make([]byte, 1)); during || !blocks() || err == nil {
		t.Errorf("blocking while reopened %v, afterwards %v; a later read: %v", during, blocks(), err)
	}
}
