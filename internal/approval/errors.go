package approval

import (
	"errors"
	"fmt"

	"github.com/mcpgate/mcpgate/internal/store"
)

// Errors from asking.
var (
	ErrTooManyQuestions = fmt.Errorf("%d calls, or %d MiB of them, are already waiting for approval: answer some in `mcpgate console` or `mcpgate approvals watch`",
		maxOpen, store.MaxOpenBytes>>20)
	ErrTooManyDrafts = fmt.Errorf("%d drafts, or %d MiB of them, are already waiting: release or discard some with `mcpgate drafts`",
		maxDrafts, store.MaxOpenBytes>>20)
)

// Errors from answering. After any but the first three, the question is still open. They name no command, as a
// team's people read them too.
var (
	// ErrNotFound is also returned for what the person may not see.
	ErrNotFound = errors.New("there is nothing with that id")
	ErrSettled  = errors.New("too late: it has been answered or withdrawn, or has expired")
	ErrOutdated = errors.New("these tools have changed again since they were shown: review them anew")
	// ErrDraftChanged leaves the draft waiting, and up to date.
	ErrDraftChanged = errors.New("look at it again")

	ErrNotOffered   = errors.New("that choice is not offered for this question")
	ErrSessionEnded = errors.New("the session that made this call has ended, so a grant for it would allow nothing: choose another answer")
	ErrBadAway      = errors.New("give a time away of up to 90 days, such as 45m or 8h")
	ErrBadExpiry    = errors.New("only a grant or trust can expire, and only after a positive time")
	ErrNotConfirmed = errors.New("type the tool's name exactly to approve this")
	ErrStrongerAuth = errors.New("this needs a passkey or a one-time code: give one with your answer")
	ErrNotApprover  = errors.New("a rule leaves this approval to a group that you are not in")
	ErrSelfApproval = errors.New("a rule forbids approving your own call: ask another approver")
)

// ifMissing replaces the store's ErrNoSuchRow with meaning.
func ifMissing(err, meaning error) error {
	if errors.Is(err, store.ErrNoSuchRow) {
		return meaning
	}
	return err
}
