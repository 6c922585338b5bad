package load

import (
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	requestTimeout = time.Minute
	maxMessage     = 256 << 20
)

// message is an incoming JSON-RPC message, decoded in one pass.
type message struct {
	ID     json.RawMessage
	Method string
	Error  json.RawMessage
	Result *result

	arrived time.Time // when its last byte was read, before decoding
}

// result holds the fields read from initialize, tools/list and tools/call.
type result struct {
	ProtocolVersion string
	Tools           []struct{ Name string }
	NextCursor      string
	Content         []struct{ Text string }
	IsError         bool
}

func decode(data []byte) (*message, error) {
	m := &message{arrived: time.Now()}
	if err := json.Unmarshal(data, m); err != nil {
		return nil, fmt.Errorf("bad message %.80q: %w", data, err)
	}
	return m, nil
}

// A transport sends one message and returns the reply that carries id.
// An empty id marks a notification, which has no reply.
type transport interface {
	send(ctx context.Context, id string, body []byte) (*message, error)
}

type client struct {
	transport
	lastID atomic.Int64
}

// request returns a result and the time from sending to its last byte.
func (c *client) request(ctx context.Context, method, params string) (*result, time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	id := fmt.Sprint(c.lastID.Add(1))
	body := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"method":%q,"params":%s}`, id, method, params)
	start := time.Now()
	m, err := c.send(ctx, id, body)
	switch {
	case err != nil:
		return nil, 0, fmt.Errorf("%s: %w", method, err)
	case m.Result == nil:
		return nil, 0, fmt.Errorf("%s: no result: %.200s", method, m.Error)
	}
	return m.Result, m.arrived.Sub(start), nil
}

func (c *client) initialize(ctx context.Context) error {
	_, _, err := c.request(ctx, "initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	if err == nil {
		_, err = c.send(ctx, "", []byte(`{"jsonrpc":"2.0","method":"notifications/initialized"}`))
	}
	return err
}

// listTools returns the names on every page and the pages' summed latency.
func (c *client) listTools(ctx context.Context) (names []string, total time.Duration, err error) {
	for params := "{}"; ; {
		res, took, err := c.request(ctx, "tools/list", params)
		if err != nil {
			return nil, 0, err
		}
		total += took
		for _, t := range res.Tools {
			names = append(names, t.Name)
		}
		if res.NextCursor == "" {
			return names, total, nil
		}
		params = `{"cursor":` + string(wire.Quote(res.NextCursor)) + `}`
	}
}
