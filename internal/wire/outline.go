package wire

import "bytes"

// These are far more than the id and method of any message need.
const maxOutline, maxText = 4 << 10, 256

// outline keeps the top level of a message that cannot be parsed or held, in
// bounded memory. The id may come last, so the whole message is passed through.
type outline struct {
	kept            []byte
	depth, length   int
	inText, escaped bool
}

func (o *outline) add(data []byte) {
	for _, c := range data {
		if o.step(c) && len(o.kept) < maxOutline {
			o.kept = append(o.kept, c)
		}
	}
}

// step reports whether c belongs to the outline, in which nested values are
// empty and long strings are cut.
func (o *outline) step(c byte) bool {
	switch {
	case o.inText:
		o.inText = o.escaped || c != '"'
		if !o.escaped {
			o.length++ // an escape counts once, so that it is never cut in two
		}
		o.escaped = !o.escaped && c == '\\'
		return o.depth <= 1 && (!o.inText || o.length <= maxText)
	case c == '"':
		o.inText, o.length = true, 0
	case c == '{' || c == '[':
		o.depth++
		return o.depth <= 2
	case c == '}' || c == ']':
		o.depth--
	}
	return o.depth <= 1 && !isSpace(c)
}

// message has the ID, Method and Versioned that were seen, and nothing else.
func (o *outline) message() Message {
	kept := JSON(bytes.TrimPrefix(o.kept, []byte("data:"))) // the line may be an event's
	m := Message{Method: kept.Get("method").Text(), Versioned: kept.Get("jsonrpc") != nil}
	if id := kept.Get("id"); len(id) < maxText && Valid(id) == nil && (id.Kind() == '"' || id.Kind() == '0') { // a cut id is another's
		m.ID = id
	}
	return m
}
