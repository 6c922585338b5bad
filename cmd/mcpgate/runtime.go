package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	_ "github.com/mcpgate/mcpgate/cmd/mcpgate/internal/heap" // for its init
	"github.com/mcpgate/mcpgate/internal/background"
)

const (
	// A process that has allocated trimAfter, and then under quietBelow in
	// quietTime, gives back what it no longer needs.
	trimAfter, quietBelow = 3 << 20, 256 << 10
	quietTime             = 2 * time.Second
	// startTime is how long all cores are used, since starting servers blocks threads.
	startTime = 100 * time.Millisecond
)

// trimWhenIdle gives memory back, until ctx ends. Left alone, Go would hold the
// garbage of one large result for minutes.
func trimWhenIdle(ctx context.Context) {
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var last, trimmed uint64
	for background.Sleep(ctx, quietTime) {
		metrics.Read(allocated)
		now := allocated[0].Value.Uint64()
		if now-last < quietBelow && now-trimmed > trimAfter {
			debug.FreeOSMemory()
			trimmed = now
		}
		last = now
	}
}

// useOneCore is for one person's proxy, which mostly waits. With more, each call
// wakes a second thread that finds nothing to do: see docs/performance.md.
func useOneCore() {
	if os.Getenv("GOMAXPROCS") == "" {
		time.AfterFunc(startTime, func() { runtime.GOMAXPROCS(1) })
	}
}
