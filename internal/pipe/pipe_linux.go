package pipe

import (
	"io"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// largePipe is the capacity of a pipe that has carried a large message.
const largePipe = 1 << 20

// File is one end of a pipe. It serves one reader or one writer at a time.
//
// A descriptor that never blocks is used through raw system calls. An ordinary
// one wakes the runtime's monitor thread, which costs more than the call itself.
type File struct {
	*os.File
	raw   syscall.RawConn // nil if the descriptor may block
	grown bool

	// The operation under way, kept here so that none allocates.
	step  func(fd uintptr) bool
	trap  uintptr
	buf   []byte
	n     int
	errno syscall.Errno
	wait  bool
}

// Wrap returns f as a File.
func Wrap(f *os.File) *File {
	file := &File{File: f}
	file.step = file.transfer
	if f.SetDeadline(time.Time{}) == nil { // only the poller's files have deadlines
		file.raw, _ = f.SyscallConn()
	}
	return file
}

// Reopen returns a standard stream as a File that the poller serves, if it is a
// pipe or a socket, and the function that undoes that.
func Reopen(f *os.File) (file *File, undo func()) {
	info, err := f.Stat()
	if err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 || f.SetDeadline(time.Time{}) == nil {
		return Wrap(f), func() {}
	}
	fd, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return Wrap(f), func() {}
	}
	_ = unix.SetNonblock(fd, true) // if this fails, Wrap sees a file that blocks
	file = Wrap(os.NewFile(uintptr(fd), f.Name()))
	return file, func() {
		_ = unix.SetNonblock(fd, false)
		_ = file.Close()
	}
}

func (f *File) transfer(fd uintptr) bool {
	for {
		n, _, errno := syscall.RawSyscall(f.trap, fd, uintptr(unsafe.Pointer(unsafe.SliceData(f.buf))), uintptr(len(f.buf)))
		if f.n, f.errno = int(n), errno; errno != 0 {
			f.n = 0
		}
		if f.n >= 64<<10 && !f.grown {
			f.grown = true
			_, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, largePipe) // only a speed-up
		}
		if errno != syscall.EINTR {
			return errno != syscall.EAGAIN || !f.wait
		}
	}
}

func (f *File) run(trap uintptr, buf []byte, wait bool) (n int, err error) {
	f.trap, f.buf, f.wait, f.n, f.errno = trap, buf, wait, 0, 0
	if trap == syscall.SYS_READ {
		err = f.raw.Read(f.step)
	} else {
		err = f.raw.Write(f.step)
	}
	if f.buf = nil; err == nil && f.errno != 0 && f.errno != syscall.EAGAIN {
		err = f.errno
	}
	return f.n, err
}

// Read implements [io.Reader].
func (f *File) Read(buf []byte) (int, error) {
	if f.raw == nil || len(buf) == 0 {
		return f.File.Read(buf)
	}
	n, err := f.run(syscall.SYS_READ, buf, true)
	if n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

// Write implements [io.Writer].
func (f *File) Write(buf []byte) (written int, err error) {
	if f.raw == nil {
		return f.File.Write(buf)
	}
	for n := 0; written < len(buf) && err == nil; written += n {
		n, err = f.run(syscall.SYS_WRITE, buf[written:], true)
	}
	return written, err
}

// TryWrite writes as much as the pipe takes without waiting, perhaps nothing.
func (f *File) TryWrite(buf []byte) (int, error) {
	if f.raw == nil {
		return 0, nil
	}
	return f.run(syscall.SYS_WRITE, buf, false)
}

// Unread reports whether the other end is known to have bytes left to read.
func (f *File) Unread() bool {
	waiting := 0
	if f.raw != nil {
		_ = f.raw.Control(func(fd uintptr) { waiting, _ = unix.IoctlGetInt(int(fd), unix.TIOCINQ) })
	}
	return waiting > 0
}
