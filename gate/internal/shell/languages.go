package shell

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// sedOnlyPrints says whether a sed script has no command that writes, reads or runs anything.
func sedOnlyPrints(script string) bool { return sedIsHarmless(script, "") }

// sedOnlyEdits also accepts the commands that add text.
func sedOnlyEdits(script string) bool {
	return !strings.Contains(script, "\\\\\n") && sedIsHarmless(script, "aic") // after a\, seds differ on which backslash escapes which
}

func sedIsHarmless(script, takingText string) bool {
	var ok bool
	for rest := script; ; {
		if rest = strings.TrimLeft(rest, " \t\n;{}!0123456789,$~+"); rest == "" {
			return true
		}
		switch rest[0] {
		case '/':
			rest, ok = skipDelimited(rest[1:], '/', true)
			rest = strings.TrimPrefix(rest, "I")
		case 's', 'y':
			if len(rest) < 2 || strings.IndexByte("/|#,:@!_%", rest[1]) < 0 {
				return false
			}
			delimiter := rest[1]
			if rest, ok = skipDelimited(rest[2:], delimiter, true); ok {
				rest, ok = skipDelimited(rest, delimiter, false)
			}
			rest = strings.TrimLeft(rest, "gpiI0123456789")
		default:
			if strings.IndexByte(takingText, rest[0]) >= 0 {
				rest = skipText(rest)
				continue
			}
			rest, ok = rest[1:], strings.IndexByte("pPdDqQnNgGhHxl=", rest[0]) >= 0
		}
		if !ok {
			return false
		}
	}
}

// skipText passes a line and those that it is continued on.
func skipText(s string) string {
	for {
		line, rest, _ := strings.Cut(s, "\n")
		if s = rest; !strings.HasSuffix(line, `\`) {
			return s
		}
	}
}

// skipDelimited passes the next delimiter. Versions of sed disagree on one inside brackets.
func skipDelimited(s string, delimiter byte, pattern bool) (rest string, ok bool) {
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == delimiter:
			return s[i+1:], true
		case s[i] == '\n':
			return "", false
		case s[i] == '\\':
			i++
		case s[i] == '[' && pattern:
			n := bracketLength(s[i:])
			if n == 0 || strings.IndexByte(s[i:i+n], delimiter) >= 0 || strings.Contains(s[i:i+n], `\]`) {
				return "", false
			}
			i += n - 1
		}
	}
	return "", false
}

// bracketLength returns the length of the bracket expression that s starts with, or 0.
func bracketLength(s string) int {
	i := len(s) - len(strings.TrimPrefix(strings.TrimPrefix(s[1:], "^"), "]"))
	for ; i < len(s); i++ {
		if s[i] == ']' {
			return i + 1
		}
		if s[i] == '[' && i+1 < len(s) && strings.IndexByte(":.=", s[i+1]) >= 0 {
			n := strings.Index(s[i+2:], s[i+1:i+2]+"]")
			if n < 0 {
				return 0
			}
			i += n + 3
		}
	}
	return 0
}

// awkOnlyPrints says whether an awk program surely has no way to write, run or open anything.
func awkOnlyPrints(script string) bool {
	return !awkRisks.Match(script, strings.Contains) && !strings.Contains(script, "\\\n") && !awkRedirects(strings.ReplaceAll(script, "||", "&&"))
}

// awkRedirects says whether a print statement may write to a file or a command.
func awkRedirects(s string) bool {
	printing, depth := false, 0
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '"':
			for i++; i < len(s) && s[i] != '"'; i++ {
				if s[i] == '\\' {
					i++
				}
			}
		case c == '/', c == '#': // a pattern or comment may hold a quote, so strings are no longer known
			rest := s[i:]
			if !printing {
				_, rest, _ = strings.Cut(rest, "print")
			}
			return strings.ContainsAny(rest, ">|")
		case c == '|', c == '>' && printing && depth <= 0:
			return true
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ';', c == '}':
			printing = false
		case strings.HasPrefix(s[i:], "print"):
			printing, depth = true, 0
		}
	}
	return false
}

// jqOnlyPrints says whether a jq or yq filter opens no file of its own.
func jqOnlyPrints(filter string) bool {
	return !usesWord(filter, jqLoaders)
}

// usesWord says whether a filter has one of the words, other than as a field such as .env.
func usesWord(filter, words string) bool {
	separates := func(r rune) bool {
		return r > unicode.MaxASCII || r != '_' && r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}
	for path := range strings.FieldsFuncSeq(filter, separates) {
		if first, _, _ := strings.Cut(path, "."); has(words, first) {
			return true
		}
	}
	return false
}

// showsNoEnvironment says whether a template for docker inspect names only fields that hold no secret.
func showsNoEnvironment(template string) bool {
	_, actions, found := strings.Cut(template, "{{")
	for action := range strings.SplitSeq(actions, "{{") {
		action, _, _ = strings.Cut(action, "}}")
		for w := range strings.FieldsSeq(action) {
			if !has("json range end println -", w) && (!matchesAny(inspectedFields, w) || strings.ContainsAny(w, "$()|\"`'")) {
				return false
			}
		}
	}
	return found
}

// plainQuery is a JMESPath that goes to a function's settings and picks some by name.
var plainQuery = sync.OnceValue(func() *regexp.Regexp {
	field := `\s*(` + strings.Join(strings.Fields(lambdaFields), "|") + `)\s*`
	return regexp.MustCompile(`^((Functions|Versions)\[\*?\]\.|Configuration\.)?(` + field + `|\[` + field + `(,` + field + `)*\]|\{\s*\w+:` + field + `(,\s*\w+:` + field + `)*\})$`)
})

// picksPlainFields says whether a --query shows none of a function's variables.
func picksPlainFields(query string) bool { return plainQuery().MatchString(query) }

func isDryRun(mode string) bool { return mode == "client" || mode == "server" }

// namesPlainProperties says whether systemctl show is asked for properties, and none that holds variables or arguments.
func namesPlainProperties(list string) bool {
	return strings.ContainsFunc(list, unicode.IsLetter) && !matchesAny("*environment* *credential* *execstart* *execstop* *execreload* *execcondition* *input*", strings.ToLower(list))
}
