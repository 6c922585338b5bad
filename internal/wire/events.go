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

	// LastID and Retry say how to resume the stream; both may be unset.
	LastID string
	Retry  time.Duration
}

// NewEventReader returns an EventReader of events with up to limit bytes of data.
func NewEventReader(source io.Reader, limit int) *EventReader {
	return &EventReader{lines: NewReader(source, limit+len("data: ")), limit: limit}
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
		if long := AsTooLarge(err); long != nil {
			tooLarge = &TooLargeError{r.limit, long.Message}
			continue
		}
		switch {
		case err != nil:
			return "", nil, err
		case len(line) > 0:
			name, tooLarge = r.field(line, name, tooLarge)
		case tooLarge != nil:
			return "", nil, tooLarge
		case len(bytes.TrimSpace(r.data)) > 0:
			return name, r.data[:len(r.data)-1], nil
		default:
			name, r.data = "", r.data[:0]
		}
	}
}

func (r *EventReader) field(line []byte, name string, tooLarge *TooLargeError) (string, *TooLargeError) {
	field, value, _ := bytes.Cut(bytes.TrimPrefix(line, []byte("\ufeff")), []byte(":"))
	value = bytes.TrimPrefix(value, []byte(" "))
	switch string(field) {
	case "event":
		name = string(value)
	case "id":
		r.LastID = string(value)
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
