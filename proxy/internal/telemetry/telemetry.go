// Package telemetry reports calls as Prometheus metrics and OpenTelemetry spans.
// It sets no global registry or provider, since the proxy may be embedded.
package telemetry

import (
	"log/slog"
	"sync/atomic"
	"time"
)

// Telemetry is safe for concurrent use.
type Telemetry struct {
	tracer  *tracer                     // nil unless traces are on
	metrics atomic.Pointer[callMetrics] // nil until they are served
}

// EndedCall is what is reported of a call. It has no arguments.
type EndedCall struct {
	Began time.Time
	// These label metrics, so each must come from a small set that no client or server can add to.
	Server, Level, Decision, Outcome string
	// These go only to the span. Tool is empty for a name that is not listed.
	Tool, Principal, Class, Rule string
	// Failed marks the span as an error.
	Failed bool
}

// New starts tracing if the standard OTEL_ variables ask for it. Metrics start
// with [Telemetry.MetricsHandler].
func New(log *slog.Logger) *Telemetry {
	tracer, err := newTracer(log)
	if err != nil {
		log.Warn("traces are off", "error", err)
	}
	return &Telemetry{tracer: tracer}
}

// Enabled reports whether [Telemetry.End] has anything to do.
func (t *Telemetry) Enabled() bool { return t.tracer != nil || t.metrics.Load() != nil }

// End counts a call and ends its span, which is nil if traces are off. It never waits for a collector.
func (t *Telemetry) End(span *Span, call EndedCall) {
	if metrics := t.metrics.Load(); metrics != nil {
		metrics.count(call)
	}
	if span != nil {
		t.tracer.end(span.span, call)
	}
}

// Close sends the spans that are queued.
func (t *Telemetry) Close() {
	if t.tracer != nil {
		t.tracer.close()
	}
}
