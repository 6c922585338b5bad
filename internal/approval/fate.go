package approval

import (
	"context"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/internal/background"
	"github.com/mcpgate/mcpgate/internal/store"
)

const (
	// maxAnswered bounds the list of answered questions.
	maxAnswered = 100
	// fateWait is how long a person who has answered waits to hear whether the call took the yes.
	fateWait = 3 * time.Second
)

// Fate is what came of an answer.
type Fate string

// Only with FateRan has anything gone ahead.
const (
	FateRan     Fate = "ran"
	FateRefused Fate = "refused"
	// FateCollecting means that a call waits, and is about to take the yes.
	FateCollecting Fate = "collecting"
	// FateUncollected means that no call waits. The same call, made again, takes the yes.
	FateUncollected Fate = "uncollected"
	// FateVoid means that the call did not run on the yes, and will not.
	FateVoid Fate = "void"
)

// Answered is a question with its answer, and what came of that.
type Answered struct {
	Question
	Answer Outcome
	Fate   Fate
	// VoidReason completes "It did not run: ".
	VoidReason string
}

// Result says in a sentence or two what came of the answer.
func (a Answered) Result() string {
	kept := map[Choice]string{Session: " The grant is kept for the session.", Always: " The grant is kept.", Trust: " The server is trusted."}[a.Answer.Choice]
	switch {
	case a.Answer.Lapse == Mistyped, a.Answer.Lapse == Unproven:
		return "Not run: the yes lacked the right name or code. The same call will ask again."
	case a.Answer.Lapse != "":
		return "Not run: the prompt was closed without a yes. The same call will ask again."
	case a.Fate == FateRefused && a.Answer.Note != "":
		return "Refused. The agent is given your reason."
	case a.Fate == FateRefused:
		return "Refused."
	case a.Kind == KindChangedTools:
		return "Accepted."
	case a.Fate == FateRan:
		return "Approved, and it goes ahead." + kept
	case a.Fate == FateCollecting:
		return "Approved; the call has not taken the answer yet." + kept
	case a.Fate == FateUncollected:
		return "Nothing ran, as the call was no longer waiting. Your yes counts if the agent makes the call again within 15 minutes, and nothing has changed." + kept
	}
	return "Not run: " + a.VoidReason + "." + kept
}

// Answered lists the questions that viewer may see and that were answered in the last minutes, the latest first.
func (s *Service) Answered(ctx context.Context, viewer Person) ([]Answered, error) {
	rows, err := s.store.AnsweredQuestions(ctx, s.now(), maxAnswered)
	list, err := decodeAll(rows, err, s.answeredFrom)
	list = slices.DeleteFunc(list, func(a Answered) bool { return !viewer.sees(a.Question) })
	slices.SortStableFunc(list, func(a, b Answered) int { return b.Answer.At.Compare(a.Answer.At) })
	return list, err
}

// AwaitFate is for whoever has just answered a question. It gives a waiting call a moment to take the answer.
func (s *Service) AwaitFate(ctx context.Context, id string) (Answered, error) {
	for deadline := time.Now().Add(fateWait); ; {
		row, err := s.store.Question(ctx, id)
		if err != nil {
			return Answered{}, ifMissing(err, ErrNotFound)
		}
		a, err := s.answeredFrom(row)
		if err != nil || a.Fate != FateCollecting || time.Now().After(deadline) || !background.Sleep(ctx, pollInterval/4) {
			return a, err
		}
	}
}

// Conclude records what came of the yes that a call has collected: it runs, unless there is a reason why not.
func (s *Service) Conclude(id, whyNot string) {
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	if err := s.store.ConcludeQuestion(ctx, id, whyNot); err != nil {
		s.log.Debug("what came of a yes is only in the audit record", "question", id, "error", err)
	}
}

func (s *Service) answeredFrom(row store.Question) (a Answered, err error) {
	if a.Question, err = s.questionFrom(row); err != nil {
		return a, err
	}
	a.Answer, err = answered("", row)
	switch {
	case a.Answer.Choice == No:
		a.Fate = FateRefused
	case row.State == store.QuestionRan, a.Kind == KindChangedTools, row.State == store.QuestionUsed && a.Kind != KindCall:
		a.Fate = FateRan
	case row.State == store.QuestionVoid:
		a.Fate, a.VoidReason = FateVoid, row.VoidReason
	case row.State == store.QuestionWithdrawn:
		a.Fate, a.VoidReason = FateVoid, "the call was cancelled"
	case row.State == store.QuestionUsed, a.Waiting:
		a.Fate = FateCollecting
	default:
		a.Fate = FateUncollected
	}
	return a, err
}
