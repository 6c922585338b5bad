package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// Outcomes of a call that was forwarded. One that was not has its refusal's status instead.
const (
	OutcomeOK        = "ok"
	OutcomeToolError = "tool_error"
	OutcomeError     = "error"
	OutcomeCancelled = "cancelled"
	// OutcomeUnknown marks a call that is still running, or that may or may not have run.
	OutcomeUnknown = "unknown"
	// OutcomeTask marks a call that went on as a task whose end was not seen.
	OutcomeTask = "task"
	// OutcomeDropped marks no call, but a count of records that could not be kept.
	OutcomeDropped = "dropped"
)

const (
	// MaxArguments is how many bytes of a call's arguments are kept.
	MaxArguments = 64 << 10
	// maxText bounds every text field, as a client chooses some of them.
	maxText = 4 << 10
)

// Record is one call. The store masks nothing, so secrets must already be gone.
type Record struct {
	// Time is when the call came. The zero time means now.
	Time time.Time

	Principal, Session, Server, Tool string
	Class, Level, Decision           string
	Rule, Reason, Approver, Outcome  string

	// Error is what a failed call said.
	Error string

	// Arguments are kept byte for byte, up to MaxArguments.
	Arguments []byte
	// Duration is kept to the microsecond.
	Duration time.Duration
	// Facts are what a replay needs. Calls that agree in these and in Session,
	// Rule, Reason and Approver share one copy, so leave out what varies by call.
	Facts []byte
	// Origin, if set, is kept for the session, and read back as [Entry.From]. It must not change afterwards.
	Origin *Origin
}

// Entry is a Record as it was read back.
type Entry struct {
	Record
	// ID is the record's place in the chain. IDs rise, with gaps.
	ID int64
	// CutFrom is the size that Arguments had if they were cut, else 0. Cut arguments are not valid JSON.
	CutFrom int64
	// Open says that the call has begun and has no outcome yet.
	Open bool
	// Handling is how the call was dealt with.
	Handling Handling
	// From is where its session's calls come from, and SessionStarted when the first of them came.
	From           Origin
	SessionStarted time.Time
}

// Kinds of chain entries that are not calls, and the link of a call that awaits its outcome.
const (
	kindOutcome = 0
	kindPruned  = -1
	linkOpen    = -1
)

type digest = [sha256.Size]byte

// callKind is a row of audit_kinds.
type callKind struct{ principal, server, tool, class, level, decision, outcome string }

func (k callKind) digest() digest {
	return digestOf(k.principal, k.server, k.tool, k.class, k.level, k.decision, k.outcome)
}

func (k callKind) clipped() callKind {
	return callKind{clip(k.principal), clip(k.server), clip(k.tool), clip(k.class), clip(k.level), clip(k.decision), clip(k.outcome)}
}

// callDetails is a row of audit_details.
type callDetails struct{ session, rule, reason, approver, facts string }

func (d callDetails) digest() digest {
	return digestOf(d.session, d.rule, d.reason, d.approver, d.facts)
}

func (d callDetails) clipped() callDetails {
	return callDetails{clip(d.session), clip(d.rule), clip(d.reason), clip(d.approver), d.facts}
}

func (k callKind) size() int {
	return len(k.principal) + len(k.server) + len(k.tool) + len(k.class) + len(k.level) + len(k.decision) + len(k.outcome)
}

func (d callDetails) size() int {
	return len(d.session) + len(d.rule) + len(d.reason) + len(d.approver) + len(d.facts)
}

// withFailure is what a call's hash covers beyond its kind. Without a failure that is its details alone.
func withFailure(details digest, failure string) digest {
	if failure == "" {
		return details
	}
	return digestOf(string(details[:]), failure)
}

// outcomeNote is an outcome entry's arguments. It has only a digest of the error, which is pruned with its call.
func outcomeNote(outcome, failure string) []byte {
	if failure == "" {
		return []byte(outcome)
	}
	return fmt.Appendf(nil, "%s\n%x", outcome, digestOf(failure))
}

func digestOf(fields ...string) digest {
	var encoded []byte
	for _, field := range fields {
		encoded = append(binary.BigEndian.AppendUint64(encoded, uint64(len(field))), field...)
	}
	return sha256.Sum256(encoded)
}

// auditRow is a row of audit, less its hash.
type auditRow struct {
	seq, time, kindID, detailsID, duration, cutFrom, link int64
	arguments                                             []byte
}

// hasher computes the chain's hashes in a buffer that it reuses.
type hasher struct{ encoded []byte }

// next gives the hash of row, which follows the entry whose hash is previous.
func (h *hasher) next(previous digest, row *auditRow, kind, details digest) digest {
	b := h.encoded[:0]
	b = append(b, previous[:]...)
	for _, n := range [...]int64{row.seq, row.time, min(row.kindID, 1), row.duration, row.cutFrom, row.link} {
		b = binary.BigEndian.AppendUint64(b, uint64(n))
	}
	h.encoded = append(append(append(b, kind[:]...), details[:]...), row.arguments...)
	return sha256.Sum256(h.encoded)
}

// clip makes text storable and bounds its size. An ellipsis shows a cut.
func clip(text string) string {
	if len(text) > maxText {
		text = strings.ToValidUTF8(text[:maxText], "") + "…"
	}
	return storable(text)
}

// keepArguments copies what is kept of arguments, cutting between characters.
func keepArguments(arguments []byte) (kept []byte, cutFrom int64) {
	if len(arguments) <= MaxArguments {
		return bytes.Clone(arguments), 0
	}
	end := MaxArguments
	for end > MaxArguments-utf8.UTFMax && !utf8.RuneStart(arguments[end]) {
		end--
	}
	return bytes.Clone(arguments[:end]), int64(len(arguments))
}
