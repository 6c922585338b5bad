package launch

import (
	"bufio"
	"bytes"
	"errors"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/internal/redact"
)

const (
	// lineLimit is the size of the pieces in which a longer line is logged.
	lineLimit = 4096
	// tailLimit is how much of a server's stderr is kept for its ExitError.
	tailLimit = 2048
	// shortestSecret keeps the braces of a secret JSON file from being masked everywhere.
	shortestSecret = 7
)

// stderrLog drains a server's stderr, so that the server never blocks on it.
// It masks the server's secrets itself, because once text is cut into lines
// and a tail, no later masker can recognise the halves.
type stderrLog struct {
	pipe    *os.File
	log     *slog.Logger
	secrets [][]byte // single lines, longest first
	tail    []byte   // belongs to drain until done is closed
	done    chan struct{}
}

func drainStderr(pipe *os.File, log *slog.Logger, secrets []string) *stderrLog {
	s := &stderrLog{pipe: pipe, log: log, done: make(chan struct{})}
	for line := range strings.Lines(strings.Join(secrets, "\n")) {
		if line = strings.TrimSpace(line); len(line) >= shortestSecret {
			s.secrets = append(s.secrets, []byte(line))
		}
	}
	slices.SortFunc(s.secrets, func(a, b []byte) int { return len(b) - len(a) })
	go s.drain()
	return s
}

func (s *stderrLog) drain() {
	defer close(s.done)
	reader := bufio.NewReaderSize(s.pipe, lineLimit)
	var pending []byte
	for {
		piece, err := reader.ReadSlice('\n')
		pending = append(pending, piece...)
		if errors.Is(err, bufio.ErrBufferFull) {
			pending = s.mask(pending)
			ready := len(pending) - s.possibleSecretAtEnd(pending)
			s.record(pending[:ready])
			pending = append(pending[:0], pending[ready:]...)
			continue
		}
		s.record(s.mask(pending))
		pending = pending[:0]
		if err != nil {
			return
		}
	}
}

func (s *stderrLog) mask(text []byte) []byte {
	for _, secret := range s.secrets {
		text = bytes.ReplaceAll(text, secret, []byte(redact.Mask))
	}
	return text
}

// possibleSecretAtEnd returns how many final bytes could begin a secret.
func (s *stderrLog) possibleSecretAtEnd(text []byte) int {
	longest := 0
	for _, secret := range s.secrets {
		for n := len(secret) - 1; n > longest; n-- {
			if bytes.HasSuffix(text, secret[:n]) {
				longest = n
			}
		}
	}
	return longest
}

func (s *stderrLog) record(text []byte) {
	if line := bytes.TrimSpace(text); len(line) > 0 {
		s.log.Debug("server stderr", "line", string(line))
	}
	s.tail = append(s.tail, text...)
	s.tail = slices.Delete(s.tail, 0, max(0, len(s.tail)-tailLimit))
}

// finish stops draining and returns the tail. It does not wait for the end of
// a pipe that some process beyond our reach still holds.
func (s *stderrLog) finish() string {
	closedWithin(s.done, lingerGrace)
	closeAll(s.pipe)
	<-s.done
	return strings.TrimSpace(strings.ToValidUTF8(string(s.tail), "\uFFFD"))
}
