// Package blob makes the text that the benchmark's upstream serves.
package blob

import "strings"

// sample mixes prose, code and logs so that JSON escaping costs what it does
// on real tool output. It is ASCII, so any prefix is valid UTF-8.
const sample = `The handler retries once, then reports "upstream unavailable" to the caller.
func load(path string) (*Config, error) {
	data, err := os.ReadFile(path)
	if err != nil || len(data) < 2 {
		return nil, fmt.Errorf("read %q: %w\n", path, err)
	}
	return parse(data)
}
level=info msg="request finished" method=GET path=/v1/orders?page=2&size=50 status=200
Orders placed before noon ship the same day; later ones leave the next morning.
`

// Text returns the n-byte text that get_blob serves and the driver expects.
func Text(n int) string {
	return strings.Repeat(sample, n/len(sample)+1)[:n]
}
