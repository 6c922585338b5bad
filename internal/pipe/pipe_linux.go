package pipe

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// largePipe is the capacity of a pipe that has carried a large message.
const largePipe = 1 << 20

// File is one end of a pipe. It serves one reader or one writer at a time.
type File struct {
	*os.File
	raw   syscall.RawConn // nil if the descriptor may block
	op    operation
	grown bool
}

// Wrap returns f as a File.
func Wrap(f *os.File) *File {
	file := &File{File: f}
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

// Read implements [io.Reader].
func (f *File) Read(buf []byte) (int, error) {
	if f.raw == nil {
		return f.File.Read(buf)
	}
	n, err := f.op.read(f.raw, buf)
	f.growFor(n)
	return n, err
}

// Write implements [io.Writer].
func (f *File) Write(buf []byte) (int, error) {
	if f.raw == nil {
		return f.File.Write(buf)
	}
	f.growFor(len(buf))
	return f.op.write(f.raw, buf)
}

// TryWrite writes as much as the pipe takes without waiting, perhaps nothing.
func (f *File) TryWrite(buf []byte) (int, error) {
	if f.raw == nil {
		return 0, nil
	}
	return f.op.run(f.raw, syscall.SYS_WRITE, buf, false)
}

// growFor enlarges the pipe only when it is needed, since a user's pipes share a quota.
func (f *File) growFor(size int) {
	if size >= 64<<10 && !f.grown {
		f.grown = true
		_ = f.raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, largePipe) }) // only a speed-up
	}
}

// Unread reports whether the other end is known to have bytes left to read.
func (f *File) Unread() bool {
	waiting := 0
	if f.raw != nil {
		_ = f.raw.Control(func(fd uintptr) { waiting, _ = unix.IoctlGetInt(int(fd), unix.TIOCINQ) })
	}
	return waiting > 0
}
