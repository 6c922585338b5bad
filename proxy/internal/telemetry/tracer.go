package telemetry

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	maxQueued   = 2048
	maxBatch    = 512
	maxAnswer   = 64 << 10
	exportEvery = time.Second
	exportWait  = 3 * time.Second

	kindServer, statusError = 2, 2
)

// Tracer sends spans to a collector. A slow collector costs spans, and never a call's time.
type Tracer struct {
	settings
	log     *slog.Logger
	queue   chan spanJSON
	dropped atomic.Uint64
	failing bool
}

type spanJSON struct {
	TraceID    string      `json:"traceId"`
	SpanID     string      `json:"spanId"`
	Parent     string      `json:"parentSpanId,omitempty"`
	Name       string      `json:"name"`
	Kind       int         `json:"kind"`
	Start      int64       `json:"startTimeUnixNano,string"`
	End        int64       `json:"endTimeUnixNano,string"`
	Attributes []attribute `json:"attributes"`
	Status     struct {
		Code int `json:"code,omitempty"`
	} `json:"status"`
}

type attribute struct {
	Key   string `json:"key"`
	Value struct {
		Text string `json:"stringValue"`
	} `json:"value"`
}

func attributesOf(values map[string]string) []attribute {
	list := make([]attribute, 0, len(values))
	for key, value := range values {
		if value != "" {
			a := attribute{Key: key}
			a.Value.Text = value
			list = append(list, a)
		}
	}
	return list
}

// NewTracer returns nil unless the standard OTEL_ variables ask for traces in a way that can be served. The caller
// must call [Tracer.Run].
func NewTracer(log *slog.Logger) *Tracer {
	if !wanted() {
		return nil
	}
	s, err := readSettings()
	if err != nil {
		log.Warn("traces are off", "error", err)
		return nil
	}
	return &Tracer{settings: s, log: log, queue: make(chan spanJSON, maxQueued)}
}

// End queues a span. Empty attributes are left out, and one called error.type marks the span as failed.
func (t *Tracer) End(s *Span, name string, began time.Time, attributes map[string]string) {
	if !s.sampled {
		return
	}
	span := spanJSON{
		TraceID: hex.EncodeToString(s.trace[:]), SpanID: hex.EncodeToString(s.id[:]), Name: name, Kind: kindServer,
		Start: began.UnixNano(), End: began.Add(time.Since(began)).UnixNano(), Attributes: attributesOf(attributes),
	}
	if s.parent != [8]byte{} {
		span.Parent = hex.EncodeToString(s.parent[:])
	}
	if attributes["error.type"] != "" {
		span.Status.Code = statusError
	}
	select {
	case t.queue <- span:
	default:
		t.dropped.Add(1)
	}
}

// Dropped counts the spans that did not reach the collector, or that it rejected.
func (t *Tracer) Dropped() uint64 { return t.dropped.Load() }

// Run exports until stop is closed, and then what is left.
func (t *Tracer) Run(stop <-chan struct{}) {
	tick := time.NewTicker(exportEvery)
	defer tick.Stop()
	var batch []spanJSON
	for {
		select {
		case span := <-t.queue:
			if batch = append(batch, span); len(batch) < maxBatch {
				continue
			}
		case <-tick.C:
		case <-stop:
			for range len(t.queue) {
				batch = append(batch, <-t.queue)
			}
			t.export(batch)
			return
		}
		t.export(batch)
		batch = batch[:0]
	}
}

// export logs the first of a run of failures.
func (t *Tracer) export(batch []spanJSON) {
	if len(batch) == 0 {
		return
	}
	err := t.post(batch)
	if err != nil {
		t.dropped.Add(uint64(len(batch)))
		if !t.failing {
			t.log.Warn("traces do not reach the collector; check OTEL_EXPORTER_OTLP_ENDPOINT", "error", err)
		}
	}
	t.failing = err != nil
}

func (t *Tracer) post(batch []spanJSON) error {
	spans, spansErr := json.Marshal(batch)
	resource, resourceErr := json.Marshal(attributesOf(t.resource))
	scope := wire.Object("scope", wire.Object("name", wire.Quote("mcpgate"))).With("spans", spans)
	body := wire.Object("resourceSpans", wire.Array(wire.Object("resource", wire.Object("attributes", resource)).With("scopeSpans", wire.Array(scope))))
	ctx, cancel := context.WithTimeout(context.Background(), exportWait)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.endpoint, bytes.NewReader(body))
	if err = errors.Join(err, spansErr, resourceErr); err != nil {
		return err
	}
	for name, value := range t.headers {
		request.Header.Set(name, value)
	}
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err // the URL may hold a secret
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("status %d", response.StatusCode)
	}
	t.dropped.Add(rejectedSpans(response.Body))
	return nil
}

// rejectedSpans reads the whole answer, which also keeps the connection for the next batch.
func rejectedSpans(body io.Reader) uint64 {
	var answer struct {
		PartialSuccess struct{ RejectedSpans json.Number }
	}
	text, _ := io.ReadAll(io.LimitReader(body, maxAnswer))
	_ = json.Unmarshal(text, &answer) // the status has said that the batch arrived
	rejected, _ := strconv.ParseUint(answer.PartialSuccess.RejectedSpans.String(), 10, 64)
	return rejected
}
