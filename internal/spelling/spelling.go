// Package spelling finds the name that a person probably meant.
package spelling

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest bounds the work that one wrong name can cause.
const longest = 256

// Hint asks whether wrong was meant to be the nearest of names, or gives
// otherwise if none is near. A name is also near by what follows its "__".
func Hint(wrong string, names []string, otherwise string) string {
	folded := fold(wrong)
	telling := fold(wrong[strings.LastIndex(wrong, "__")+1:]) // a shared prefix makes no two names alike
	nearest, least := "", max(2, len(telling)/4)+1
	for _, name := range names {
		right := fold(name)
		edits := distance(folded, right)
		if _, bare, prefixed := strings.Cut(name, "__"); prefixed {
			edits = min(edits, distance(folded, fold(bare)))
		}
		if len(folded) >= 3 && strings.HasPrefix(right, folded) {
			edits = min(edits, 2)
		}
		if edits < least && edits < len(right) {
			nearest, least = name, edits
		}
	}
	if nearest == "" {
		return otherwise
	}
	return fmt.Sprintf("did you mean %q?", nearest)
}

// OneOf is [Hint] for a few words, which it lists if none is near.
func OneOf[S ~string](wrong S, words []S) string {
	var names []string
	for _, word := range words {
		names = append(names, string(word))
	}
	return Hint(string(wrong), names, "use one of "+strings.Join(names, ", "))
}

// IsTypo reports whether word is right but for case, punctuation, the order of
// its letters or a typo: one in a short word, two in a long one.
func IsTypo(word, right string) bool {
	return distance(fold(word), fold(right)) <= 1+len(right)/10
}

// distance counts edits, of which two swapped letters are one.
func distance(a, b string) int {
	edits := levenshtein.ComputeDistance(a, b)
	if edits == 2 && slices.Equal(sortedBytes(a), sortedBytes(b)) {
		return 1
	}
	return edits
}

func sortedBytes(word string) []byte {
	return slices.Sorted(slices.Values([]byte(word)))
}

func fold(word string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(word[:min(len(word), longest)]))
}
