package upstream

import (
	"errors"
	"testing"
)

func TestOnlyASureRefusalCountsAsNotSent(t *testing.T) {
	for code, want := range map[int]bool{307: true, 400: true, 401: true, 429: true, 302: false, 303: false, 408: false, 500: false, 504: false} {
		if _, notSent := errors.AsType[*NotSentError](refusal(code, nil)); notSent != want {
			t.Errorf("status %d: not sent is %v", code, notSent)
		}
	}
}
