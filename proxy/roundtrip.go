package proxy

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

// noteLifetime is how long a modern client has to come back with an answer.
const noteLifetime = 15 * time.Minute

// errSuspended ends a round of a modern call, which goes on when its client
// comes back with an answer.
var errSuspended = errors.New("waiting for the client")

// sendAway means that a question must go out as the request's input_required result.
type sendAway struct{ question approval.Question }

func (*sendAway) Error() string { return "the question is for the client to take away" }

// carried is the answer that a modern client came back with.
type carried struct {
	approval.Answer
	question string
	took     time.Duration
}

// note is the requestState of our prompt. It is signed, for the principal and the
// exact call, with a key in the store, so that any replica can take the answer.
func (c *call) note(issued time.Time, question string) (string, error) {
	key, err := c.session.proxy.store.Key(c.request.Detach(), "request state")
	if err != nil {
		return "", err
	}
	plain := fmt.Sprintf("%d.%s", issued.UnixNano(), question)
	mac := hmac.New(sha256.New, key)
	mac.Write(fmt.Appendf(nil, "%q %q %q %s", plain, c.session.front.Principal.Name, c.name, wire.Digest(c.arguments)))
	return fmt.Sprintf("%s.%x", plain, mac.Sum(nil)), nil
}

// suspend sends the client away with the prompt. If it is not back within
// approval.wait the call goes on record as pending, as it would in the other era.
func (c *call) suspend(question approval.Question) error {
	s := c.session
	note, err := c.note(time.Now(), question.ID)
	if err != nil {
		return err
	}
	away, comeBack := context.WithTimeout(context.WithoutCancel(s.ctx), c.catalogue.settings.Approval.Wait)
	s.mu.Lock()
	s.dialogs[note] = &openPrompt{withdraw: comeBack}
	s.mu.Unlock()
	s.proxy.spawn(func() {
		select {
		case <-away.Done():
		case <-s.ctx.Done():
		}
		if !errors.Is(away.Err(), context.Canceled) {
			c.recordOutcome(string(gate.Pending))
		}
		s.closeDialog(note)
	})
	c.request.Suspend(note, prompt(question))
	return errSuspended
}

// takeCarried takes the answer that the request came with, if it has one. An
// answer that we did not ask for, or have had before, is a no.
func (c *call) takeCarried() error {
	r := c.request
	if r.RequestState == "" && r.Params.Get("inputResponses").Get(promptKey) == nil {
		return nil
	}
	stamp, rest, _ := strings.Cut(r.RequestState, ".")
	question, _, _ := strings.Cut(rest, ".")
	nanoseconds, _ := strconv.ParseInt(stamp, 10, 64) // a bad one fails the comparison
	issued := time.Unix(0, nanoseconds)
	note, err := c.note(issued, question)
	fresh := err == nil && hmac.Equal([]byte(r.RequestState), []byte(note))
	if fresh {
		fresh, err = c.session.proxy.store.Claim(r.Detach(), note, issued.Add(noteLifetime))
	}
	switch {
	case err != nil:
		return err
	case !fresh:
		return &refusal{
			status: gate.Declined, reason: "The answer that came with the call was not asked for, has been used, or is out of date.",
			next: "Make the call again without it, to ask again.",
		}
	}
	c.session.closeDialog(note)
	c.carried = &carried{answerIn(r.InputResponses), question, time.Since(issued)}
	return nil
}

// settleCarried gives the desk the answer that the request came with. If its
// question has been overtaken, a no still stands and a yes is asked for again.
func (d *dialog) settleCarried(ctx context.Context) error {
	switch {
	case d.carried == nil:
	case d.carried.question == d.ticket.ID():
		return d.settle(ctx, d.carried.Answer, d.carried.took)
	case d.carried.Choice == approval.No:
		if d.ticket.Opened() {
			d.ticket.Withdraw()
		}
		return declinedByClient(false)
	}
	return nil
}
