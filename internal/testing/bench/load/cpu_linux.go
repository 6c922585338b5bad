package load

import (
	"time"

	"golang.org/x/sys/unix"
)

// cpuTime reads the CPU clock of pid, which counts all its threads and none of
// its children, to the nanosecond.
func cpuTime(pid int) (time.Duration, error) {
	const schedulerClock = 2
	var now unix.Timespec
	err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &now) // as clock_getcpuclockid(3) does
	return time.Duration(now.Nano()), err
}
