package proxy

import (
	"cmp"
	"fmt"
	"slices"
	"weak"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

const (
	// methodVisited says that a person has finished at the URL of an elicitation.
	methodVisited = "notifications/elicitation/complete"
	// visitKey starts the keys of the URL elicitations that stand in for an error.
	visitKey = "mcpgate_visit_"
)

// expectVisit notes whom to tell when a URL elicitation is complete, which is
// mostly long after its call.
func (in *instance) expectVisit(s *session, params wire.JSON) {
	const maxID = 1 << 10
	if id := params.Get("elicitationId").Text(); id != "" && len(id) <= maxID {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.visitors.put(id, weak.Make(s))
	}
}

func (in *instance) visited(params wire.JSON) {
	in.mu.Lock()
	visitor, _ := in.visitors.get(params.Get("elicitationId").Text())
	in.mu.Unlock()
	if s := cmp.Or(visitor.Value(), in.proxy.sole.Load()); s != nil {
		s.front.Notify(methodVisited, params)
	}
}

// requireVisits passes on the one kind of error that holds prompts, each marked
// with its server.
func (r *relay) requireVisits(err *wire.Error) {
	data := err.Raw.Get("data")
	prompts := slices.Collect(data.Get("elicitations").Elements())
	unclear := !err.Raw.Unambiguous() || err.Raw.HasVariant("data") || data.HasVariant("elicitations")
	for i, params := range prompts {
		prompts[i], unclear = markedPrompt(r.instance, params), unclear || params.HasVariant("message")
		r.instance.expectVisit(r.session, params)
	}
	err = bounded(err.WithData(data.With("elicitations", wire.Array(prompts...))), r.maxResult)
	switch {
	case unclear:
		r.request.Fail(ambiguousQuestion())
	case r.request.Client.Modern && r.canVisit(prompts): // its era has no such error
		r.request.Reply(visitsAsInput(prompts))
	default:
		r.request.Fail(err)
	}
}

// canVisit is false for a client that has just come back from such prompts, so
// that one which declined them is not asked for ever.
func (r *relay) canVisit(prompts []wire.JSON) bool {
	request := r.request
	return len(prompts) > 0 && wire.TakesInput(request.Method) && request.Params.Get("inputResponses").Get(visitKey+"0") == nil &&
		!slices.ContainsFunc(prompts, func(params wire.JSON) bool {
			_, can := request.Client.Can(methodElicit, params)
			return !can || !params.Get("mode").Is("url")
		})
}

// declinedVisit spares a person the approval of a call that would only ask for the visit again.
func declinedVisit(r *front.Request) bool {
	response := r.Params.Get("inputResponses").Get(visitKey + "0")
	return response != nil && !response.Get("action").Is("accept")
}

// visitsAsInput has no requestState: as after the error, the client's next try is a new call.
func visitsAsInput(prompts []wire.JSON) wire.JSON {
	var requests wire.JSON
	for i, params := range prompts {
		requests = requests.With(fmt.Sprint(visitKey, i), wire.Object("method", wire.Quote(methodElicit)).With("params", params.Without("elicitationId")))
	}
	return wire.Object("resultType", wire.Quote("input_required")).With("inputRequests", requests)
}
