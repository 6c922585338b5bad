package query

import (
	"strings"

	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// Elevation is the reason for which a write that [Elevates] is critical.
const Elevation = "It makes someone an administrator."

var (
	adminFlags = lexicon.NewSet(`admin isadmin superuser issuperuser isstaff siteadmin`)
	roleFields = lexicon.NewSet(`role roles`)
	adminRoles = lexicon.NewSet(`admin administrator superadmin superuser owner root`)
)

// Elevates reports whether to store that value in that field makes someone an administrator.
func Elevates(field, value string) bool {
	const longest = 16
	if len(value) > longest {
		return false
	}
	value = strings.ToLower(strings.Trim(value, `"`))
	return lexicon.LaxTrue.Has(value) && adminFlags.Has(lexicon.Normalize(field)) ||
		adminRoles.Has(strings.ReplaceAll(value, "_", "")) && roleFields.Has(lexicon.Normalize(field))
}
