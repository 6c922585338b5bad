package telemetry

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

// Traceparent is the key of the W3C trace context, in _meta and in HTTP headers.
const Traceparent = "traceparent"

const method = "tools/call"

type tracer struct {
	trace.Tracer
	provider *sdktrace.TracerProvider
	exporter *exporter
}

// newTracer returns nil unless the variables ask for traces. The SDK reads those for the sampler and the resource.
func newTracer(log *slog.Logger) (*tracer, error) {
	if !tracesWanted() {
		return nil, nil
	}
	service, err := resource.New(context.Background(), resource.WithAttributes(attribute.String("service.name", "mcpgate")), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w; write key=value pairs between commas", err)
	}
	exporter, err := newExporter(log)
	if err != nil {
		return nil, err
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithResource(service),
		sdktrace.WithBatcher(exporter, sdktrace.WithMaxQueueSize(maxQueued), sdktrace.WithBatchTimeout(time.Second)))
	return &tracer{provider.Tracer("mcpgate"), provider, exporter}, nil
}

// Span is one call's place in a trace.
type Span struct{ span trace.Span }

// Tracing reports whether calls have spans.
func (t *Telemetry) Tracing() bool { return t.tracer != nil }

// StartSpan starts a span under the first valid one of traceparents, or else a
// new trace. Call it only if [Telemetry.Tracing] is true.
func (t *Telemetry) StartSpan(began time.Time, traceparents ...string) *Span {
	ctx := context.Background()
	for _, parent := range slices.Backward(traceparents) {
		ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{Traceparent: parent}) // an invalid one changes nothing
	}
	_, span := t.tracer.Start(ctx, method, trace.WithTimestamp(began), trace.WithSpanKind(trace.SpanKindServer))
	return &Span{span}
}

// Traceparent returns the W3C value that makes the span a parent.
func (s *Span) Traceparent() string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(trace.ContextWithSpan(context.Background(), s.span), carrier)
	return carrier[Traceparent]
}

func (t *tracer) end(span trace.Span, call EndedCall) {
	if !span.IsRecording() || !t.exporter.reserve() {
		return
	}
	attributes := []attribute.KeyValue{
		attribute.String("mcp.method.name", method),
		attribute.String("gen_ai.tool.name", call.Tool),
		attribute.String("enduser.id", call.Principal),
		attribute.String("mcpgate.server", label(call.Server)),
		attribute.String("mcpgate.class", call.Class),
		attribute.String("mcpgate.level", call.Level),
		attribute.String("mcpgate.decision", call.Decision),
		attribute.String("mcpgate.rule", call.Rule),
		attribute.String("mcpgate.outcome", call.Outcome),
	}
	if call.Failed {
		attributes = append(attributes, attribute.String("error.type", call.Outcome))
		span.SetStatus(codes.Error, "")
	}
	span.SetAttributes(slices.DeleteFunc(attributes, func(a attribute.KeyValue) bool { return a.Value.AsString() == "" })...)
	span.SetName(strings.TrimSpace(method + " " + call.Tool))
	span.End()
}

func (t *tracer) close() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*exportTimeout) // a batch under way, and the last
	defer cancel()
	_ = t.provider.Shutdown(ctx) // the exporter logs its own failures
}
