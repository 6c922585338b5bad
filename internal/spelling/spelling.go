// Package spelling finds the name that a person probably meant.
package spelling

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest bounds the work that one wrong name can cause.
const longest = 256

// Hint asks whether wrong was meant to be the nearest of names, or gives
// otherwise if none is near. A name is also near by what follows its "__".
func Hint(wrong string, names []string, otherwise string) string {
	wrong = strings.ToLower(wrong[:min(len(wrong), longest)])
	telling := wrong[strings.LastIndex(wrong, "__")+1:] // a shared prefix makes no two names alike
	nearest, least := "", max(2, len(telling)/4)+1
	for _, name := range names {
		folded := strings.ToLower(name[:min(len(name), longest)])
		distance := levenshtein.ComputeDistance(wrong, folded)
		if _, bare, prefixed := strings.Cut(folded, "__"); prefixed {
			distance = min(distance, levenshtein.ComputeDistance(wrong, bare))
		}
		if strings.HasPrefix(folded, wrong) && len(wrong) >= 3 {
			distance = min(distance, 2)
		}
		if distance < least && distance < len(name) {
			nearest, least = name, distance
		}
	}
	if nearest == "" {
		return otherwise
	}
	return fmt.Sprintf("did you mean %q?", nearest)
}
