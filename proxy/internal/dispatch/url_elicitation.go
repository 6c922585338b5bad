package dispatch

import (
	"fmt"
	"slices"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

const (
	// methodElicitationComplete says that a person has finished at the URL of an elicitation.
	methodElicitationComplete = "notifications/elicitation/complete"
	// urlKey starts the keys of the URL elicitations that stand in for an error.
	urlKey = "mcpgate_visit_"
)

// requireURLs passes on the one kind of error that holds elicitations, each marked with its server.
func (r *relay) requireURLs(err *wire.Error) {
	data := err.Raw.Get("data")
	prompts := slices.Collect(data.Get("elicitations").Elements())
	unclear := !err.Raw.Unambiguous() || err.Raw.HasVariant("data") || data.HasVariant("elicitations")
	for i, params := range prompts {
		prompts[i], unclear = r.elicitation(r.instance, params), unclear || params.HasVariant("message")
	}
	switch {
	case unclear:
		r.request.Fail(ambiguousQuestion())
	case takesURLsAsInput(r.request, prompts):
		r.request.Reply(urlsAsInput(prompts))
	default:
		r.request.Fail(bounded(err.WithData(data.With("elicitations", wire.Array(prompts...))), r.maxResult))
	}
}

// takesURLsAsInput is for the modern era, which has no such error. It is false for a client
// that has just come back from such prompts, so that one which declined them is not asked for ever.
func takesURLsAsInput(r *front.Request, prompts []wire.JSON) bool {
	return r.Client.Modern && len(prompts) > 0 && wire.TakesInput(r.Method) && r.Params.Get("inputResponses").Get(urlKey+"0") == nil &&
		!slices.ContainsFunc(prompts, func(params wire.JSON) bool {
			_, can := r.Client.Can(methodElicit, params)
			return !can || !params.Get("mode").Is("url")
		})
}

// urlsAsInput has no requestState: as after the error, the client's next try is a new call.
func urlsAsInput(prompts []wire.JSON) wire.JSON {
	var requests wire.JSON
	for i, params := range prompts {
		requests = requests.With(fmt.Sprint(urlKey, i), wire.Object("method", wire.Quote(methodElicit)).With("params", params.Without("elicitationId")))
	}
	return wire.Object("resultType", wire.Quote("input_required")).With("inputRequests", requests)
}

// declinedURL is an error for a call that would only ask again for what its client has declined.
func declinedURL(r *front.Request) error {
	if response := r.Params.Get("inputResponses").Get(urlKey + "0"); response != nil && !response.Get("action").Is("accept") {
		return wire.Errorf(wire.CodeInternal, "The server needs the user to visit a page first, and that was declined.")
	}
	return nil
}
