package telemetry

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/otel"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

const parent = "00-0af7651916cd43dd8448eb211c80319c-00f067aa0ba902b7-01"

// start clears the OTEL_ variables, and sets these. The log may be read after Close.
func start(t *testing.T, variables ...string) (*Telemetry, *bytes.Buffer) {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "")
		}
	}
	for _, pair := range variables {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv("OTEL_"+name, value)
	}
	var log bytes.Buffer
	telemetry := New(slog.New(slog.NewTextHandler(&log, nil)))
	t.Cleanup(telemetry.Close)
	return telemetry, &log
}

func collector(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func wantMetrics(t *testing.T, handler http.Handler, lines ...string) {
	t.Helper()
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	for _, line := range lines {
		if !strings.Contains(response.Body.String(), "\n"+line) {
			t.Errorf("no %q in\n%s", line, response.Body)
		}
	}
}

func noStatus() Status { return Status{} }

func TestMetrics(t *testing.T) {
	telemetry, _ := start(t)
	if telemetry.Enabled() {
		t.Error("enabled with no traces and no handler")
	}
	handler := telemetry.MetricsHandler(func() Status {
		return Status{map[string]bool{"a\xff": true, "b": false}, true, 2, 3, 4, 5, 6}
	})
	for _, began := range []time.Time{time.Now(), time.Now().Add(-time.Hour)} {
		telemetry.End(nil, EndedCall{Began: began, Server: "a\xff", Level: "low", Decision: "allow", Outcome: "ok"})
	}
	wantMetrics(t, handler,
		`mcpgate_calls_total{decision="allow",level="low",outcome="ok",server="a?"} 2`,
		`mcpgate_call_duration_seconds_bucket{server="a?",le="300"} 1`, `mcpgate_call_duration_seconds_count{server="a?"} 2`,
		`mcpgate_server_up{server="a?"} 1`, `mcpgate_server_up{server="b"} 0`, "mcpgate_store_up 1", "mcpgate_sessions 2",
		"mcpgate_requests_running 3", "mcpgate_server_instances 4", "mcpgate_unauthorized_total 5", "mcpgate_webhook_failures_total 6",
		"go_goroutines ", "go_gc_heap_live_bytes ", "go_memstats_sys_bytes ")
}

func TestACollectorReadsTheSpans(t *testing.T) {
	bodies := make(chan []byte, 2)
	url := collector(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/traces" || r.Header.Get("X-Key") != "a b" {
			t.Errorf("got %s with %v", r.URL, r.Header)
		}
		body, _ := io.ReadAll(r.Body)
		bodies <- body
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"partialSuccess":{"rejectedSpans":"1"}}`)
	})
	telemetry, _ := start(t, "EXPORTER_OTLP_ENDPOINT="+url+"/", "EXPORTER_OTLP_HEADERS=x-key=a%20b", "RESOURCE_ATTRIBUTES=team=a")
	began := time.Now()
	span := telemetry.StartSpan(began, "spoilt", parent, "00-"+strings.Repeat("1", 32)+parent[35:])
	telemetry.End(span, EndedCall{Tool: "read", Outcome: "error", Failed: true})
	telemetry.End(telemetry.StartSpan(began), EndedCall{})
	telemetry.End(telemetry.StartSpan(began, strings.TrimSuffix(parent, "1")+"0"), EndedCall{Tool: "unsampled"})
	telemetry.Close()
	wantMetrics(t, telemetry.MetricsHandler(noStatus), "mcpgate_spans_dropped_total 1\n")

	traces, err := new(ptrace.JSONUnmarshaler).UnmarshalTraces(<-bodies)
	if err != nil || traces.SpanCount() != 2 {
		t.Fatal(traces, err)
	}
	resource, spans := traces.ResourceSpans().At(0).Resource().Attributes().AsRaw(), traces.ResourceSpans().At(0).ScopeSpans().At(0).Spans()
	got := spans.At(0)
	_, isGlobal := otel.GetTracerProvider().(*sdktrace.TracerProvider)
	for name, holds := range map[string]bool{
		"resource":   resource["service.name"] == "mcpgate" && resource["team"] == "a",
		"parent":     "00-"+got.TraceID().String()+"-"+got.ParentSpanID().String()+"-01" == parent,
		"id":         "00-"+got.TraceID().String()+"-"+got.SpanID().String()+"-01" == span.Traceparent(),
		"time":       got.StartTimestamp().AsTime().Equal(began) && got.EndTimestamp() >= got.StartTimestamp(),
		"name":       got.Name() == "tools/call read" && spans.At(1).Name() == "tools/call",
		"kind":       got.Kind() == ptrace.SpanKindServer && got.Status().Code() == ptrace.StatusCodeError,
		"attributes": got.Attributes().Len() == 4 && got.Attributes().AsRaw()["error.type"] == "error",
		"provider":   !isGlobal,
	} {
		if !holds {
			t.Errorf("the span's %s is wrong", name)
		}
	}
}

func TestSecretsInTheEndpointAreSentAndNotLogged(t *testing.T) {
	url := collector(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "dummy" || r.RequestURI != "/dummy?key=dummy" {
			t.Errorf("got %s with %v", r.URL, r.Header)
		}
		w.Header().Set("Location", "/other")
		w.WriteHeader(http.StatusTemporaryRedirect)
	})
	telemetry, log := start(t, "EXPORTER_OTLP_TRACES_ENDPOINT="+strings.Replace(url, "//", "//u:dummy@", 1)+"/dummy?key=dummy")
	for range 2 {
		telemetry.End(telemetry.StartSpan(time.Now()), EndedCall{})
	}
	telemetry.Close()
	wantMetrics(t, telemetry.MetricsHandler(noStatus), "mcpgate_spans_dropped_total 2\n")
	if got := log.String(); !strings.Contains(got, "307") || strings.Contains(got, "dummy") {
		t.Errorf("the log: %s", got)
	}
}

func TestVariables(t *testing.T) {
	on := "EXPORTER_OTLP_ENDPOINT=" + collector(t, func(http.ResponseWriter, *http.Request) {})
	for _, test := range []struct {
		variables []string
		want      string
	}{
		{nil, "off"},
		{[]string{on, "SDK_DISABLED=TRUE"}, "off"},
		{[]string{on, "TRACES_EXPORTER=none"}, "off"},
		{[]string{on}, "sampled"},
		{[]string{on, "TRACES_EXPORTER=console, OTLP", "TRACES_SAMPLER=ALWAYS_OFF"}, "unsampled"},
		{[]string{on, "TRACES_SAMPLER=parentbased_always_off"}, "sampled"},
		{[]string{on, "TRACES_SAMPLER=traceidratio", "TRACES_SAMPLER_ARG=0.5"}, "unsampled"},
		{[]string{on, "TRACES_SAMPLER=traceidratio", "TRACES_SAMPLER_ARG=0.6"}, "sampled"},
		{[]string{on, "EXPORTER_OTLP_PROTOCOL=grpc"}, "warned"},
		{[]string{on, "RESOURCE_ATTRIBUTES=dummy"}, "warned"},
		{[]string{"EXPORTER_OTLP_TRACES_ENDPOINT=dummy:4318"}, "warned"},
	} {
		got := "unsampled"
		switch telemetry, log := start(t, test.variables...); {
		case strings.Contains(log.String(), "dummy"):
			got = log.String()
		case log.Len() > 0:
			got = "warned"
		case !telemetry.Tracing():
			got = "off"
		case strings.HasSuffix(telemetry.StartSpan(time.Now(), parent).Traceparent(), "-01"):
			got = "sampled"
		}
		if got != test.want {
			t.Errorf("%v: got %s, want %s", test.variables, got, test.want)
		}
	}
}

func TestTheExporterAloneAsksForTraces(t *testing.T) {
	start(t)
	if t.Setenv("OTEL_TRACES_EXPORTER", "otlp"); !tracesWanted() {
		t.Error("traces are off")
	}
}

func TestASlowCollectorCostsSpansThatAreCounted(t *testing.T) {
	release, received := make(chan struct{}), make(chan int, maxQueued)
	telemetry, _ := start(t, "EXPORTER_OTLP_ENDPOINT="+collector(t, func(_ http.ResponseWriter, r *http.Request) {
		<-release
		body, _ := io.ReadAll(r.Body)
		received <- bytes.Count(body, []byte(`"spanId"`))
	}))
	const calls = 2 * maxQueued
	for range calls {
		telemetry.End(telemetry.StartSpan(time.Now()), EndedCall{})
	}
	close(release)
	telemetry.Close()
	sent := 0
	for range len(received) {
		sent += <-received
	}
	if dropped := int(telemetry.tracer.exporter.dropped.Load()); dropped == 0 || sent+dropped != calls {
		t.Errorf("of %d spans, %d were sent and %d dropped", calls, sent, dropped)
	}
}
