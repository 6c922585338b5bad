package admit

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/background"
	"github.com/mcpgate/mcpgate/internal/webhook"
)

const (
	// pollEvery is how often a session's questions are checked for an answer given elsewhere.
	pollEvery = 250 * time.Millisecond
	// announceAfter is when a question is announced, whatever its client shows.
	announceAfter = 30 * time.Second
	// longestShown is how long a prompt alone keeps its question open. A client may have dropped it unanswered.
	longestShown = 12 * time.Hour
)

// attendance holds the questions that a session has asked, for as long as they are open.
type attendance struct {
	mu   sync.Mutex
	open map[string]*attended
}

type attended struct {
	question approval.Question
	// waits counts the calls that wait for it, and takenAway means that a client has it to show.
	waits     int
	takenAway bool
	announced bool
	renewed   time.Time
}

// attend looks after an open question until it or the session ends. It takes change under the lock.
func (s *Session) attend(q approval.Question, change func(*attended)) {
	all := &s.attendance
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.open == nil {
		all.open = map[string]*attended{}
		s.options.Tasks.Go(s.attendAll)
	}
	if all.open[q.ID] == nil {
		all.open[q.ID] = &attended{question: q}
	}
	change(all.open[q.ID])
}

func (s *Session) attendAll() {
	for background.Sleep(s.ctx, pollEvery) {
		ids, due, awaited, unnoticed := s.dueQuestions()
		if len(ids) == 0 {
			return
		}
		if len(due)+len(unnoticed) == 0 && !slices.ContainsFunc(ids, s.prompts.has) { // no prompt to withdraw, so the store can rest
			continue
		}
		var err error
		for i := 0; i < len(due) && err == nil; i++ {
			err = s.options.Approvals.Renew(s.ctx, due[i], slices.Contains(awaited, due[i]))
		}
		if err == nil {
			err = s.dropSettled(s.ctx, ids, unnoticed)
		}
		if err != nil && s.ctx.Err() == nil {
			s.options.Masker.Log.Debug("the open questions could not be looked after", "error", err)
		}
	}
}

// dueQuestions lists all that are attended, those that must be renewed, those of these that somebody
// still waits for or looks at, and those that must be announced. With none left, attendance ends.
func (s *Session) dueQuestions() (ids, due, awaited []string, unnoticed []approval.Question) {
	all, now := &s.attendance, time.Now().Round(0) // by the wall clock, which runs on while the machine sleeps
	all.mu.Lock()
	defer all.mu.Unlock()
	for id, a := range all.open {
		ids = append(ids, id)
		age := now.Sub(a.question.Created)
		if now.Sub(a.renewed) >= approval.RenewEvery {
			a.renewed, due = now, append(due, id)
			if shown := a.takenAway || s.prompts.has(id); a.waits > 0 || shown && age < longestShown && len(all.open) <= maxUnseen {
				awaited = append(awaited, id)
			}
		}
		if !a.announced && age >= announceAfter {
			unnoticed = append(unnoticed, a.question)
		}
	}
	if len(ids) == 0 {
		all.open = nil
	}
	return ids, due, awaited, unnoticed
}

// dropSettled withdraws the prompts of those of ids that have ended in any other way, and announces the unnoticed ones that have not.
func (s *Session) dropSettled(ctx context.Context, ids []string, unnoticed []approval.Question) error {
	open, err := s.options.Store.OpenQuestionIDs(ctx, time.Now())
	if err != nil {
		return err
	}
	all := &s.attendance
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, id := range ids {
		if !slices.Contains(open, id) && all.open[id].waits == 0 {
			delete(all.open, id)
			s.prompts.close(id)
		}
	}
	for _, q := range unnoticed {
		if slices.Contains(open, q.ID) {
			all.open[q.ID].announced = true
			s.announce(q, webhook.Announce)
			if s.options.Remind != nil {
				s.options.Remind(q)
			}
		}
	}
	return nil
}
