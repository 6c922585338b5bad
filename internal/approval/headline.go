package approval

import (
	"cmp"
	"fmt"

	"github.com/mcpgate/mcpgate/internal/account"
)

// Headline says what is asked, such as "edit src/pricing.py", in at most so many columns.
func (q Question) Headline(columns int) string {
	switch q.Kind {
	case KindChangedTools:
		return account.KeepStart(fmt.Sprintf("accept the tools of %s (%s)", q.Server, q.Change.Summary()), columns)
	case KindCall:
		return account.Call{Tool: q.Tool, Class: q.Class, Arguments: []byte(q.Arguments), Folder: cmp.Or(q.Place.Folder, q.ClientFolder)}.Plain().Fit(columns)
	}
	return account.KeepStart(q.Title(), columns)
}
