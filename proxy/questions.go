package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

const (
	methodElicit = "elicitation/create"
	methodSample = "sampling/createMessage"
	methodRoots  = "roots/list"
	// codeRejected is what a client answers when its user refuses to sample.
	codeRejected = -1
)

// passQuestion puts a server's question to the client, on r if there is one.
func (s *session) passQuestion(ctx context.Context, r *front.Request, in *instance, question wire.JSON) (wire.JSON, error) {
	client, ask := s.front.Client(), s.front.Ask
	if r != nil {
		client, ask = r.Client, r.Ask
	}
	question, err := s.screen(in, s.proxy.masker.Result(question), func(params wire.JSON) error {
		if _, can := client.Can(methodSample, params); !can {
			return nil // the client's own refusal follows
		}
		return s.approveSampling(ctx, r, in, params)
	})
	if err != nil {
		return nil, err
	}
	responses, err := ask(ctx, question)
	if err = cmp.Or(err, in.noteAnsweredRoots(question, responses)); err != nil {
		return nil, err
	}
	s.noteClientTasks(in, responses)
	return responses, nil
}

// screen checks the inputRequests in a server's message, and marks each prompt
// with the server's name so that none can pass for the gate's.
func (s *session) screen(in *instance, message wire.JSON, maySample func(params wire.JSON) error) (wire.JSON, error) {
	requests := message.Get("inputRequests")
	if !message.Unambiguous() || message.HasVariant("inputRequests", "requestState") {
		return nil, ambiguousQuestion()
	}
	for key, request := range requests.Members() {
		params := request.Get("params")
		if request.HasVariant("method", "params") || params.HasVariant("message", "taskId") || key == promptKey {
			return nil, ambiguousQuestion()
		}
		switch method := request.Get("method").Text(); method {
		case methodRoots:
		case methodElicit:
			params = markedPrompt(in, params)
			in.expectVisit(s, params)
		case "tasks/get", "tasks/result", "tasks/cancel":
			if !s.runsTaskFor(in, params) {
				return nil, unknownTask(params.Get("taskId").Text())
			}
			continue // the id is the client's own
		case methodSample:
			if err := maySample(params); err != nil {
				return nil, err
			}
		default:
			return nil, wire.Errorf(wire.CodeMethodNotFound, "Method not found: %s", wire.Visible(method))
		}
		if params != nil {
			requests = requests.With(key, request.With("params", s.withShownTask(in, params)))
		}
	}
	if requests == nil {
		return message, nil
	}
	return message.With("inputRequests", requests), nil
}

func ambiguousQuestion() *wire.Error {
	return wire.Errorf(wire.CodeInvalidRequest, "the server's question has keys that are repeated or differ only by case")
}

// markedPrompt names the server on every line, so that no part of its text
// stands by itself.
func markedPrompt(in *instance, params wire.JSON) wire.JSON {
	lines := strings.Split(strings.ReplaceAll(params.Get("message").Text(), "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = fmt.Sprintf("[server %s] %s", wire.Visible(in.pool.server.Name), wire.Visible(line))
	}
	return params.With("message", wire.Quote(strings.Join(lines, "\n")))
}

func (s *session) samplingVerdict(modern bool, in *instance) (*source, gate.Verdict) {
	c := s.catalogue(modern)
	for _, src := range c.sources {
		if src.pool == in.pool {
			return src, c.settings.gate.DecideSampling(src.currentFacts())
		}
	}
	return nil, gate.Verdict{Decision: gate.Deny, Reason: "The server is no longer configured."}
}

// approveSampling asks a person before an untrusted server uses the client's model.
func (s *session) approveSampling(ctx context.Context, r *front.Request, in *instance, params wire.JSON) error {
	began := time.Now()
	src, verdict := s.samplingVerdict(r != nil && r.Client.Modern, in)
	var outcome approval.Outcome
	var err error
	if verdict.Decision == gate.Deny && !verdict.Runs() {
		err = refusalOf(&verdict)
	} else if !verdict.Runs() {
		subject := s.subject(src)
		subject.Tool = methodSample
		question := approval.NewQuestion(subject, verdict, params.Without("_meta"), params)
		question.Kind = approval.KindSampling
		s.nameClient(&question, r)
		for err = errAgain; errors.Is(err, errAgain); {
			outcome, err = s.ask(ctx, asking{request: r, question: question, wait: true})
		}
	}
	entry := s.entry(methodSample, params, &verdict, began, store.OutcomeOK)
	entry.Server, entry.Approver = in.pool.server.Name, outcome.By
	if err == nil && verdict.Level > annotations.Low {
		err = s.proxy.appendNow(ctx, entry)
	} else {
		if err != nil {
			entry.Outcome = string(gate.Declined)
		}
		s.proxy.append("", entry)
	}
	if no, refused := errors.AsType[*refusal](err); refused {
		err = s.proxy.settings.Load().forTeam(no)
	}
	if err != nil {
		return wire.Errorf(codeRejected, "mcpgate: sampling was not approved. %v", err)
	}
	return nil
}
