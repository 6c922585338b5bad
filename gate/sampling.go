package gate

import "github.com/mcpgate/mcpgate/annotations"

// DecideSampling judges a server's request to use the client's model.
func (g *Gate) DecideSampling(s Server) Verdict {
	if s.Trusted {
		return Verdict{Decision: Allow, Level: annotations.Low, Reason: "The server is trusted."}
	}
	v := Verdict{Decision: AskUser, Level: annotations.Medium, observed: g.mode == Observe,
		Reason: "A server that is not trusted asks to use the client's model."}
	if g.mode == Plan {
		v.Decision, v.Status, v.Reason = Deny, Denied, v.Reason+" Plan mode allows only reads."
	}
	v.Next = wording[v.Decision].next
	return v
}
