package telemetry

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strings"
)

// Span is one call's place in a trace.
type Span struct {
	trace      [16]byte
	id, parent [8]byte
	sampled    bool
}

// Traceparent is the W3C value that makes the span a parent.
func (s *Span) Traceparent() string {
	return fmt.Sprintf("00-%x-%x-0%g", s.trace, s.id, Bit(s.sampled))
}

// parseTraceparent returns the span that a W3C value names.
func parseTraceparent(text string) (s Span, ok bool) {
	const length = 55
	if len(text) < length || text[:length] != strings.ToLower(text[:length]) || text[2] != '-' || text[35] != '-' || text[52] != '-' {
		return Span{}, false
	}
	var version, flags [1]byte
	decodes := func(into []byte, digits string) bool {
		_, err := hex.Decode(into, []byte(digits))
		return err == nil
	}
	ok = decodes(version[:], text[:2]) && decodes(s.trace[:], text[3:35]) && decodes(s.id[:], text[36:52]) && decodes(flags[:], text[53:length]) &&
		version[0] != 0xff && s.trace != [16]byte{} && s.id != [8]byte{} &&
		(len(text) == length || version[0] > 0 && text[length] == '-') // later versions may add fields
	s.sampled = flags[0]&1 == 1
	return s, ok
}

// Start begins a span under the first valid one of traceparents, or else a new trace.
func (t *Tracer) Start(traceparents ...string) *Span {
	s := new(Span)
	_, _ = rand.Read(s.id[:]) // it never fails
	for _, text := range traceparents {
		if parent, ok := parseTraceparent(text); ok {
			s.trace, s.parent, s.sampled = parent.trace, parent.id, parent.sampled
			if !t.followsParent {
				s.sampled = t.picks(s.trace)
			}
			return s
		}
	}
	_, _ = rand.Read(s.trace[:])
	s.sampled = t.picks(s.trace)
	return s
}

// picks decides by the trace's id, so that every replica agrees.
func (t *Tracer) picks(trace [16]byte) bool {
	return binary.BigEndian.Uint64(trace[8:])>>1 < uint64(t.ratio*(1<<63))
}
