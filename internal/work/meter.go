// Package work puts a deadline on a computation whose cost others decide, such as
// validating a client's value by a server's schema.
package work

import (
	"runtime"
	"time"
)

const (
	// slice is the work between two looks at the clock. A unit is about a nanosecond.
	slice = 1 << 19
	// Work on an input may take baseTime, and a second more for each bytesPerSecond.
	baseTime       = 2 * time.Second
	bytesPerSecond = 4 << 20
)

// Meter counts one computation's work. Usual ones end within the first slice, and
// never read the clock. A Meter is for one goroutine.
type Meter struct {
	// Limit is how long the work may take.
	Limit time.Duration
	// Slow, if set, is called once when the work proves not to be quick, so that
	// the caller can stop others from waiting for it.
	Slow func()

	spent    int
	deadline time.Time
	expired  bool
}

// For returns a meter for work on an input of this many bytes.
func For(size int, slow func()) Meter {
	return Meter{Limit: baseTime + time.Duration(size/bytesPerSecond)*time.Second, Slow: slow}
}

// Spend counts work that is about to be done, and reports whether it may be.
func (m *Meter) Spend(units int) bool {
	if m.spent += units; m.spent >= slice {
		m.pause()
	}
	return !m.expired
}

// Expired reports whether work was refused. Its result then means nothing.
func (m *Meter) Expired() bool { return m.expired }

func (m *Meter) pause() {
	m.spent = 0
	if m.deadline.IsZero() {
		m.deadline = time.Now().Add(m.Limit)
		if m.Slow != nil {
			m.Slow()
		}
	}
	runtime.Gosched() // one person's proxy runs on one core
	m.expired = !time.Now().Before(m.deadline)
}
