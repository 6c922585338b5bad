package redis

import (
	"strconv"
	"strings"
)

// split cuts text into commands and words, with the quotes of redis-cli. It is not plain if
// a quote stays open, or if a shell, through which some servers reach redis-cli, would act on it.
func split(text string) (commands [][]string, plain bool) {
	var (
		words  []string
		word   []byte
		quote  byte
		inWord bool
	)
	plain = !strings.Contains(text, "`") && !strings.Contains(text, "$(") && !strings.Contains(text, "${")
	text += "\n"
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'' && i+2 < len(text):
			c, i = unescape(text, i)
			word, inWord = append(word, c), true
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word = append(word, c)
		case c == '"' || c == '\'':
			quote, inWord = c, true
		case c <= ' ' && c != 0 || c == ';':
			if inWord {
				words, word, inWord = append(words, string(word)), word[:0], false
			}
			if (c == '\n' || c == '\r' || c == ';') && len(words) > 0 {
				commands, words = append(commands, words), nil
			}
		default:
			// A last > is the ID that XREADGROUP takes, and redirects to nothing.
			plain = plain && (strings.IndexByte("|&<>", c) < 0 || text[i:] == ">\n")
			word, inWord = append(word, c), true
		}
	}
	if quote != 0 {
		return append(commands, append(words, string(word))), false
	}
	return commands, plain
}

// unescape returns the byte that the backslash at i stands for, and where its spelling ends.
func unescape(text string, i int) (byte, int) {
	if text[i+1] == 'x' && i+4 < len(text) {
		if n, err := strconv.ParseUint(text[i+2:i+4], 16, 8); err == nil {
			return byte(n), i + 3
		}
	}
	return text[i+1], i + 1
}
