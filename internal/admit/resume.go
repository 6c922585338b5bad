package admit

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// tokenLifetime is how long a token is known to have been used. An older yes is asked for again.
const tokenLifetime = 24 * time.Hour

// errSuspend means that the question is for the client to take away.
var errSuspend = errors.New("suspend the call")

// Suspension ends a call whose client takes the question away, and then makes the
// call again with the answer and the token, in any process.
type Suspension struct {
	Token    string
	Question approval.Question
}

func (*Suspension) Error() string { return "the call waits for its client to bring an answer" }

// resumedAnswer is the answer that a client came back with.
type resumedAnswer struct {
	approval.Answer
	question string
	took     time.Duration
}

// token is signed, for the principal and the exact call, with a key in the store,
// so that any replica can take the answer.
func (c *Call) token(issued time.Time, question string) (string, error) {
	key, err := c.session.options.Store.Key(c.caller.Detach(), "request state")
	if err != nil {
		return "", err
	}
	plain := fmt.Sprintf("%d.%s", issued.UnixNano(), question)
	mac := hmac.New(sha256.New, key)
	mac.Write(fmt.Appendf(nil, "%q %q %q %s", plain, c.session.about.Principal.Name, c.Name, wire.Digest(c.Arguments)))
	return fmt.Sprintf("%s.%x", plain, mac.Sum(nil)), nil
}

// suspend returns a [*Suspension]. If the client is not back within approval.wait,
// the call goes on record as pending, like one that waited.
func (c *Call) suspend(question approval.Question) error {
	s := c.session
	token, err := c.token(time.Now(), question.ID)
	if err != nil {
		return err
	}
	away, cameBack := context.WithTimeout(context.Background(), c.Tool.Catalog.Config.Approval.Wait)
	s.prompts.join(token, &prompt{withdraw: cameBack})
	s.options.Tasks.Go(func() {
		select {
		case <-away.Done():
		case <-s.ctx.Done():
		}
		if !errors.Is(away.Err(), context.Canceled) {
			c.end(string(gate.Pending))
		}
		s.prompts.close(token)
	})
	return &Suspension{token, question}
}

// resume takes the answer that the call came with, if it has one. An answer that
// was not asked for, or has been used, is a no.
func (c *Call) resume() error {
	answer := c.caller.Client().Answer
	if c.Token == "" && answer == nil {
		return nil
	}
	stamp, rest, _ := strings.Cut(c.Token, ".")
	question, _, _ := strings.Cut(rest, ".")
	nanoseconds, _ := strconv.ParseInt(stamp, 10, 64) // a bad one fails the comparison
	issued := time.Unix(0, nanoseconds)
	token, err := c.token(issued, question)
	fresh, took := err == nil && answer != nil && hmac.Equal([]byte(c.Token), []byte(token)), time.Now().Round(0).Sub(issued)
	if fresh && took >= tokenLifetime {
		question = "" // so it answers none that is open
	} else if fresh {
		fresh, err = c.session.options.Store.Claim(c.caller.Detach(), token, issued.Add(tokenLifetime))
	}
	switch {
	case err != nil:
		return err
	case !fresh:
		return &Refusal{Status: gate.Declined, Reason: "This call repeats an earlier one, whose prompt has been answered or was never sent.", Next: "Make the call afresh, to ask again."}
	}
	c.session.prompts.close(token)
	c.resumed = &resumedAnswer{c.session.asGiven(*answer, took), question, took}
	return nil
}

// takeResumedNo refuses a call that came with a person's no, however it would be decided now.
func (c *Call) takeResumedNo() error {
	given := c.resumed
	if given == nil || given.Choice != approval.No || given.Lapse != "" || c.Verdict.Status == gate.Quarantined { // that no is to changed tools
		return nil
	}
	no, err := c.session.options.Approvals.Decline(c.caller.Detach(), given.question, c.subject(c.Tool), wire.Digest(c.Arguments), given.Answer)
	if err != nil {
		return err
	}
	c.approver = approverOf(no)
	return c.session.declined(no, false)
}

// settleResumed records the answer that the call came with. If its question has been
// overtaken, a no still stands, as the outcome, and a yes is asked for again.
func (d *dialog) settleResumed(ctx context.Context) (approval.Outcome, error) {
	switch {
	case d.resumed == nil:
	case d.resumed.question == d.ticket.ID():
		return approval.Outcome{}, d.settle(ctx, d.resumed.Answer, d.resumed.took)
	case d.resumed.Choice == approval.No:
		if d.ticket.Opened() {
			d.ticket.Withdraw()
		}
		no := d.resumed.Outcome(time.Now())
		no.Status = approval.Declined
		return no, nil
	}
	return approval.Outcome{}, nil
}
