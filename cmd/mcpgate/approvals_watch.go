package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/factor"
	"github.com/mcpgate/mcpgate/internal/store"
)

func approvalsWatchCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "watch",
		Short: "Answer waiting calls in this terminal as they come",
		Args:  cobra.NoArgs,
		RunE: a.withStore(func(cmd *cobra.Command, _ []string, s *store.Store) error {
			t, err := openTerminal("approving calls")
			if err != nil {
				return err
			}
			w := &approvalWatcher{terminal: t, approvals: approval.New(s, a.log), factors: factor.New(s), postponed: map[string]bool{}}
			if err := w.run(cmd.Context()); cmd.Context().Err() == nil && !errors.Is(err, errInputEnded) {
				return err
			}
			return nil
		}),
	}
}

// approvalWatcher asks the person the open questions one at a time, oldest first.
type approvalWatcher struct {
	*terminal
	approvals *approval.Service
	factors   *factor.Service
	postponed map[string]bool
}

func (w *approvalWatcher) run(ctx context.Context) error {
	for {
		q, err := w.next(ctx)
		if err != nil {
			return err
		}
		switch err := w.handle(ctx, q); {
		case errors.Is(err, errPostponed):
			w.postponed[q.ID] = true
		case errors.Is(err, approval.ErrSettled), errors.Is(err, approval.ErrNotFound):
			// Waiting for Enter keeps a half-typed answer from going to the next question.
			if _, err := w.ask(ctx, "That one was answered elsewhere, withdrawn or has expired. Press Enter to go on."); err != nil {
				return err
			}
		case errors.Is(err, approval.ErrSessionEnded):
			w.printf("Not approved: %v.", err)
		case errors.Is(err, approval.ErrOutdated):
			w.printf("Not accepted: %v.", err)
			w.postponed[q.ID] = true
		case err != nil:
			return err
		}
	}
}

func (w *approvalWatcher) next(ctx context.Context) (approval.Question, error) {
	announced := false
	for open, err := range w.approvals.Watch(ctx, approval.Owner()) {
		if err != nil {
			return approval.Question{}, err
		}
		if i := slices.IndexFunc(open, func(q approval.Question) bool { return !w.postponed[q.ID] }); i >= 0 {
			return open[i], nil
		}
		if !announced {
			w.printf(`Waiting for calls. After "no" you can give the agent a reason. Ctrl-C ends.`)
			announced = true
		}
	}
	return approval.Question{}, ctx.Err()
}

func (w *approvalWatcher) handle(ctx context.Context, q approval.Question) error {
	answer, err := w.answerWhileOpen(ctx, q)
	if err != nil {
		return err
	}
	if err := w.approvals.Answer(ctx, q.ID, answer); err != nil {
		return err
	}
	answered, err := w.approvals.AwaitFate(ctx, q.ID)
	if err == nil {
		w.printf("%s", answered.Result())
	}
	return err
}

// answerWhileOpen takes the prompt away as soon as the question is settled elsewhere.
func (w *approvalWatcher) answerWhileOpen(ctx context.Context, q approval.Question) (approval.Answer, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		for open, err := range w.approvals.Watch(ctx, approval.Owner()) {
			if err == nil && !slices.ContainsFunc(open, func(o approval.Question) bool { return o.ID == q.ID }) {
				cancel(approval.ErrSettled)
			}
		}
	}()
	answer, err := w.answerTo(ctx, w.factors, q)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return answer, err
}
