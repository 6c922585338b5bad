package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/mcpgate/mcpgate/internal/wire"
)

type jsonReader struct {
	decoder *json.Decoder
	name    string
	text    []byte
	// line is that of offset.
	line   int
	offset int64
}

// parseJSON reads any number of values, so JSON lines too.
func parseJSON(name string, text []byte) (values []*Value, err error) {
	r := &jsonReader{decoder: json.NewDecoder(bytes.NewReader(text)), name: name, text: text, line: 1}
	r.decoder.UseNumber()
	for end := int64(len(bytes.TrimRight(text, " \t\r\n"))); r.offset < end; {
		value, err := r.value(0)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

func (r *jsonReader) token() (json.Token, *Value, error) {
	token, err := r.decoder.Token()
	offset := max(r.decoder.InputOffset(), r.offset)
	if err != nil { // the fault is at what comes next
		offset = int64(len(r.text) - len(bytes.TrimLeft(r.text[offset:], " \t\r\n,:")))
	}
	r.line, r.offset = r.line+bytes.Count(r.text[r.offset:offset], []byte("\n")), offset
	at := &Value{File: r.name, Line: r.line}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, nil, at.Errorf("not valid JSON: %w; look for a missing comma, quote or bracket at or before this line", err)
	}
	return token, at, nil
}

func (r *jsonReader) value(depth int) (*Value, error) {
	token, v, err := r.token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case json.Delim:
		v.Kind = byte(token)
		return v, r.contents(v, depth+1)
	case string:
		v.Kind, v.Text = '"', token
	case nil:
		v.Kind, v.Text = 'n', "null"
	default:
		v.Text = fmt.Sprint(token)
		v.Kind = wire.JSON(v.Text).Kind()
	}
	return v, nil
}

func (r *jsonReader) contents(v *Value, depth int) (err error) {
	if depth > maxDepth {
		return v.tooDeep()
	}
	for r.decoder.More() {
		var m Member
		if v.Kind == '{' {
			if m.Key, err = r.value(depth); err != nil {
				return err
			}
		}
		if m.Value, err = r.value(depth); err != nil {
			return err
		}
		if v.Kind == '{' {
			v.Members = append(v.Members, m)
		} else {
			v.Items = append(v.Items, m.Value)
		}
	}
	if _, _, err := r.token(); err != nil {
		return err
	}
	return v.checkKeys()
}
