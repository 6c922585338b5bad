//go:build !linux

package load

import (
	"errors"
	"time"
)

func cpuTime(int) (time.Duration, error) {
	return 0, errors.New("the benchmark reads another process's CPU clock, which needs Linux")
}
