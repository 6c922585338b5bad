//go:build linux

package soak

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// client is one principal. A modern one picks any replica for each request, and the others stay with their session's.
type client struct {
	*world
	name   string
	modern bool
	random *rand.Rand

	home, session string
}

func (c *client) work(ctx context.Context, think time.Duration) {
	for n := 0; pause(ctx, time.Duration(c.random.Int64N(int64(2*think)))); n++ {
		id := fmt.Sprintf("%s/%d", c.name, n)
		switch roll := c.random.IntN(100); {
		case roll < 65:
			c.call(c.pick(), toolRead, id)
		case roll < 95:
			c.call(c.pick(), toolWrite, id)
		default:
			c.insist(ctx, id)
		}
	}
}

// insist repeats a call that needs approval until it has run, whatever became of earlier tries, and if it can on two
// replicas at once.
func (c *client) insist(ctx context.Context, id string) {
	for range 8 {
		var twin sync.WaitGroup
		var first, second string
		if c.modern {
			other := c.pick()
			twin.Go(func() { second = c.call(other, toolDeploy, id) })
		}
		first = c.call(c.pick(), toolDeploy, id)
		if twin.Wait(); first == ran || second == ran || first == "declined" || !pause(ctx, 300*time.Millisecond) {
			return
		}
	}
}

func (c *client) pick() string {
	for {
		for _, i := range c.random.Perm(len(c.replicas)) {
			url := c.replicas[i].url.Load()
			if url != nil && (c.home == "" || c.home == *url) {
				return *url
			}
		}
		c.home, c.session = "", ""
	}
}

func (c *client) call(url, tool, id string) (status string) {
	sent := time.Now()
	defer func() { c.note(attempt{tool, id, status, sent, time.Now()}) }()
	if !c.modern && c.session == "" && !c.greet(url) {
		return lost
	}
	meta, header := "", http.Header{"Mcp-Session-Id": {c.session}}
	if c.modern {
		meta = fmt.Sprintf(`,"_meta":{%q:%q,"io.modelcontextprotocol/clientCapabilities":{}}`, wire.MetaVersion, mcptest.ModernVersion)
		header = http.Header{"Mcp-Protocol-Version": {mcptest.ModernVersion}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {tool}}
	}
	reply, _ := c.post(url, header, fmt.Sprintf(`"id":1,"method":"tools/call","params":{"name":%q,"arguments":{"id":%q}%s}`, tool, id, meta))
	switch m := (mcptest.Message{Message: reply}); {
	case m.Result == nil:
		return lost
	case m.Decision() != nil:
		return m.Decision().Get("status").Text()
	case m.IsError:
		return "unknown"
	case m.Text() != id:
		c.t.Errorf("the call %s got the result %q", id, m.Text())
	}
	return ran
}

func (c *client) greet(url string) bool {
	_, header := c.post(url, http.Header{}, fmt.Sprintf(`"id":0,"method":"initialize","params":{"protocolVersion":%q,"capabilities":{}}`, mcptest.LegacyVersion))
	if c.session = header.Get("Mcp-Session-Id"); c.session != "" {
		c.home = url
		c.post(url, http.Header{"Mcp-Session-Id": {c.session}}, `"method":"notifications/initialized"`)
	}
	return c.session != ""
}

// post sends a message once, and returns the reply if one came.
func (c *client) post(url string, header http.Header, members string) (wire.Message, http.Header) {
	// Hiding the reader's type keeps net/http from sending the body again.
	request, err := http.NewRequest(http.MethodPost, url+"/mcp", io.MultiReader(bytes.NewBufferString(`{"jsonrpc":"2.0",`+members+"}")))
	if err != nil {
		panic(err)
	}
	request.Header = header
	header.Set("Content-Type", "application/json")
	header.Set("Authorization", "Bearer "+keyOf(c.name))
	response, err := c.web.Do(request)
	if err != nil {
		return wire.Message{}, nil
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body) // half of one does not parse
	if _, event, streamed := bytes.Cut(body, []byte("\ndata: ")); streamed {
		body = event
	}
	reply, _ := wire.Parse(bytes.TrimSpace(body))
	return reply, response.Header
}

func keyOf(name string) string { return "dummy-key-of-" + name }

func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
