package wire

import (
	"bytes"
	"cmp"
	"errors"
	"strconv"
	"strings"
)

// ErrNotRPC reports JSON that is not a JSON-RPC message.
var ErrNotRPC = errors.New("not a JSON-RPC message: it needs a method, a result or an error")

// Message is a JSON-RPC request, notification or reply. Its fields share the
// memory of the line it was parsed from.
type Message struct {
	Raw                       JSON
	ID, Params, Result, Error JSON
	Method                    string
	// Versioned means that it has a jsonrpc member, as a line of a JSON log has not.
	Versioned bool

	// These members of Result are noted in passing, so that a large result is
	// scanned once.
	IsError          bool
	ResultType, Task JSON

	// otherKeys means that Raw has a member that JSON-RPC does not define.
	otherKeys bool
}

// IsRequest reports whether the message expects a reply.
func (m *Message) IsRequest() bool { return m.Method != "" && m.ID != nil }

// Parse reads one message. After an error the message still has its ID and
// Method if they could be found, so that the one request can be failed.
//
// Line breaks between tokens are overwritten with spaces: the next hop may
// split on them, and would then see a message that the gate did not.
func Parse(line []byte) (Message, error) {
	m, err := parse(line)
	if err != nil && !errors.Is(err, ErrNotRPC) {
		var o outline
		o.add(line)
		return o.message(), err
	}
	return m, err
}

func parse(line []byte) (Message, error) {
	line = bytes.TrimSpace(line)
	m, s := Message{Raw: line}, scanner{data: line}
	if s.at(0) != '{' {
		return m, cmp.Or(s.flatten(s.value(0, 1)), ErrNotRPC)
	}
	resultMember := func(key JSON, start int) int {
		end := s.value(start, 3)
		if end >= 0 {
			m.noteResultMember(key, line[start:end:end])
		}
		return end
	}
	end := s.object(0, 1, func(key JSON, start int) (end int) {
		if s.at(start) == '{' && key.Is("result") {
			end = s.object(start, 2, resultMember)
		} else {
			end = s.value(start, 2)
		}
		if end >= 0 {
			m.noteMember(key, line[start:end:end])
		}
		return end
	})
	if err := s.flatten(end); err != nil {
		return m, err
	}
	if m.Method == "" && m.Result == nil && m.Error == nil {
		return m, ErrNotRPC
	}
	return m, nil
}

func (m *Message) noteMember(key, value JSON) {
	switch {
	case key.Is("id"):
		m.ID = value
	case key.Is("jsonrpc"):
		m.Versioned = true
	case key.Is("method"):
		m.Method = value.Text()
	case key.Is("params"):
		m.Params = value
	case key.Is("result"):
		m.Result = value
	case key.Is("error") && value.Kind() != 'n':
		m.Error = value
	default:
		m.otherKeys = true
	}
}

func (m *Message) noteResultMember(key, value JSON) {
	switch {
	case key.Is("isError"):
		m.IsError = value.IsTrue()
	case value.Is("input_required") && strings.EqualFold(key.Text(), "resultType"):
		m.ResultType = value // if any parser could see a question here, so do we
	case key.Is("resultType") && m.ResultType == nil:
		m.ResultType = value
	case key.Is("task") && value.Get("taskId") != nil:
		m.Task = value
	}
}

// flatten is [scanner.finish], and then overwrites the line breaks in valid JSON.
func (s *scanner) flatten(end int) error {
	if err := s.finish(end); err != nil || !s.spaced {
		return err
	}
	blank(s.data, '\r')
	blank(s.data, '\n')
	return nil
}

func blank(data []byte, lineBreak byte) {
	for i := bytes.IndexByte(data, lineBreak); i >= 0; i = bytes.IndexByte(data, lineBreak) {
		data[i], data = ' ', data[i+1:]
	}
}

// Clone returns a copy that shares no memory with m.
func (m *Message) Clone() *Message {
	clone, _ := parse(bytes.Clone(m.Raw)) // it parsed before
	return &clone
}

// IDKey is a map key for an id: 7 and "7" differ, two spellings of one string do not.
func IDKey(id JSON) string {
	if id.Kind() == '"' {
		return `"` + id.Text()
	}
	return string(id)
}

// Request encodes a request as one line. An id of 0 makes it a notification.
func Request(id int64, method string, params JSON) []byte {
	out := append(make([]byte, 0, len(method)+len(params)+64), `{"jsonrpc":"2.0",`...)
	if id != 0 {
		out = append(strconv.AppendInt(append(out, `"id":`...), id, 10), ',')
	}
	out = appendQuote(append(out, `"method":`...), method)
	if params != nil {
		out = append(append(out, `,"params":`...), params...)
	}
	return append(out, "}\n"...)
}

// Notification encodes a notification as one line.
func Notification(method string, params JSON) []byte { return Request(0, method, params) }

// Reply is the answer to a request: a result or an error.
type Reply struct {
	ID, Result, Error JSON
}

// Head appends all that comes before the reply's body, and returns the body.
// [ReplyEnd] follows it. A large body can so be written without a copy.
func (r Reply) Head(out []byte) (head, body []byte) {
	out = append(out, `{"jsonrpc":"2.0","id":`...)
	if out = append(out, r.ID...); r.ID == nil {
		out = append(out, "null"...)
	}
	if r.Error != nil {
		return append(out, `,"error":`...), r.Error
	}
	return append(out, `,"result":`...), r.Result
}

// ReplyEnd closes a reply and its line.
const ReplyEnd = "}\n"

// Append appends the reply as one line.
func (r Reply) Append(out []byte) []byte {
	head, body := r.Head(out)
	return append(append(head, body...), ReplyEnd...)
}
