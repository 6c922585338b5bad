package proxy

import (
	"cmp"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/telemetry"
)

// traceSpan is nil unless traces are on. It prefers _meta, as the header may be that of a hop which carries many calls.
func (c *call) traceSpan() *telemetry.Span {
	if r, t := c.request, c.session.proxy.telemetry; c.span == nil && t.Tracing() {
		c.span = t.StartSpan(c.began, r.Params.Get("_meta").Get(telemetry.Traceparent).Text(), r.Header.Get(telemetry.Traceparent))
	}
	return c.span
}

// traced makes the call's span the parent of its server's, if traces are on.
func (c *call) traced(params wire.JSON) wire.JSON {
	if span := c.traceSpan(); span != nil {
		return params.WithMeta(telemetry.Traceparent, wire.Quote(span.Traceparent()))
	}
	return params
}

// observe counts and traces a call that has ended.
func (c *call) observe(outcome string) {
	t := c.session.proxy.telemetry
	if !t.Enabled() {
		return
	}
	ended := telemetry.EndedCall{
		Began: c.began, Decision: string(cmp.Or(c.verdict.Decision, gate.Deny)), Outcome: outcome,
		Principal: c.session.front.Principal.Name, Class: string(c.verdict.Class), Rule: c.verdict.Rule,
		Failed: outcome == store.OutcomeError || outcome == store.OutcomeToolError || outcome == store.OutcomeUnknown,
	}
	if c.verdict.Level.Valid() {
		ended.Level = c.verdict.Level.String()
	}
	if c.tool != nil {
		ended.Server, ended.Tool = c.tool.source.Name, c.tool.name
	}
	t.End(c.traceSpan(), ended)
}
