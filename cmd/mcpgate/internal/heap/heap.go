// Package heap sets how often garbage is collected. It is a package of its own so
// that this happens before the libraries initialise, which spares start-up a collection:
// see docs/performance.md.
package heap

import (
	"os"
	"runtime/debug"
)

// gcPercent is raised because the heap is so small that Go's default collects every few hundred calls.
const gcPercent = 200

func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
}
