package redact

import (
	"bytes"

	"github.com/mcpgate/mcpgate/internal/secrets"
)

// maxUserinfo is how far before an @ its URL's start is looked for.
const maxUserinfo = 512

// findURLPasswords appends the passwords in URLs, and the tokens that stand in for a user.
func findURLPasswords(data []byte, found spans) spans {
	for from := 0; ; {
		i := bytes.IndexByte(data[from:], '@')
		if i < 0 {
			return found
		}
		at := from + i
		start, ok := userinfoStart(data, max(from, at-maxUserinfo), at)
		for end := at + 1; ok && end < len(data) && inUserinfo(data[end]) && data[end] != '/' && data[end] != ',' && data[end] != '\\'; end++ {
			if data[end] == '@' {
				at = end // drivers take a password with an @ in it
			}
		}
		if from = at + 1; ok {
			found = findInUserinfo(cursor{data, start}, cursor{data, at}, found)
		}
	}
}

func inUserinfo(c byte) bool { return c > ' ' && c != '"' && c != '\'' && c != '`' && c < 0x80 }

// userinfoStart returns where the "://" before at ends.
func userinfoStart(data []byte, limit, at int) (int, bool) {
	for at--; at >= limit && inUserinfo(data[at]); at-- {
		if data[at] != ':' {
			continue
		}
		if slash := (cursor{data, at + 1}); slash.is("/") && slash.next().is("/") {
			return slash.next().next().at, true
		}
	}
	return 0, false
}

func findInUserinfo(start, end cursor, found spans) spans {
	text := cursor{start.data[:end.at], start.at}
	colon := text.until(":/" + blanks + lineEnds)
	if colon.at-start.at >= secrets.MinUserToken && (colon.at == end.at || colon.is(":")) && generated(start, colon, false).end > 0 {
		return found.with(start.at, colon.at)
	}
	if !colon.is(":") || colon.until(blanks+lineEnds).at < end.at {
		return found
	}
	var buffers [2][judgedPrefix]byte
	user, password := start.decode(colon, buffers[0][:]), colon.next().decode(end, buffers[1][:])
	port, _, hasPath := bytes.Cut(password, []byte("/"))
	isPort := hasPath && classesIn(port)&^digit == 0
	if bytes.IndexByte(password, '%') >= 0 {
		password = unescapeAll(password)
	}
	switch {
	case isPort, bytes.Equal(user, password), bytes.ContainsAny(user, "[?#"):
	case secrets.Generated(password) && classesIn(password) != lower, !hasPath && secrets.Chosen(password) && !isLiteral(start):
		return found.with(colon.at+1, end.at)
	}
	return found
}

// unescapeAll decodes text in place.
func unescapeAll(text []byte) []byte {
	n := 0
	for at := 0; at < len(text); n++ {
		c, size := unescape(text[at:])
		text[n], at = c, at+size
	}
	return text[:n]
}

// isLiteral reports whether the URL is a string in source code or an example in
// prose, where a password that is not generated is made up. A value in settings or data is not.
func isLiteral(userinfo cursor) bool {
	open := userinfo.before("/").before("abcdefghijklmnopqrstuvwxyz0123456789+:")
	if _, size := open.peek(); !open.is(quotes+"`") || open.is(`"`) && size == 1 {
		return false
	}
	sign := open.before(blanks)
	if sign.is(":") && sign.back().is(quotes) {
		return false
	}
	return !sign.is(":=") || !userinfo.until(quotes+lineEnds+blanks).next().is(lineEnds+`"`) || sign.back().is(":")
}
