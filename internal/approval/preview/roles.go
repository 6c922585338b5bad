package preview

import (
	"slices"

	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// A role is what an argument of a file write is for, given as the names that it has. It is nil if it is not known.
type role = *lexicon.Set

var (
	textRoles = []role{lexicon.FileNames, lexicon.ContentNames, lexicon.OldTextNames, lexicon.NewTextNames, lexicon.EditListNames}
	// An option counts only if the schema lists it.
	optionRoles = []role{
		lexicon.ReplaceAllNames, lexicon.CountNames, lexicon.AppendNames, lexicon.ModeNames, lexicon.EncodingNames, lexicon.PlacementNames, lexicon.NeutralNames,
	}
)

func roleOf(key string) (r role, isOption bool) {
	name := lexicon.Normalize(key)
	for i, r := range slices.Concat(textRoles, optionRoles) {
		if r.Has(name) {
			return r, i >= len(textRoles)
		}
	}
	return nil, true
}

// Values of a mode argument, exactly as servers spell them.
var (
	overwriteModes = []string{"create", "write", "rewrite", "overwrite"}
	appendModes    = []string{"append"}
	replaceModes   = []string{"", "replace", "str_replace", "edit", "literal"}
)

// plainEncodings are those in which the content is the file's text.
var plainEncodings = []string{"", "utf8", "text"}

// convertedExtensions are of files that some servers build from the content, or decode it for.
var convertedExtensions = []string{".xlsx", ".xlsm", ".xls", ".docx", ".pdf", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp"}

// dollarPatterns are what JavaScript's String.replace expands in a replacement.
var dollarPatterns = lexicon.NewSet("$$ $& $` $'")
