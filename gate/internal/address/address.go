// Package address reads hosts and recipients out of text, the way that lenient
// clients would. It looks nothing up.
package address

import (
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Address is a host in canonical form, with a port that is 0 if unknown.
type Address struct {
	Host string
	Port int
}

// maxListed bounds the hosts of one URL.
const maxListed = 2048

var defaultPorts = map[string]int{"http": 80, "ws": 80, "https": 443, "wss": 443, "ftp": 21}

// Scheme returns the lower-case scheme that text starts with, or "".
func Scheme(text string) string {
	for i := range len(text) {
		c := text[i] | 0x20
		if text[i] == ':' && i > 1 {
			return strings.ToLower(text[:i])
		}
		if (c < 'a' || c > 'z') && (i == 0 || !strings.ContainsAny(text[i:i+1], "0123456789+-.")) {
			break
		}
	}
	return ""
}

// Clean drops what a browser drops from a URL, and any prefix that only wraps another.
func Clean(text string) string {
	text = strings.TrimFunc(text, func(r rune) bool { return r <= ' ' })
	text = strings.Map(func(r rune) rune {
		if r == '\t' || r == '\n' || r == '\r' {
			return -1
		}
		return r
	}, text)
	for scheme := Scheme(text); scheme == "view-source" || scheme == "blob" || scheme == "jar" || scheme == "jdbc"; scheme = Scheme(text) {
		text = text[len(scheme)+1:]
	}
	return text
}

// Parse returns the hosts that a URL or host[:port] may lead to: two where
// parsers disagree on a backslash, and none for a bare path or data.
func Parse(text string) []Address {
	text = Clean(text)
	scheme, rest := Scheme(text), text
	switch {
	case scheme == "data" || scheme == "about" || scheme == "javascript":
		return nil
	case scheme != "" && (defaultPorts[scheme] != 0 || strings.HasPrefix(text[len(scheme)+1:], "//")):
		rest = strings.TrimLeft(text[len(scheme)+1:], `/\`)
	case strings.HasPrefix(text, "//"):
		rest = strings.TrimLeft(text, "/")
	}
	var found []Address
	for _, ends := range []string{`/\?#`, "/?#"} {
		authority := rest
		if i := strings.IndexAny(rest, ends); i >= 0 {
			authority = rest[:i]
		}
		// A database's URL may list several.
		for _, hostPort := range strings.SplitN(authority[strings.LastIndexByte(authority, '@')+1:], ",", maxListed) {
			if a := split(hostPort, defaultPorts[scheme]); a.Host != "" && !strings.Contains(a.Host, `\`) && !slices.Contains(found, a) {
				found = append(found, a)
			}
		}
	}
	return found
}

func split(hostPort string, port int) Address {
	host := hostPort
	if i := strings.LastIndexByte(hostPort, ':'); i >= 0 && (strings.Count(hostPort, ":") == 1 || strings.HasSuffix(hostPort[:i], "]")) {
		host = hostPort[:i]
		if n, err := strconv.Atoi(hostPort[i+1:]); err == nil {
			port = n
		}
	}
	if strings.HasPrefix(host, "[") {
		host = strings.Trim(host, "[]")
	}
	if decoded, err := url.PathUnescape(host); err == nil {
		host = decoded
	}
	return Address{Canonical(host), port}
}

// Canonical gives every spelling of a host the same form.
func Canonical(host string) string {
	host = strings.Map(func(r rune) rune {
		switch r {
		case 0x3002: // ideographic full stop
			return '.'
		case 0xad, 0x200b, 0x2060, 0xfeff: // invisible, and ignored by resolvers
			return -1
		}
		return r
	}, norm.NFKC.String(host))
	host = strings.TrimRight(strings.ToLower(host), ".")
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.WithZone("").Unmap().String()
	}
	if ip, ok := parseLegacyIPv4(host); ok {
		return ip.String()
	}
	return host
}

// parseLegacyIPv4 reads what inet_aton does: 127.1, 0x7f000001, 0177.0.0.1.
func parseLegacyIPv4(host string) (netip.Addr, bool) {
	fields := strings.SplitN(host, ".", 4)
	var value uint64
	for i, field := range fields {
		bits := 8
		if i == len(fields)-1 {
			bits = 32 - 8*i
		}
		n, err := strconv.ParseUint(field, 0, bits)
		if err != nil {
			return netip.Addr{}, false
		}
		value = value<<bits | n
	}
	return netip.AddrFrom4([4]byte{byte(value >> 24), byte(value >> 16), byte(value >> 8), byte(value)}), true
}

// Recipients returns the mail addresses in text or, if it has none, the text
// itself as one name, such as a channel or a phone number.
func Recipients(text string) []string {
	var found []string
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`,;<>"`, r) }) {
		if at := strings.LastIndexByte(word, '@'); at > 0 {
			found = append(found, strings.ToLower(word[:at+1])+Canonical(word[at+1:]))
		}
	}
	if name := strings.TrimSpace(text); len(found) == 0 && name != "" {
		return []string{strings.ToLower(name)}
	}
	return found
}
