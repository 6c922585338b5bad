package approval

import "context"

type answerKey struct{}

// WithAnswer carries an answer through the proxy's public API, whose own kind of
// answer cannot say where it was given or hold a second factor's proof.
func WithAnswer(ctx context.Context, a Answer) context.Context {
	return context.WithValue(ctx, answerKey{}, a)
}

// AnswerIn returns the answer that [WithAnswer] put in ctx, or else otherwise.
func AnswerIn(ctx context.Context, otherwise Answer) Answer {
	if a, ok := ctx.Value(answerKey{}).(Answer); ok {
		return a
	}
	return otherwise
}
