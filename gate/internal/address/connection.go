package address

import (
	"net/netip"
	"slices"
	"strings"
)

// hostKeys name a host in a connection string.
var hostKeys = []string{"host", "hostaddr", "hostname", "server", "source", "addr", "address", "partner", "endpoint"}

// InConnectionString returns the hosts of a URL that may list several, or of
// key=value pairs as libpq, ODBC and JDBC take them.
func InConnectionString(text string) []Address {
	var found []Address
	if _, rest, ok := strings.Cut(text, "://"); ok {
		found = Parse("//" + strings.SplitN(rest, ";", 2)[0])
	} else if _, rest, ok := strings.Cut(text, "@tcp("); ok {
		found = Parse("//" + strings.SplitN(rest, ")", 2)[0])
	}
	fields := strings.FieldsFunc(strings.ReplaceAll(text, "=", " = "), func(r rune) bool { return r <= ' ' || strings.ContainsRune(`;&?'"()`, r) })
	for i := 1; i+1 < len(fields); i++ {
		if fields[i] == "=" && slices.Contains(hostKeys, strings.ToLower(fields[i-1])) {
			found = append(found, Parse("//"+strings.TrimPrefix(fields[i+1], "tcp:"))...)
		}
	}
	return found
}

// LooksLikeHost reports whether a word may be a host with a domain, or an
// address, with any user and port. So may the name of a file.
func LooksLikeHost(word string) bool {
	const longest = 320
	if len(word) > longest || !strings.ContainsAny(word, ".:") || strings.ContainsAny(word, `/\(){}<>=*#$"'`) {
		return false
	}
	host := split(word[strings.LastIndexByte(word, '@')+1:], 0).Host
	if _, err := netip.ParseAddr(host); err == nil {
		return strings.Count(word, ".") == 3 || strings.Count(word, ":") > 1 // 1.5 is a number
	}
	dot := strings.LastIndexByte(host, '.')
	return dot > 0 && len(host)-dot > 2 && !strings.ContainsAny(host[dot:], "0123456789:")
}
