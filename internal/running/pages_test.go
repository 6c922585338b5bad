package running

import (
	"context"
	"testing"
	"time"
)

func TestAProcessSleepsUntilAPageOpens(t *testing.T) {
	dir := t.TempDir()
	entry := NewEntry(dir)
	defer entry.Close()
	if err := entry.Update(Process{}, nil); err != nil {
		t.Fatal(err)
	}
	if !entry.watch() {
		t.Skip("this user has no file watchers left")
	}
	ctx, cancel := context.WithTimeout(t.Context(), Interval+Interval/4)
	defer cancel()
	if entry.Wait(ctx) {
		t.Error("it woke with no page open")
	}
	noted := make(chan error)
	time.AfterFunc(Interval/20, func() { noted <- NotePage(dir) })
	if woke, err := entry.Wait(t.Context()), <-noted; !woke || err != nil {
		t.Errorf("for a page it woke: %t, %v", woke, err)
	}
}
