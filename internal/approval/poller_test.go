package approval

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnePollerServesAllAndOnlyWhileTheyListen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reads atomic.Int64
		p := &poller{log: slog.New(slog.DiscardHandler), read: func(context.Context) ([]string, error) {
			if reads.Add(1) == 2 {
				return nil, errors.New("the store is restarting")
			}
			return []string{"open"}, nil
		}}
		open, stopOpen := p.listen("open")
		gone, stopGone := p.listen("gone")
		time.Sleep(4*pollInterval + time.Millisecond)
		if reads.Load() != 4 || len(open) != 0 || len(gone) != 1 {
			t.Fatalf("%d reads, woke open %d and gone %d", reads.Load(), len(open), len(gone))
		}
		if p.wake("open"); len(open) != 1 {
			t.Fatal("an answer in this process did not wake its waiter at once")
		}
		stopOpen()
		stopGone()
		time.Sleep(time.Minute)
		if reads.Load() != 4 {
			t.Fatalf("%d reads after the last listener left", reads.Load()-4)
		}
	})
}
