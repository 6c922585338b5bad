package query

import (
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// Write says where a field is written.
type Write uint8

// The places, each of which is also one of those before it.
const (
	Argument Write = iota // a tool's own argument, which may only say how to connect
	Record                // a field of a record, or an option below an argument
	Revision              // a field of a record that a service already has, and acts on
)

// criticalFields lists what makes an ordinary write critical. Without values, any counts that is not off or empty.
var criticalFields = [...]struct {
	from           Write
	class          annotations.Class
	reason         string
	fields, values *lexicon.Set
}{
	{Argument, annotations.IdentityAccess, elevation, lexicon.NewSet(`admin isadmin superuser issuperuser isstaff siteadmin`), lexicon.LaxTrue},
	{Argument, annotations.IdentityAccess, elevation, lexicon.NewSet(`role roles permission permissions accesslevel`),
		lexicon.NewSet(`admin administrator superadmin superuser owner root`)},
	{Record, annotations.IdentityAccess, "It sets a password.", lexicon.NewSet(`password newpassword passwordhash hashedpassword`), nil},
	{Record, annotations.Destructive, "It is told to delete.", lexicon.NewSet(`delete deletemany destroy permanentlydelete harddelete removeindex`), nil},
	{Record, annotations.Destructive, "It makes the database delete old documents.", lexicon.NewSet(`expireafterseconds`), nil},
	{Revision, annotations.Destructive, "It is forced, so it may overwrite what others have done.", lexicon.NewSet(`force`), lexicon.LaxTrue},
	{Revision, annotations.IdentityAccess, "It makes something public.", lexicon.NewSet(`visibility`), lexicon.NewSet(`public`)},
	{Revision, annotations.Financial, "It changes a price.", lexicon.NewSet(`price unitprice regularprice saleprice unitamount`), nil},
	{Revision, annotations.Financial, "It marks a payment as made or refunded.", lexicon.NewSet(`status financialstatus`), lexicon.NewSet(`paid billed refunded`)},
}

const elevation = "It makes someone an administrator."

var offValues = lexicon.NewSet(`false null [] {}`)

// Store records that a field is given a value, which is JSON or bare text.
func (r *Report) Store(at Write, field, value string) {
	const longest = 32
	field = lexicon.Normalize(field[strings.LastIndexByte(field, '.')+1:])
	value = strings.ToLower(strings.Trim(value[:min(len(value), longest)], `"`))
	for _, row := range &criticalFields {
		if at >= row.from && row.fields.Has(field) && value != "" && !offValues.Has(value) && (row.values == nil || row.values.Has(strings.ReplaceAll(value, "_", ""))) {
			r.Add(row.class, row.reason, "")
		}
	}
}
