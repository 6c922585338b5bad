package document

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// An Encoding is how a file stores its text. The zero value is plain UTF-8.
type Encoding uint8

// The encodings that [ReadText] takes. All but the first have a byte order mark.
const (
	plainUTF8 Encoding = iota
	markedUTF8
	littleUTF16
	bigUTF16
)

// Bytes returns text as it is stored.
func (e Encoding) Bytes(text string) []byte {
	encoders := [...]transform.Transformer{
		plainUTF8:   transform.Nop,
		markedUTF8:  unicode.UTF8BOM.NewEncoder(),
		littleUTF16: unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder(),
		bigUTF16:    unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder(),
	}
	data, _, _ := transform.Bytes(encoders[e], []byte(text)) // these take any input
	return data
}

// ReadToEdit is [ReadText] with the encoding that gives the file's bytes back.
func ReadToEdit(path string) (string, Encoding, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", 0, unreadable(err)
	}
	defer func() { _ = file.Close() }()
	var stored bytes.Buffer
	text, err := decode(io.TeeReader(file, &stored))
	if err != nil {
		return "", 0, err
	}
	for e := range bigUTF16 + 1 {
		if bytes.Equal(e.Bytes(string(text)), stored.Bytes()) {
			return string(text), e, nil
		}
	}
	return "", 0, errors.New("some of it is not valid text; save the file as UTF-8")
}

// ReadText returns a file's text in UTF-8.
func ReadText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(err)
	}
	defer func() { _ = file.Close() }()
	return decode(file)
}

// decode reads UTF-8, or UTF-16 with a byte order mark.
func decode(source io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), MaxSize+1))
	if err != nil {
		return nil, unreadable(err)
	}
	if len(text) > MaxSize {
		return nil, fmt.Errorf("the file is over %d MiB; move what mcpgate needs to a smaller one", MaxSize>>20)
	}
	return text, nil
}

func unreadable(err error) error {
	return fmt.Errorf("cannot read it: %w; check the path and its permissions", cmp.Or(errors.Unwrap(err), err))
}
