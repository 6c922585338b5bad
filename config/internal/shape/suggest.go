package shape

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const longestName = 64

// Suggest names the right word that is nearest to a wrong one, or lists them
// all if none is near.
func Suggest(wrong string, right []string) string {
	folded := fold(wrong)
	nearest, least := "", max(2, len(folded)/3)+1
	for _, word := range right {
		distance := typoDistance(wrong, word)
		if len(folded) >= 3 && strings.HasPrefix(fold(word), folded) {
			distance = min(distance, 2)
		}
		if distance < least && distance < len(word) {
			nearest, least = word, distance
		}
	}
	if nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "use one of " + strings.Join(right, ", ")
}

// IsTypo reports whether word is right but for case, punctuation, the order of
// its letters or a slip: one in a short word, two in a long one.
func IsTypo(word, right string) bool {
	return typoDistance(word, right) <= 1+len(right)/10
}

func typoDistance(a, b string) int {
	if len(a) > longestName {
		return longestName
	}
	a, b = fold(a), fold(b)
	distance := levenshtein.ComputeDistance(a, b)
	if distance == 2 && slices.Equal(sortedBytes(a), sortedBytes(b)) {
		return 1
	}
	return distance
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
	}, strings.ToLower(word))
}

// quoteName leaves out what follows = or :, since "token:abc" in a YAML flow
// map is all key.
func quoteName(name string) string {
	if end := strings.IndexAny(name, "=:"); end >= 0 {
		name = name[:end+1] + "…"
	}
	return fmt.Sprintf("%.*q", longestName, name)
}
