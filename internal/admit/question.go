package admit

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/preview"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// maxClientName bounds the name that a client gives itself. A longer one counts as none.
const maxClientName = 200

// Client is the program that makes a request. The zero value has no name and can ask nobody.
type Client struct {
	Name string
	// Prompt, if set, has the client put a question to a person. An error that is
	// [ErrClientLeft] withdraws the question, and any other leaves it to the console.
	Prompt func(context.Context, approval.Question) (approval.Answer, error)
	// Resumes means that the client would rather take the question away and make the
	// call again with Answer: see [Suspension].
	Resumes bool
	Answer  *approval.Answer
	// Confirms means that the client can be told to ask a person itself, after the call is admitted.
	Confirms bool
	// Caveat is a sentence for the question, on what else a yes permits in this client.
	Caveat string
	// Progress, if set, tells the client that its request is still waiting.
	Progress func(message string)
	// Unanswerable, if set, ends a call in place of a question, since a yes would be of no use.
	Unanswerable error
}

// ErrClientLeft means that the only client has hung up on an open prompt.
var ErrClientLeft = fmt.Errorf("the client has left: %w", context.Canceled)

func (c Client) name() string {
	if len(c.Name) > maxClientName {
		return ""
	}
	return c.Name
}

// newQuestion is [approval.NewQuestion] with the client named.
func (s *Session) newQuestion(client Client, subject approval.Subject, v gate.Verdict, exact, shown []byte) approval.Question {
	q := approval.NewQuestion(subject, v, exact, shown)
	q.Client, q.ClientFolder = s.options.Masker.Text(client.name()), s.folder()
	q.Config, q.SessionOutlives = s.options.Config().Path, s.about.Parks || s.shared != nil
	return q
}

func (c *Call) subject(t *catalog.Tool) approval.Subject {
	subject := c.session.subject(t.Source, t.Name)
	subject.Definition = wire.Digest(t.Definition.Raw)
	return subject
}

// questionNow is what a person would be shown of the call at this moment, even if it would run unasked.
func (c *Call) questionNow() approval.Question {
	facts := c.facts()
	facts.Describe = true
	return c.question(c.Tool, c.judge(facts))
}

func (c *Call) question(t *catalog.Tool, v gate.Verdict) approval.Question {
	s, masker := c.session, c.session.options.Masker
	v.Reason = strings.TrimSpace(masker.Text(v.Reason) + " " + c.caller.Client().Caveat)
	if t.Definition.Unaccepted {
		v.Reason += " The tool is new since its server was pinned; " + t.Catalog.Config.Advise("`mcpgate review` accepts it.", "whoever runs mcpgate can accept it.")
		v.OffersTrust = v.OffersTrust && !t.Source.Trusted
	}
	q := s.newQuestion(c.caller.Client(), c.subject(t), v, c.Arguments, masker.JSON(c.Arguments))
	q.Basis, q.Page = masker.Text(t.Basis()), c.page()
	q.Roots, q.Undo, q.Undoable = t.Source.Roots, c.undo.sentence, c.undo.undoable
	if v.Diff || t.Source.Facts.Local {
		q.Preview = preview.Build(preview.Call{
			Tool: t.Definition.Name, Schema: wire.JSON(t.Definition.InputSchema), Arguments: c.Arguments,
			Writes: v.Writes, WantsDiff: v.Diff, Readable: readable(t.Source), Mask: masker.Content,
		})
	}
	if v.OffersTrust {
		q.TrustTools = t.Catalog.AllowedIfTrusted(t.Source, s.about.Principal)
	}
	return q
}

// readable lists the folders that a local server is known to be able to read.
func readable(src *catalog.Source) []string {
	if len(src.Facts.Dirs) == 0 {
		return nil
	}
	if box := src.Sandbox; box != nil {
		return slices.Concat(box.Read, box.Write)
	}
	if named := src.GateFacts().Dirs[1:]; len(named) > 0 {
		return slices.Concat(named, src.Facts.Scope)
	}
	return []string{filepath.VolumeName(src.Facts.Dirs[0]) + string(filepath.Separator)} // it runs as we do
}
