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
		RunE: func(cmd *cobra.Command, _ []string) error {
			t, err := openTerminal("approving calls")
			if err != nil {
				return err
			}
			return a.withStore(cmd.Context(), func(s *store.Store) error {
				w := &approvalWatcher{terminal: t, approvals: approval.New(s, a.log), factors: factor.New(s), putOff: map[string]bool{}}
				if err := w.run(cmd.Context()); cmd.Context().Err() == nil && !errors.Is(err, errInputEnded) {
					return err
				}
				return nil
			})
		},
	}
}

// approvalWatcher puts open questions to the person one at a time, oldest first.
type approvalWatcher struct {
	*terminal
	approvals *approval.Service
	factors   *factor.Service
	putOff    map[string]bool
}

func (w *approvalWatcher) run(ctx context.Context) error {
	for {
		q, err := w.next(ctx)
		if err != nil {
			return err
		}
		switch err := w.handle(ctx, q); {
		case errors.Is(err, errPutOff):
			w.putOff[q.ID] = true
		case errors.Is(err, approval.ErrSettled), errors.Is(err, approval.ErrNotFound):
			// Waiting for Enter keeps a half-typed answer from going to the next question.
			if _, err := w.ask(ctx, "That one was answered elsewhere, withdrawn or has expired. Press Enter to go on."); err != nil {
				return err
			}
		case errors.Is(err, approval.ErrOutdated):
			w.sayf("Not accepted: %v.", err)
			w.putOff[q.ID] = true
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
		if i := slices.IndexFunc(open, func(q approval.Question) bool { return !w.putOff[q.ID] }); i >= 0 {
			return open[i], nil
		}
		if !announced {
			w.sayf("Waiting for calls. Ctrl-C ends.")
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
	if answer.Choice == approval.No {
		w.sayf("Refused.")
	} else {
		w.sayf("Approved (%s).", answer.Choice)
	}
	return nil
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
