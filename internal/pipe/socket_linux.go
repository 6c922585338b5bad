package pipe

import (
	"net"
	"sync"
	"syscall"
)

// Listener returns l with its TCP connections read and written as a [File] is.
func Listener(l net.Listener) net.Listener { return listener{l} }

type listener struct{ net.Listener }

func (l listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		if raw, err := tcp.SyscallConn(); err == nil {
			return &socket{TCPConn: tcp, raw: raw}, nil
		}
	}
	return conn, err
}

type socket struct {
	*net.TCPConn
	raw              syscall.RawConn
	reading, writing sync.Mutex
	in, out          operation
}

func (s *socket) Read(buf []byte) (int, error) {
	s.reading.Lock()
	defer s.reading.Unlock()
	return s.in.read(s.raw, buf)
}

func (s *socket) Write(buf []byte) (int, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.out.write(s.raw, buf)
}
