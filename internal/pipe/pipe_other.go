//go:build !linux

package pipe

import (
	"net"
	"os"
)

// Listener returns l.
func Listener(l net.Listener) net.Listener { return l }

// File is one end of a pipe.
type File struct{ *os.File }

// Wrap returns f as a File.
func Wrap(f *os.File) *File { return &File{f} }

// Reopen returns a standard stream as a File, and the function that undoes that.
func Reopen(f *os.File) (file *File, undo func()) { return Wrap(f), func() {} }

// TryWrite writes as much as is sure not to wait: here, nothing.
func (*File) TryWrite([]byte) (int, error) { return 0, nil }

// Unread reports whether the other end is known to have bytes left to read.
func (*File) Unread() bool { return false }
