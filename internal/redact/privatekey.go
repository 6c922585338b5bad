package redact

import "bytes"

const (
	// keyAnchor is the end of a PEM or PGP block's opening "-----BEGIN ".
	keyAnchor = "-BEGIN "
	// footerAnchor is likewise the end of its closing "-----END ".
	footerAnchor = "---END "
	// maxKeySize is how far before a footer its key is looked for.
	maxKeySize = 16 << 10
	// keyLineSize is the shortest run of base64 that is surely key material.
	keyLineSize = 40
	// Room for armour headers before a key's first line, and for line numbers,
	// diff signs or string quotes between its lines.
	maxKeyPreamble = 256
	maxKeyLineGap  = 96
)

// findPrivateKey appends the private key that follows anchor, if one does. A
// header with no key after it, as in a parser's source, is left alone.
func findPrivateKey(data []byte, anchor span, found spans) spans {
	label, headerEnd := readLabel(data, anchor.end)
	if !bytes.Contains(label[:], []byte("PRIVATE")) {
		return found
	}
	start := anchor.start
	for start > max(anchor.start-4, 0) && data[start-1] == '-' {
		start--
	}
	header := span{start, headerEnd}
	if end := plainKeyEnd(data, headerEnd); end > 0 {
		return found.with(start, end)
	}
	return findKeyLines(data, header, found)
}

// readLabel reads up to and over a marker's closing dashes. Without them the
// label is empty.
func readLabel(data []byte, at int) (label [48]byte, end int) {
	dashes := 0
	for n := 0; n < len(label) && at < len(data) && dashes < 5; n++ {
		c, size := unescape(data[at:])
		if c == '-' {
			dashes++
		} else if dashes > 0 || classes[c]&(upper|digit) == 0 && c != ' ' && c != '+' {
			break
		}
		label[n], at = c, at+size
	}
	if dashes < 4 {
		return [48]byte{}, at
	}
	return label, at
}

// plainKeyEnd returns the end of the footer, if only lines of base64 lead to
// it, or 0.
func plainKeyEnd(data []byte, at int) int {
	var material, lines int
	for at < len(data) {
		c, size := unescape(data[at:])
		switch {
		case classes[c]&base64Std != 0:
			material++
		case c == '\n':
			lines++
		case c == '-' && (material >= keyLineSize || material >= 4 && lines > 0):
			return footerEnd(data, at)
		case c != ' ' && c != '\t' && c != '\r':
			return 0
		}
		at += size
	}
	return 0
}

// footerEnd returns the end of the "-----END …-----" at at, or 0.
func footerEnd(data []byte, at int) int {
	for range 5 {
		if at < len(data) {
			if c, size := unescape(data[at:]); c == '-' {
				at += size
			}
		}
	}
	if label, end := readLabel(data, at); bytes.HasPrefix(label[:], []byte("END")) {
		return end
	}
	return 0
}

// findKeyLines appends, line by line, a key that is cut short or interleaved
// with other text.
func findKeyLines(data []byte, header span, found spans) spans {
	var short span // the best candidate for the key's last, shorter line
	inKey := false
	for at, limit := header.end, header.end+maxKeyPreamble; at < min(limit, len(data)); {
		run, kinds := base64Run(data, at)
		switch size := run.end - run.start; {
		case size >= keyLineSize && kinds&upper != 0:
			found, short = found.with(run.start, run.end), span{}
			inKey, limit = true, run.end+maxKeyLineGap
		case size >= max(4, short.end-short.start) && kinds&(upper|base64Sign) != 0 && kinds != upper:
			short = run
		}
		if run.end == len(data) || bytes.HasPrefix(data[run.end:], []byte("-----")) {
			if inKey && short.end > 0 {
				found = found.with(short.start, short.end)
			}
			return found
		}
		if inKey && short == run && run.start <= limit-maxKeyLineGap+len(`\\r\\n`) {
			found = found.with(run.start, run.end)
		}
		_, size := unescape(data[run.end:])
		at = run.end + size
	}
	return found
}

// base64Run returns the base64 that starts at at, and the classes in it.
func base64Run(data []byte, at int) (run span, kinds class) {
	run = span{at, at}
	for run.end < len(data) {
		c, size := unescape(data[run.end:])
		if classes[c]&base64Std == 0 {
			break
		}
		run.end, kinds = run.end+size, kinds|classes[c]
	}
	return run, kinds
}

// findKeyTail appends the lines that lead up to a private key's footer, for a
// key whose header has been cut off.
func findKeyTail(data []byte, anchor span, found spans) spans {
	if label, _ := readLabel(data, anchor.end); !bytes.Contains(label[:], []byte("PRIVATE")) {
		return found
	}
	at := max(anchor.start-maxKeySize, 0)
	if i := bytes.LastIndex(data[at:anchor.start], []byte(footerAnchor)); i >= 0 {
		at += i
	}
	if bytes.Contains(data[at:anchor.start], []byte(keyAnchor)) {
		return found
	}
	for at > 0 && at < anchor.start && (data[at] == '\\' || classes[data[at]]&base64Std != 0) {
		at++ // it may be the middle of an escape
	}
	var lines []span
	var short span
	for at < anchor.start {
		run, kinds := base64Run(data[:anchor.start], at)
		if len(lines) > 0 && run.start-lines[len(lines)-1].end > maxKeyLineGap {
			lines = nil
		}
		if size := run.end - run.start; size >= keyLineSize && kinds&upper != 0 {
			lines, short = append(lines, run), span{}
		} else if size >= max(4, short.end-short.start) {
			short = run
		}
		_, size := unescape(data[run.end:])
		at = run.end + size
	}
	if len(lines) > 0 && short.end > 0 {
		lines = append(lines, short)
	}
	return append(found, lines...)
}
