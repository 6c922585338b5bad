// Package telemetry writes Prometheus's text format and OpenTelemetry's OTLP/HTTP JSON. The official libraries would
// add to the start-up and memory of every process, used or not; the tests read our output with their parsers.
package telemetry

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"time"
)

// ContentType is that of [Metrics.Text].
const ContentType = "text/plain; version=0.0.4; charset=utf-8"

// bounds are the histogram's buckets, in seconds.
var bounds = [...]float64{0.001, 0.005, 0.025, 0.1, 0.25, 1, 5, 15, 60, 300}

// Call labels a call. Each value must come from a small set that no client or server can add to.
type Call struct{ Server, Level, Decision, Outcome string }

// Sample is a metric without labels. It is a counter if its name ends in _total, and else a gauge.
type Sample struct {
	Name, Help string
	Value      float64
}

// Metrics counts calls. The zero value is ready, and safe for concurrent use.
type Metrics struct {
	mu    sync.Mutex
	calls map[Call]*histogram
}

type histogram struct {
	buckets [len(bounds) + 1]uint64
	seconds float64
}

// Count adds a call that has ended.
func (m *Metrics) Count(c Call, took time.Duration) {
	bucket, _ := slices.BinarySearch(bounds[:], took.Seconds())
	m.mu.Lock()
	defer m.mu.Unlock()
	h := m.calls[c]
	if h == nil {
		if m.calls == nil {
			m.calls = map[Call]*histogram{}
		}
		h = new(histogram)
		m.calls[c] = h
	}
	h.buckets[bucket]++
	h.seconds += took.Seconds()
}

// Text writes out the calls, the samples, whether each server is up, and the runtime's own figures.
func (m *Metrics) Text(samples []Sample, serversUp map[string]bool) []byte {
	var out bytes.Buffer
	m.writeCalls(&out)
	describe(&out, "mcpgate_server_up", "gauge", "Whether a server that all callers share can take calls.")
	for _, server := range slices.Sorted(maps.Keys(serversUp)) {
		fmt.Fprintf(&out, "mcpgate_server_up{server=%s} %g\n", quote(server), Bit(serversUp[server]))
	}
	for _, s := range slices.Concat(samples, runtimeSamples()) {
		kind := "gauge"
		if strings.HasSuffix(s.Name, "_total") {
			kind = "counter"
		}
		describe(&out, s.Name, kind, s.Help)
		fmt.Fprintf(&out, "%s %g\n", s.Name, s.Value)
	}
	return out.Bytes()
}

func (m *Metrics) writeCalls(out *bytes.Buffer) {
	counted, byServer := map[string]uint64{}, map[string]*histogram{}
	m.mu.Lock()
	for c, h := range m.calls {
		labels := fmt.Sprintf("server=%s,level=%s,decision=%s,outcome=%s", quote(c.Server), quote(c.Level), quote(c.Decision), quote(c.Outcome))
		sum := cmp.Or(byServer[c.Server], new(histogram))
		byServer[c.Server] = sum
		sum.seconds += h.seconds
		for i, count := range h.buckets {
			sum.buckets[i] += count
			counted[labels] += count
		}
	}
	m.mu.Unlock()

	describe(out, "mcpgate_calls_total", "counter", "Tool calls that have ended.")
	for _, labels := range slices.Sorted(maps.Keys(counted)) {
		fmt.Fprintf(out, "mcpgate_calls_total{%s} %d\n", labels, counted[labels])
	}
	const name = "mcpgate_call_duration_seconds"
	describe(out, name, "histogram", "How long tool calls took, with any wait for approval.")
	for _, server := range slices.Sorted(maps.Keys(byServer)) {
		byServer[server].write(out, name, "server="+quote(server))
	}
}

func (h *histogram) write(out *bytes.Buffer, name, labels string) {
	var total uint64
	for i, bound := range bounds {
		total += h.buckets[i]
		fmt.Fprintf(out, "%s_bucket{%s,le=\"%g\"} %d\n", name, labels, bound, total)
	}
	total += h.buckets[len(bounds)]
	fmt.Fprintf(out, "%[1]s_bucket{%[2]s,le=\"+Inf\"} %[3]d\n%[1]s_sum{%[2]s} %[4]g\n%[1]s_count{%[2]s} %[3]d\n", name, labels, total, h.seconds)
}

func runtimeSamples() []Sample {
	read := []metrics.Sample{{Name: "/sched/goroutines:goroutines"}, {Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/total:bytes"}}
	metrics.Read(read)
	return []Sample{
		{"go_goroutines", "Goroutines that exist.", float64(read[0].Value.Uint64())},
		{"go_gc_heap_live_bytes", "Heap in use at the last garbage collection.", float64(read[1].Value.Uint64())},
		{"go_memstats_sys_bytes", "Memory that the runtime has mapped.", float64(read[2].Value.Uint64())},
	}
}

// Bit is 1 for true and 0 for false.
func Bit(set bool) float64 {
	if set {
		return 1
	}
	return 0
}

func describe(out *bytes.Buffer, name, kind, help string) {
	fmt.Fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
}

func quote(value string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value) + `"`
}
