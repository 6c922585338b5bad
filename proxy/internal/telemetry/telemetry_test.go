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

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

const parent = "00-0af7651916cd43dd8448eb211c80319c-00f067aa0ba902b7-01"

func TestPrometheusReadsTheMetrics(t *testing.T) {
	const server = "a \"b\"\\\n"
	var m Metrics
	m.Count(Call{server, "low", "allow", "ok"}, time.Millisecond)
	m.Count(Call{server, "low", "allow", "ok"}, 2*time.Millisecond)
	m.Count(Call{server, "medium", "ask_user", "pending"}, time.Hour)
	parser := expfmt.NewTextParser(model.LegacyValidation)
	got, err := parser.TextToMetricFamilies(bytes.NewReader(m.Text([]Sample{{"a_total", "A.", 3}, {"b", "B.", 4}}, map[string]bool{server: true})))
	if err != nil {
		t.Fatal(err)
	}
	calls, took := got["mcpgate_calls_total"].Metric[0], got["mcpgate_call_duration_seconds"].Metric[0].Histogram
	for name, holds := range map[string]bool{
		"calls":   calls.Counter.GetValue() == 2 && calls.Label[0].GetValue() == server,
		"total":   took.GetSampleCount() == 3 && took.GetSampleSum() > 3600,
		"buckets": took.Bucket[0].GetCumulativeCount() == 1 && took.Bucket[len(bounds)-1].GetCumulativeCount() == 2,
		"samples": got["a_total"].Metric[0].Counter.GetValue() == 3 && got["b"].Metric[0].Gauge.GetValue() == 4,
		"up":      got["mcpgate_server_up"].Metric[0].Gauge.GetValue() == 1,
		"runtime": got["go_goroutines"].Metric[0].Gauge.GetValue() > 0,
	} {
		if !holds {
			t.Errorf("%s is wrong in %v", name, got)
		}
	}
}

func tracerWith(t *testing.T, variables ...string) (*Tracer, string) {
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
	tracer := NewTracer(slog.New(slog.NewTextHandler(&log, nil)))
	return tracer, log.String()
}

func TestACollectorReadsTheSpans(t *testing.T) {
	bodies := make(chan []byte, 2)
	collector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/traces" || r.Header.Get("X-Key") != "a b" {
			t.Errorf("got %s with %v", r.URL, r.Header)
		}
		body, _ := io.ReadAll(r.Body)
		bodies <- body
		_, _ = io.WriteString(w, `{"partialSuccess":{"rejectedSpans":"1"}}`)
	}))
	defer collector.Close()
	tracer, _ := tracerWith(t, "EXPORTER_OTLP_ENDPOINT="+collector.URL+"/", "EXPORTER_OTLP_HEADERS=x-key=a%20b", "SERVICE_NAME=gate")
	began, span := time.Now(), tracer.Start("spoilt", parent)
	tracer.End(span, "call", began, map[string]string{"error.type": "error", "empty": ""})
	tracer.End(tracer.Start(strings.TrimSuffix(parent, "1")+"0"), "not sampled", began, nil)
	stop := make(chan struct{})
	close(stop)
	tracer.Run(stop)
	if got := tracer.Dropped(); got != 1 {
		t.Errorf("the collector rejected one span, and %d count as dropped", got)
	}

	traces, err := new(ptrace.JSONUnmarshaler).UnmarshalTraces(<-bodies)
	if err != nil || traces.SpanCount() != 1 {
		t.Fatal(traces, err)
	}
	resource := traces.ResourceSpans().At(0)
	got := resource.ScopeSpans().At(0).Spans().At(0)
	for name, holds := range map[string]bool{
		"service":    resource.Resource().Attributes().AsRaw()["service.name"] == "gate",
		"parent":     "00-"+got.TraceID().String()+"-"+got.ParentSpanID().String()+"-01" == parent,
		"id":         "00-"+got.TraceID().String()+"-"+got.SpanID().String()+"-01" == span.Traceparent(),
		"time":       got.StartTimestamp().AsTime().Equal(began) && got.EndTimestamp() >= got.StartTimestamp(),
		"kind":       got.Name() == "call" && got.Kind() == ptrace.SpanKindServer && got.Status().Code() == ptrace.StatusCodeError,
		"attributes": got.Attributes().Len() == 1,
	} {
		if !holds {
			t.Errorf("the span's %s is wrong", name)
		}
	}
}

func TestVariables(t *testing.T) {
	const on = "TRACES_EXPORTER=otlp"
	for _, test := range []struct {
		variables []string
		want      string
	}{
		{nil, "off"},
		{[]string{on, "SDK_DISABLED=TRUE"}, "off"},
		{[]string{"TRACES_EXPORTER=none", "EXPORTER_OTLP_ENDPOINT=http://a.example"}, "off"},
		{[]string{on}, "sampled"},
		{[]string{"TRACES_EXPORTER=console, OTLP", "TRACES_SAMPLER=ALWAYS_OFF"}, "unsampled"},
		{[]string{on, "TRACES_SAMPLER=always_off"}, "unsampled"},
		{[]string{on, "TRACES_SAMPLER=parentbased_always_off"}, "sampled"},
		{[]string{on, "TRACES_SAMPLER=traceidratio", "TRACES_SAMPLER_ARG=0.5"}, "unsampled"},
		{[]string{on, "TRACES_SAMPLER=traceidratio", "TRACES_SAMPLER_ARG=0.6"}, "sampled"},
		{[]string{on, "TRACES_SAMPLER=traceidratio", "TRACES_SAMPLER_ARG=NaN"}, "warned"},
		{[]string{on, "EXPORTER_OTLP_PROTOCOL=grpc"}, "warned"},
		{[]string{on, "EXPORTER_OTLP_HEADERS=dummy"}, "warned"},
		{[]string{"EXPORTER_OTLP_TRACES_ENDPOINT=dummy:4318"}, "warned"},
	} {
		got := "unsampled"
		switch tracer, log := tracerWith(t, test.variables...); {
		case strings.Contains(log, "dummy"):
			got = log
		case log != "":
			got = "warned"
		case tracer == nil:
			got = "off"
		case tracer.Start(parent).sampled:
			got = "sampled"
		}
		if got != test.want {
			t.Errorf("%v: got %s, want %s", test.variables, got, test.want)
		}
	}
}

func TestAFullQueueDropsSpans(t *testing.T) {
	tracer, _ := tracerWith(t, "TRACES_EXPORTER=otlp")
	for range maxQueued + 3 {
		tracer.End(tracer.Start(), "call", time.Now(), nil)
	}
	if got := tracer.Dropped(); got != 3 {
		t.Errorf("%d dropped", got)
	}
}

func FuzzTraceparent(f *testing.F) {
	for _, seed := range []string{parent, parent + "-x", "01" + parent[2:] + "-x", "ff" + parent[2:], strings.ToUpper(parent), parent[:36] + "0000000000000000-01"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, ok := parseTraceparent(text)
		if ok && (s.Traceparent()[2:53] != text[2:53] || s.id == [8]byte{} || text[:2] == "ff" || text[:2] == "00" && len(text) != len(parent)) {
			t.Errorf("%q is read as %s", text, s.Traceparent())
		}
	})
}

func BenchmarkCount(b *testing.B) {
	var m Metrics
	for b.Loop() {
		m.Count(Call{"files", "low", "allow", "ok"}, time.Millisecond)
	}
}
