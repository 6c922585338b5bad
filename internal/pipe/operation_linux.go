package pipe

import (
	"io"
	"syscall"
	"unsafe"
)

// operation is one read or write of a descriptor that never blocks, made with a
// raw system call. An ordinary one wakes the runtime's monitor thread, which
// costs more than the call itself. It is reused, so that no transfer allocates.
type operation struct {
	step  func(fd uintptr) bool
	trap  uintptr
	buf   []byte
	wait  bool
	n     int
	errno syscall.Errno
}

func (o *operation) attempt(fd uintptr) (done bool) {
	for {
		n, _, errno := syscall.RawSyscall(o.trap, fd, uintptr(unsafe.Pointer(unsafe.SliceData(o.buf))), uintptr(len(o.buf)))
		if o.n, o.errno = int(n), errno; errno != 0 {
			o.n = 0
		}
		if errno != syscall.EINTR {
			return errno != syscall.EAGAIN || !o.wait
		}
	}
}

func (o *operation) run(raw syscall.RawConn, trap uintptr, buf []byte, wait bool) (n int, err error) {
	if o.step == nil {
		o.step = o.attempt
	}
	o.trap, o.buf, o.wait, o.n, o.errno = trap, buf, wait, 0, 0
	if trap == syscall.SYS_READ {
		err = raw.Read(o.step)
	} else {
		err = raw.Write(o.step)
	}
	if o.buf = nil; err == nil && o.errno != 0 && o.errno != syscall.EAGAIN {
		err = o.errno
	}
	return o.n, err
}

func (o *operation) read(raw syscall.RawConn, buf []byte) (int, error) {
	n, err := o.run(raw, syscall.SYS_READ, buf, true)
	if n == 0 && err == nil && len(buf) > 0 {
		err = io.EOF
	}
	return n, err
}

func (o *operation) write(raw syscall.RawConn, buf []byte) (written int, err error) {
	for n := 0; written < len(buf) && err == nil; written += n {
		n, err = o.run(raw, syscall.SYS_WRITE, buf[written:], true)
	}
	return written, err
}
