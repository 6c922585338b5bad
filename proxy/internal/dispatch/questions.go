package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
	"github.com/mcpgate/mcpgate/proxy/internal/views"
)

const (
	methodElicit = "elicitation/create"
	methodSample = "sampling/createMessage"
	// codeRejected is what a client answers when its user refuses to sample.
	codeRejected = -1
)

// passQuestion puts a server's question to the client, on r if there is one.
func (s *session) passQuestion(ctx context.Context, r *front.Request, in *servers.Instance, question wire.JSON) (wire.JSON, error) {
	client, ask := s.asker(r)
	question, err := s.screen(in, s.Masker.Result(question), func(params wire.JSON) error {
		if _, can := client.Can(methodSample, params); !can {
			return nil // the client's own refusal follows
		}
		err := errors.New("the server is no longer configured")
		if src := s.viewer(r).Now().Source(func(src *views.Source) bool { return src.Instance.Pool == in.Pool }); src != nil {
			err = s.admission.AdmitSampling(ctx, s.client(r), methodSample, src.Source, params)
		} else {
			s.admission.RecordUnread(methodSample, params, err)
		}
		if err != nil {
			return wire.Errorf(codeRejected, "mcpgate: sampling was not approved. %v", err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	responses, err := ask(ctx, question)
	if err = cmp.Or(err, in.NoteRoots(question, responses)); err != nil {
		return nil, err
	}
	s.tasks.noteClients(in, responses)
	return responses, nil
}

// screen checks the inputRequests in a server's message, and marks each prompt
// with the server's name so that none can pass for the gate's.
func (s *session) screen(in *servers.Instance, message wire.JSON, maySample func(params wire.JSON) error) (wire.JSON, error) {
	requests := message.Get("inputRequests")
	if !message.Unambiguous() || message.HasVariant("inputRequests", "requestState") {
		return nil, ambiguousQuestion()
	}
	for key, request := range requests.Members() {
		params := request.Get("params")
		if request.HasVariant("method", "params") || params.HasVariant("message", "taskId") || key == approvalKey {
			return nil, ambiguousQuestion()
		}
		switch method := request.Get("method").Text(); method {
		case servers.MethodRoots:
		case methodElicit:
			params = s.elicitation(in, params)
		case "tasks/get", "tasks/result", "tasks/cancel":
			if id := params.Get("taskId").Text(); s.tasks.clients.Get(id) != in {
				return nil, unknownTask(id)
			}
			continue // the id is the client's own
		case methodSample:
			if err := maySample(params); err != nil {
				return nil, err
			}
		default:
			return nil, methodNotFound(method)
		}
		if shown := s.tasks.name(in, relatedTask(params).Get("taskId").Text()); shown != "" {
			params = withTaskID(params, shown)
		}
		if params != nil {
			requests = requests.With(key, request.With("params", params))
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

// elicitation names the server on every line, so that no part of its text stands by itself.
// It notes whom to tell when one by URL is complete, which is mostly long after its call.
func (s *session) elicitation(in *servers.Instance, params wire.JSON) wire.JSON {
	const maxID = 1 << 10
	if id := params.Get("elicitationId").Text(); id != "" && len(id) <= maxID {
		in.Elicited.Put(id, s.front.ID)
	}
	lines := strings.Split(strings.ReplaceAll(params.Get("message").Text(), "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = fmt.Sprintf("[server %s] %s", wire.Visible(in.Name), wire.Visible(line))
	}
	return params.With("message", wire.Quote(strings.Join(lines, "\n")))
}
