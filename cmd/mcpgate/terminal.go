package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy"
)

// errInputEnded reports Ctrl-D at a prompt.
var errInputEnded = errors.New("the input ended before an answer")

// terminal is a conversation with the person who ran the command.
type terminal struct {
	lines <-chan string
}

// atTerminal reports whether a person can both see and type.
func atTerminal() bool {
	return isTerminal(os.Stdin) && isTerminal(os.Stdout)
}

// openTerminal refuses pipes and files, so that a script cannot simply feed in a yes. action completes
// "... needs a real terminal".
func openTerminal(action string) (*terminal, error) {
	if !atTerminal() {
		return nil, usagef("%s needs a real terminal: run this command yourself, without pipes or redirection, or use `mcpgate console`", action)
	}
	lines := make(chan string, 64)
	go func() {
		defer close(lines)
		for input := bufio.NewScanner(os.Stdin); input.Scan(); {
			lines <- strings.TrimSpace(input.Text())
		}
	}()
	return &terminal{lines: lines}, nil
}

// sayf prints a line, with any unseen characters made visible.
func (t *terminal) sayf(format string, args ...any) {
	fmt.Println(wire.Visible(fmt.Sprintf(format, args...)))
}

// ask prints a prompt and waits for a line.
func (t *terminal) ask(ctx context.Context, prompt string) (string, error) {
	fmt.Print(wire.Visible(prompt), " ")
	select {
	case line, ok := <-t.lines:
		if ok {
			return line, nil
		}
		fmt.Println()
		return "", errInputEnded
	case <-ctx.Done():
		fmt.Println()
		return "", context.Cause(ctx)
	}
}

// show prints a question, and drops what was typed before it could be seen. A limit of 0 shows all of it.
func (t *terminal) show(q approval.Question, limit int) {
	fmt.Print("\n", q.Text(terminalLayout(limit)), "\n")
	for len(t.lines) > 0 {
		<-t.lines
	}
}

// terminalLayout wraps to stdout's width, if it has one.
func terminalLayout(limit int) approval.Layout {
	width, _, _ := term.GetSize(int(os.Stdout.Fd()))
	return approval.Layout{Limit: limit, Width: width}
}

// terminalApprover asks the person who ran the command.
type terminalApprover struct {
	mu       sync.Mutex
	terminal *terminal
}

func (ta *terminalApprover) Approve(ctx context.Context, q proxy.Question) (proxy.Answer, error) {
	ta.mu.Lock()
	defer ta.mu.Unlock()
	if ta.terminal == nil {
		var err error
		if ta.terminal, err = openTerminal("approving a call"); err != nil {
			return proxy.Answer{}, err
		}
	}
	answer, err := ta.terminal.approve(ctx, q)
	if errors.Is(err, errInputEnded) {
		return proxy.Answer{}, nil
	}
	return answer, err
}

func (t *terminal) approve(ctx context.Context, q proxy.Question) (answer proxy.Answer, err error) {
	fmt.Println(q.Text)
	words := slices.Concat(q.Choices, []string{string(approval.No)})
	for answer.Choice == "" {
		line, err := t.ask(ctx, "Allow it? ["+strings.Join(words, "/")+"]")
		if err != nil {
			return proxy.Answer{}, err
		}
		if answer.Choice, answer.For = parseReply(line, words); answer.Choice == "" {
			t.sayf("Type one of those words, or its first letter; %s is the plain yes.", approval.Once)
		}
	}
	if answer.Choice == string(approval.No) {
		return proxy.Answer{}, nil
	}
	if q.NeedsConfirm {
		answer.Confirm, err = t.ask(ctx, "Type "+q.Tool+" to confirm:")
	}
	if q.NeedsCode && err == nil {
		answer.Code, err = t.ask(ctx, "One-time code:")
	}
	return answer, err
}
