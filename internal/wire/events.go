package wire

import (
	"bytes"
	"io"
	"strconv"
	"time"
)

// EventReader reads a stream of server-sent events.
type EventReader struct {
	lines *Reader
	limit int
	data  []byte
	id    string // of the event being read
	begun bool

	// LastID and Retry say how to resume the stream; both may be unset. An event
	// that was cut off does not count, so that it is sent again.
	LastID string
	Retry  time.Duration
}

// NewEventReader returns an EventReader of events with up to limit bytes of data.
func NewEventReader(source io.Reader, limit int) *EventReader {
	return &EventReader{lines: NewReader(&lineFeeds{source: source}, limit+len("data: ")), limit: limit}
}

// Next returns the next event that has data, valid until the next call. A
// [*TooLargeError] concerns that event alone; any other error ends the stream.
func (r *EventReader) Next() (name string, data []byte, err error) {
	if r.data = r.data[:0]; cap(r.data) > keptBuffer {
		r.data = nil
	}
	var tooLarge *TooLargeError
	for {
		line, err := r.lines.Line()
		if !r.begun {
			line, r.begun = bytes.TrimPrefix(line, []byte("\ufeff")), true
		}
		switch long := AsTooLarge(err); {
		case long != nil:
			tooLarge = &TooLargeError{r.limit, long.Message}
		case err != nil:
			return "", nil, err
		case len(line) > 0:
			name, tooLarge = r.field(line, name, tooLarge)
		case tooLarge != nil:
			r.LastID = r.id
			return "", nil, tooLarge
		default:
			if r.LastID = r.id; len(bytes.TrimSpace(r.data)) > 0 {
				return name, r.data[:len(r.data)-1], nil
			}
			name, r.data = "", r.data[:0]
		}
	}
}

func (r *EventReader) field(line []byte, name string, tooLarge *TooLargeError) (string, *TooLargeError) {
	field, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimPrefix(value, []byte(" "))
	switch string(field) {
	case "event":
		name = string(value)
	case "id":
		if bytes.IndexByte(value, 0) < 0 {
			r.id = string(value)
		}
	case "retry":
		if ms, err := strconv.ParseUint(string(value), 10, 31); err == nil {
			r.Retry = time.Duration(ms) * time.Millisecond
		}
	case "data":
		if tooLarge == nil && len(r.data)+len(value) > r.limit {
			var o outline
			o.add(r.data)
			o.add(value)
			tooLarge = &TooLargeError{r.limit, o.message()}
		}
		if tooLarge == nil {
			r.data = append(append(r.data, value...), '\n')
		}
	}
	return name, tooLarge
}

// lineFeeds turns CR and CRLF into LF. It never waits to see what follows a CR,
// which may end the last event for a long time.
type lineFeeds struct {
	source  io.Reader
	afterCR bool
}

func (l *lineFeeds) Read(p []byte) (kept int, err error) {
	n, err := l.source.Read(p)
	for rest := p[:n]; len(rest) > 0; {
		if l.afterCR && rest[0] == '\n' {
			rest = rest[1:]
		}
		var text []byte
		text, rest, l.afterCR = bytes.Cut(rest, []byte("\r"))
		if kept += copy(p[kept:], text); l.afterCR {
			p[kept] = '\n'
			kept++
		}
	}
	return kept, err
}
