package document

import (
	"bufio"
	"bytes"
	"errors"
	"os"
	"regexp"
	"strings"

	"github.com/subosito/gotenv"
)

const (
	// maxEnvSize is about what a system lets a program be started with.
	maxEnvSize = 1 << 20
	// maxEnvLines bounds the parser, which is quadratic in a value's lines.
	maxEnvLines = 10_000
)

// ReadEnv returns the variables of a .env file. Its errors quote no value.
func ReadEnv(path string) (map[string]string, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	lines := strings.FieldsFunc(string(text[:min(len(text), maxEnvSize)]), func(r rune) bool { return r == '\r' || r == '\n' })
	if len(text) > maxEnvSize || max(bytes.Count(text, []byte("\n")), bytes.Count(text, []byte("\r"))) > maxEnvLines || expandsTooFar(lines) {
		return nil, errors.New("it is over 10,000 lines, or over 1 MiB with its variables expanded; keep only what the server needs")
	}
	variables, err := gotenv.StrictParse(bytes.NewReader(text))
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, errors.New("a line is over 64 KiB; put that value in env, or in a file of its own")
	case err != nil: // its message quotes the line, secret and all
		return nil, errors.New("it is malformed; write NAME=value on each line")
	}
	return variables, nil
}

// expandsTooFar adds up the values' sizes before the parser builds them, since each
// line may double the one before.
func expandsTooFar(lines []string) bool {
	assignment := regexp.MustCompile(`^\s*(?:export\s+)?([\w.]+)\s*[=:]\s*(["']?)`)
	reference := regexp.MustCompile(`\$\{?([A-Z0-9_]+)`)
	sizes, total := map[string]int{}, 0
	var name, openQuote string
	var size int
	for _, line := range lines {
		if match := assignment.FindStringSubmatch(line); match != nil && openQuote == "" {
			name, openQuote, size, line = match[1], match[2], 0, line[len(match[0]):]
		}
		grown := len(line)
		for _, match := range reference.FindAllStringSubmatch(line, -1) {
			grown += max(sizes[match[1]], len(os.Getenv(match[1])))
		}
		if size, total = size+grown, total+grown; total > maxEnvSize {
			return true
		}
		if end := strings.LastIndex(line, openQuote); openQuote == "" || end >= 0 && !strings.HasSuffix(line[:end], `\`) {
			sizes[name], openQuote = size, ""
		}
	}
	return false
}
