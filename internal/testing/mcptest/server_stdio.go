package mcptest

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"syscall"
)

const (
	relayFlag = "-mcptest.relay"
	// ToStderr starts a line that a stdio server writes to its stderr, with no line break.
	ToStderr = "\x00"
)

// Process is one start of a stdio server.
type Process struct {
	PID  int
	Dir  string
	Env  []string
	Args []string // those after the ones of Server.Command
}

// A stdio server's process is the test binary, relaying to the test that scripts it.
func init() {
	if len(os.Args) > 2 && os.Args[1] == relayFlag {
		relay(os.Args[2], os.Args[3:])
		syscall.Exit(0) // os.Exit lingers under the race detector
	}
}

func relay(address string, args []string) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	dir, _ := os.Getwd()
	_ = json.NewEncoder(conn).Encode(Process{os.Getpid(), dir, os.Environ(), args})
	go func() {
		_, _ = io.Copy(conn, os.Stdin)
		_ = conn.(*net.TCPConn).CloseWrite()
	}()
	eachLine(conn, func(line []byte) {
		if line[0] == ToStderr[0] {
			_, _ = os.Stderr.Write(line[1 : len(line)-1])
		} else {
			_, _ = os.Stdout.Write(line)
		}
	})
}

func eachLine(r io.Reader, take func(line []byte)) {
	for lines := bufio.NewReader(r); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		take(line)
	}
}

// Command starts a process of a stdio server.
func (s *Server) Command() []string {
	self, err := os.Executable()
	if err != nil {
		s.t.Fatal(err)
	}
	return []string{self, relayFlag, s.address}
}

// Processes returns every start of a stdio server so far.
func (s *Server) Processes() []Process {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.processes)
}

func (s *Server) startStdio() (shut func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		s.t.Fatal(err)
	}
	s.address = listener.Addr().String()
	s.running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			s.running.Go(func() { s.serveProcess(conn) })
		}
	})
	return func() { _ = listener.Close() }
}

func (s *Server) serveProcess(conn net.Conn) {
	var writing sync.Mutex
	l := s.newConnection("", func(line string) {
		writing.Lock()
		defer writing.Unlock()
		_, _ = io.WriteString(conn, line+"\n") // the process may have gone
	})
	defer l.end()
	context.AfterFunc(l.ctx, func() { _ = conn.Close() })
	var process Process
	eachLine(conn, func(line []byte) {
		if process.PID != 0 {
			s.receive(&Call{Message: parse(line, nil, 0), Send: l.send, Drop: l.end, connection: l, ctx: l.ctx})
		} else if json.Unmarshal(line, &process) == nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.processes = append(s.processes, process)
		}
	})
}
