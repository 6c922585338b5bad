package proxy

import (
	"cmp"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/telemetry"
)

const traceparent = "traceparent"

func (p *Proxy) startTracing() {
	if p.tracer = telemetry.NewTracer(p.log); p.tracer == nil {
		return
	}
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		p.tracer.Run(stop)
	}()
	p.flushTraces = func() {
		close(stop)
		<-stopped
	}
}

// traceSpan prefers _meta, as the header may be that of a hop which carries many calls.
func (c *call) traceSpan() *telemetry.Span {
	if c.span == nil {
		r := c.request
		c.span = c.session.proxy.tracer.Start(r.Params.Get("_meta").Get(traceparent).Text(), r.Header.Get(traceparent))
	}
	return c.span
}

// traced makes the call's span the parent of its server's, if traces are on.
func (c *call) traced(params wire.JSON) wire.JSON {
	if c.session.proxy.tracer == nil {
		return params
	}
	return params.WithMeta(traceparent, wire.Quote(c.traceSpan().Traceparent()))
}

// observe counts and traces a call that has ended. Its arguments and the name of
// an unknown tool go to neither.
func (c *call) observe(outcome string) {
	p := c.session.proxy
	metrics := p.metrics.Load()
	if metrics == nil && p.tracer == nil {
		return
	}
	labels, tool := telemetry.Call{Decision: string(cmp.Or(c.verdict.Decision, gate.Deny)), Outcome: outcome}, ""
	if c.verdict.Level.Valid() {
		labels.Level = c.verdict.Level.String()
	}
	if c.tool != nil {
		labels.Server, tool = c.tool.source.Name, c.tool.name
	}
	if metrics != nil {
		metrics.Count(labels, time.Since(c.began))
	}
	if p.tracer != nil {
		c.endSpan(labels, tool)
	}
}

func (c *call) endSpan(labels telemetry.Call, tool string) {
	name := "tools/call"
	attributes := map[string]string{
		"mcp.method.name": name, "gen_ai.tool.name": tool, "enduser.id": c.session.front.Principal.Name,
		"mcpgate.server": labels.Server, "mcpgate.class": string(c.verdict.Class), "mcpgate.level": labels.Level,
		"mcpgate.decision": labels.Decision, "mcpgate.rule": c.verdict.Rule, "mcpgate.outcome": labels.Outcome,
	}
	switch labels.Outcome {
	case store.OutcomeError, store.OutcomeToolError, store.OutcomeUnknown:
		attributes["error.type"] = labels.Outcome
	}
	if tool != "" {
		name += " " + tool
	}
	c.session.proxy.tracer.End(c.traceSpan(), name, c.began, attributes)
}
