package pages

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/approval"
)

// pulseInterval is how often a watching page hears from us when no question comes or goes.
const pulseInterval = 4 * time.Second

// pulse is a line of the stream that keeps a page live.
type pulse struct {
	Waiting []headline `json:"waiting"`
	Drafts  int        `json:"drafts"`
	Changes int        `json:"changes"`
}

type headline struct {
	ID     string            `json:"id"`
	Kind   approval.Kind     `json:"kind"`
	Server string            `json:"server"`
	Tool   string            `json:"tool"`
	Level  annotations.Level `json:"level,omitzero"`
	// Gist is the start of the first argument, to tell calls of one tool apart.
	Gist string `json:"gist"`
}

// watch streams pulses until the page leaves, its session ends or the store fails. The page then connects again.
func (s *site) watch(w http.ResponseWriter, r *http.Request) {
	person, expires, err := s.identify(r)
	if err != nil {
		s.fail(w, err)
		return
	}
	ctx, cancel := context.WithDeadline(r.Context(), expires)
	defer cancel()
	if s.Watching != nil {
		defer s.Watching()()
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("X-Accel-Buffering", "no")
	lists := s.headlines(ctx, person)
	for waiting, open := <-lists; open; {
		p, err := s.pulseOf(ctx, person, waiting)
		if err != nil || json.NewEncoder(w).Encode(p) != nil || http.NewResponseController(w).Flush() != nil {
			return
		}
		select {
		case waiting, open = <-lists:
		case <-time.After(pulseInterval):
		}
	}
}

func (s *site) headlines(ctx context.Context, viewer approval.Person) <-chan []headline {
	lists := make(chan []headline)
	go func() {
		defer close(lists)
		for questions, err := range s.Approvals.Watch(ctx, viewer) {
			if err != nil {
				s.Log.Debug("the console cannot watch for questions", "error", err)
				return
			}
			list := make([]headline, len(questions))
			for i, q := range questions {
				list[i] = headline{q.ID, q.Kind, q.Server, q.Tool, q.Level, gistOf(q)}
			}
			select {
			case lists <- list:
			case <-ctx.Done():
				return
			}
		}
	}()
	return lists
}

func gistOf(q approval.Question) string {
	if q.Change != nil {
		return q.Change.Summary()
	}
	arguments := argumentsOf([]byte(q.Arguments), q.Argument)
	if len(arguments) == 0 {
		return ""
	}
	if value := arguments[0].Value; len(value) > maxShort {
		return strings.ToValidUTF8(value[:maxShort], "") + "…" // without half a character
	}
	return arguments[0].Value
}

func (s *site) pulseOf(ctx context.Context, viewer approval.Person, waiting []headline) (pulse, error) {
	drafts, err := s.Approvals.Drafts(ctx, viewer)
	if err != nil {
		return pulse{}, err
	}
	drafts = slices.DeleteFunc(drafts, func(d approval.Draft) bool { return d.State != approval.DraftWaiting })
	changes, err := s.changesFor(ctx, viewer)
	return pulse{waiting, len(drafts), len(changes)}, err
}

func (s *site) question(v visit, _ none) (card, error) {
	questions, err := s.Approvals.Questions(v.Context(), v.person)
	if err != nil {
		return card{}, err
	}
	for _, q := range questions {
		if q.ID == v.PathValue("id") {
			return cardOf(q, v.person), nil
		}
	}
	return card{}, approval.ErrNotFound
}

type answerBody struct {
	Choice  approval.Choice `json:"choice"`
	Confirm string          `json:"confirm"`
	// Minutes is how long a grant lasts; 0 for no limit.
	Minutes int16     `json:"minutes"`
	Proof   proofBody `json:"proof"`
	// Revision is that of the card.
	Revision int `json:"revision"`
}

// answerOf checks any second factor, which must have been given for this very choice on this very thing.
func (s *site) answerOf(v visit, in answerBody) (approval.Answer, error) {
	proof, err := s.prove(v, v.PathValue("id")+" "+string(in.Choice), in.Proof)
	return approval.Answer{
		Choice: in.Choice, Confirm: in.Confirm, For: time.Duration(in.Minutes) * time.Minute,
		By: v.person, Via: "console", Proof: proof, Revision: in.Revision,
	}, err
}

func (s *site) answer(v visit, in answerBody) (none, error) {
	a, err := s.answerOf(v, in)
	if err != nil {
		return none{}, err
	}
	// The answer may end the process that serves us, which must not undo it.
	return none{}, s.Approvals.Answer(context.WithoutCancel(v.Context()), v.PathValue("id"), a)
}
