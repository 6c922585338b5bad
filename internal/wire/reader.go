package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

const (
	startBuffer = 16 << 10
	// keptBuffer is the largest buffer that outlives the message it grew for.
	keptBuffer = 4 << 20
)

// TooLargeError reports a message past the size limit. The message has been
// read and dropped, and the stream goes on.
type TooLargeError struct {
	Limit int
	// Message has the ID and Method, if they were found.
	Message Message
}

func (e *TooLargeError) Error() string {
	size := fmt.Sprintf("%d bytes", e.Limit)
	if e.Limit%(1<<20) == 0 {
		size = fmt.Sprintf("%d MiB", e.Limit>>20)
	}
	return "the message is larger than " + size + "; send less at once, or raise max_message"
}

// Reader splits a stream into lines of bounded length.
type Reader struct {
	source     io.Reader
	limit      int
	buf        []byte
	start, end int
	err        error
}

// NewReader returns a Reader of lines up to limit bytes long.
func NewReader(source io.Reader, limit int) *Reader {
	return &Reader{source: source, limit: limit, buf: make([]byte, startBuffer)}
}

// Line returns the next line without its ending, valid until the next call. A
// [*TooLargeError] concerns that line alone; any other error ends the stream.
func (r *Reader) Line() ([]byte, error) {
	r.shrink()
	var dropped *outline
	for searched := 0; ; {
		rest := r.buf[r.start:r.end]
		n := bytes.IndexByte(rest[searched:], '\n')
		if n >= 0 || r.err != nil {
			return r.cut(rest, searched, n, dropped)
		}
		if searched = len(rest); dropped != nil || searched > r.limit+1 {
			if dropped == nil {
				dropped = &outline{}
			}
			dropped.add(rest)
			r.start, r.end, searched = 0, 0, 0
			r.shrink()
		}
		r.fill()
	}
}

// cut takes a line off rest, whose line break is n bytes after searched.
func (r *Reader) cut(rest []byte, searched, n int, dropped *outline) ([]byte, error) {
	line := rest
	if n >= 0 {
		line = rest[:searched+n]
		r.start++
	} else if len(rest) == 0 && dropped == nil {
		return nil, r.err
	}
	r.start += len(line)
	line = bytes.TrimSuffix(line, []byte("\r"))
	if dropped == nil && len(line) <= r.limit {
		return line, nil
	}
	if dropped == nil {
		dropped = &outline{}
	}
	dropped.add(line)
	return nil, &TooLargeError{r.limit, dropped.message()}
}

func (r *Reader) fill() {
	if r.start > 0 {
		r.end = copy(r.buf, r.buf[r.start:r.end])
		r.start = 0
	}
	if r.end == len(r.buf) {
		size := 4 * len(r.buf)
		if size >= r.limit {
			size = r.limit + startBuffer
		}
		r.buf = append(make([]byte, 0, size), r.buf...)[:size]
	}
	var n int
	n, r.err = r.source.Read(r.buf[r.end:])
	r.end += n
}

func (r *Reader) shrink() {
	if rest := r.buf[r.start:r.end]; len(r.buf) > keptBuffer && len(rest) < keptBuffer/4 {
		r.buf = make([]byte, keptBuffer/4)
		r.start, r.end = 0, copy(r.buf, rest)
	}
}

// ReadAll reads one whole message, such as an HTTP body, of the expected size
// (negative if unknown). Past limit it returns a [*TooLargeError].
func ReadAll(source io.Reader, expected int64, limit int) ([]byte, error) {
	if expected >= 0 && expected <= keptBuffer && expected <= int64(limit) {
		data := make([]byte, expected)
		_, err := io.ReadFull(source, data)
		return data, err
	}
	keep := int64(limit) + 1
	if expected > int64(limit) {
		keep = startBuffer // enough to find an id that comes first
	}
	data, err := io.ReadAll(io.LimitReader(source, keep))
	if err == nil && (len(data) > limit || expected > int64(limit)) {
		var o outline
		o.add(data)
		return nil, &TooLargeError{limit, o.message()}
	}
	return data, err
}

// AsTooLarge returns err as a [*TooLargeError], or nil.
func AsTooLarge(err error) *TooLargeError {
	tooLarge, _ := errors.AsType[*TooLargeError](err)
	return tooLarge
}
