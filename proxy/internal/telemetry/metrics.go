package telemetry

import (
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Status is the proxy's state at the time of a scrape.
type Status struct {
	// ServersUp has the servers that all callers share.
	ServersUp                                  map[string]bool
	StoreUp                                    bool
	Sessions, RequestsRunning, ServerInstances int
	Unauthorized, WebhookFailures              uint64
}

type callMetrics struct {
	total    *prometheus.CounterVec
	duration *prometheus.HistogramVec
	// last spares the next call, which is mostly alike, the lookups by label.
	last atomic.Pointer[series]
}

type series struct {
	labels   [4]string
	total    prometheus.Counter
	duration prometheus.Observer
}

// MetricsHandler starts the counting of calls, and returns a handler that calls
// status once for each scrape. The handler checks no credentials.
func (t *Telemetry) MetricsHandler(status func() Status) http.Handler {
	t.metrics.CompareAndSwap(nil, &callMetrics{
		total: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "mcpgate_calls_total", Help: "Tool calls that have ended.",
		}, []string{"server", "level", "decision", "outcome"}),
		duration: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "mcpgate_call_duration_seconds", Help: "How long tool calls took, with any wait for approval.",
			Buckets: []float64{0.001, 0.005, 0.025, 0.1, 0.25, 1, 5, 15, 60, 300},
		}, []string{"server"}),
	})
	calls, registry := t.metrics.Load(), prometheus.NewRegistry()
	liveHeap := collectors.GoRuntimeMetricsRule{Matcher: regexp.MustCompile(`^/gc/heap/live:bytes$`)}
	registry.MustRegister(calls.total, calls.duration, statusCollector{status, t.tracer},
		collectors.NewGoCollector(collectors.WithGoCollectorRuntimeMetrics(liveHeap)))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

func (m *callMetrics) count(call EndedCall) {
	s, labels := m.last.Load(), [...]string{call.Server, call.Level, call.Decision, call.Outcome}
	if s == nil || s.labels != labels {
		server := label(call.Server)
		s = &series{labels, m.total.WithLabelValues(server, call.Level, call.Decision, call.Outcome), m.duration.WithLabelValues(server)}
		m.last.Store(s)
	}
	s.total.Inc()
	s.duration.Observe(time.Since(call.Began).Seconds())
}

// label makes a server's name safe for Prometheus's client, which panics on invalid UTF-8.
func label(server string) string { return strings.ToValidUTF8(server, "?") }

type statusCollector struct {
	status func() Status
	tracer *tracer
}

// Describe sends nothing, so that registering does not ask for the status.
func (statusCollector) Describe(chan<- *prometheus.Desc) {}

func (c statusCollector) Collect(out chan<- prometheus.Metric) {
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
	send := func(name string, kind prometheus.ValueType, value float64, help string) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), kind, value)
	}
	s := c.status()
	send("mcpgate_store_up", gauge, oneIf(s.StoreUp), "Whether the store answers.")
	send("mcpgate_sessions", gauge, float64(s.Sessions), "Open sessions.")
	send("mcpgate_requests_running", gauge, float64(s.RequestsRunning), "Requests that run or wait for a person.")
	send("mcpgate_server_instances", gauge, float64(s.ServerInstances), "Running copies of servers.")
	send("mcpgate_unauthorized_total", counter, float64(s.Unauthorized), "Requests without a valid token.")
	send("mcpgate_webhook_failures_total", counter, float64(s.WebhookFailures), "Waiting calls that were not announced.")
	if c.tracer != nil {
		send("mcpgate_spans_dropped_total", counter, float64(c.tracer.exporter.dropped.Load()), "Spans that did not reach the collector.")
	}
	serverUp := prometheus.NewDesc("mcpgate_server_up", "Whether a server that all callers share can take calls.", []string{"server"}, nil)
	for server, up := range s.ServersUp {
		out <- prometheus.MustNewConstMetric(serverUp, gauge, oneIf(up), label(server))
	}
}

func oneIf(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
