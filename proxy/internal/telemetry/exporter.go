package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

const (
	maxQueued     = 2048
	exportTimeout = 3 * time.Second
)

// exporter adds to the SDK's a count of the spans that are lost, and logs its
// failures, which would otherwise go to the SDK's global handler.
type exporter struct {
	sdktrace.SpanExporter
	log             *slog.Logger
	queued, dropped atomic.Int64
	failing         bool // the SDK exports one batch at a time
}

func exporterVariable(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}

// normalized is for values from a fixed set, which OpenTelemetry takes in any case.
func normalized(value string) string { return strings.ToLower(strings.ReplaceAll(value, " ", "")) }

// tracesWanted reads the variables that the SDK leaves to the program.
func tracesWanted() bool {
	exporters := normalized(os.Getenv("OTEL_TRACES_EXPORTER"))
	return normalized(os.Getenv("OTEL_SDK_DISABLED")) != "true" &&
		(exporters == "" && exporterVariable("ENDPOINT") != "" || slices.Contains(strings.Split(exporters, ","), "otlp"))
}

// newExporter checks the endpoint itself, as the SDK would take its default in place of a bad one.
func newExporter(log *slog.Logger) (*exporter, error) {
	if normalized(exporterVariable("PROTOCOL")) == "grpc" {
		return nil, errors.New("mcpgate does not speak OTLP over gRPC; set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/json, and OTEL_EXPORTER_OTLP_TRACES_ENDPOINT to the collector's HTTP port")
	}
	base := strings.TrimSuffix(cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT"), "http://localhost:4318"), "/")
	address, err := url.Parse(cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"), base+"/v1/traces"))
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("the OTLP endpoint is not a URL; write http://HOST:4318")
	}
	otlp, err := otlptracehttp.New(context.Background(),
		otlptracehttp.WithEndpointURL(address.Scheme+"://"+address.Host), otlptracehttp.WithEncoding(otlptracehttp.EncodingJSON),
		otlptracehttp.WithRetry(otlptracehttp.RetryConfig{Enabled: false}),
		otlptracehttp.WithHTTPClient(&http.Client{
			Transport: endpoint{address}, Timeout: exportTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}))
	return &exporter{SpanExporter: otlp, log: log}, err
}

// endpoint sends requests to the whole URL, of which the SDK is told only the host. The
// rest may hold a secret: the SDK would drop the password and query, and quote the path in errors.
type endpoint struct{ url *url.URL }

func (e endpoint) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	if r.URL = e.url; e.url.User != nil && r.Header.Get("Authorization") == "" {
		password, _ := e.url.User.Password()
		r.SetBasicAuth(e.url.User.Username(), password)
	}
	return http.DefaultTransport.RoundTrip(r)
}

// reserve takes a place in the SDK's queue, which does not tell when it drops a span.
func (e *exporter) reserve() bool {
	if e.queued.Add(1) <= maxQueued {
		return true
	}
	e.queued.Add(-1)
	e.dropped.Add(1)
	return false
}

// ExportSpans logs the first of a run of failures.
func (e *exporter) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	e.queued.Add(-int64(len(spans)))
	err := e.SpanExporter.ExportSpans(ctx, spans)
	if err != nil {
		e.dropped.Add(int64(lostSpans(err, len(spans))))
		if !e.failing {
			e.log.Warn("traces do not reach the collector; check OTEL_EXPORTER_OTLP_ENDPOINT", "error", err)
		}
	}
	e.failing = err != nil
	return nil
}

// lostSpans is the whole batch, unless the collector rejected only some. The SDK gives that number only in its text.
func lostSpans(err error, batch int) (rejected int) {
	text := err.Error()
	if _, err := fmt.Sscanf(text[strings.LastIndexByte(text, '(')+1:], "%d spans rejected)", &rejected); err != nil {
		return batch
	}
	return min(max(rejected, 0), batch)
}
