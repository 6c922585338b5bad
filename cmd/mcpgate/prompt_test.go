package main

import (
	"errors"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
)

func TestAPromptTakesOnlyAWholeAnswer(t *testing.T) {
	grants := []string{"once", "session", "always"}
	for name, c := range map[string]struct {
		prompt prompt
		typed  []string
		want   approval.Answer
		err    error
	}{
		"a first letter":         {prompt{choices: grants}, []string{"", "yes", "S"}, approval.Answer{Choice: approval.Session}, nil},
		"a choice not on offer":  {prompt{choices: grants[:1]}, []string{"always", "later", "view", "no"}, approval.Answer{Choice: approval.No}, nil},
		"a duration":             {prompt{choices: grants, timed: true}, []string{"once 1h", "always 8h"}, approval.Answer{Choice: approval.Always, For: 8 * time.Hour}, nil},
		"a duration not kept to": {prompt{choices: grants}, []string{"always 8h", "once"}, approval.Answer{Choice: approval.Once}, nil},
		"a mistyped name":        {prompt{choices: grants, tool: "rm", typed: true}, []string{"o", "r", "o", "rm"}, approval.Answer{Choice: approval.Once, Confirm: "rm"}, nil},
		"no name":                {prompt{choices: grants, tool: "rm", typed: true}, []string{"o"}, approval.Answer{}, errInputEnded},
	} {
		lines := make(chan string, len(c.typed))
		for _, line := range c.typed {
			lines <- line
		}
		close(lines)
		got, err := (&terminal{lines: lines}).decide(t.Context(), c.prompt)
		if got.Choice != c.want.Choice || got.For != c.want.For || got.Confirm != c.want.Confirm || !errors.Is(err, c.err) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}
