package launch

import (
	"fmt"
	"strings"
)

// isBatchFile reports whether Windows would hand the file to cmd.exe. It
// ignores trailing dots and spaces, as Windows does.
func isBatchFile(path string) bool {
	path = strings.ToLower(strings.TrimRight(path, ". "))
	return strings.HasSuffix(path, ".cmd") || strings.HasSuffix(path, ".bat")
}

// batchCommandLine returns the command line with which cmd.exe runs the batch
// file args[0] and takes the other arguments as plain text. The quoting of
// os/exec is for programs, and would let an & start a second command.
func batchCommandLine(args []string) (string, error) {
	words := make([]string, len(args))
	for i, arg := range args {
		if strings.ContainsAny(arg, "\r\n\x00") {
			return "", fmt.Errorf("argument %d has a line break or NUL, which a batch file cannot take; pass it in env instead", i)
		}
		words[i] = quoteForBatch(arg)
	}
	// /d: no AutoRun. /e:ON: substrings work. /v:OFF: ! is text. /s: drop only the outer quotes.
	return `cmd.exe /d /e:ON /v:OFF /s /c "` + strings.Join(words, " ") + `"`, nil
}

func quoteForBatch(arg string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:@+"
	if arg != "" && strings.Trim(arg, plain) == "" {
		return arg
	}
	var quoted strings.Builder
	quoted.WriteByte('"')
	backslashes := 0 // those before a quote must be doubled for the program behind the script
	for _, c := range []byte(arg) {
		switch c {
		case '"':
			quoted.WriteString(strings.Repeat(`\`, backslashes) + `""`)
		case '%':
			// An empty substring of %cd% after each % keeps %NAME% from expanding.
			quoted.WriteString("%%cd:~,%")
		default:
			quoted.WriteByte(c)
		}
		if backslashes++; c != '\\' {
			backslashes = 0
		}
	}
	return quoted.String() + strings.Repeat(`\`, backslashes) + `"`
}
