package console

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
)

const (
	greetingKey = "console greeting"
	maxGreeting = 1 << 10
)

var (
	errUnanswered = errors.New("another mcpgate process has the console but does not answer: end it, or check that it uses the same store")
	errStranger   = errors.New("the program on the console's port is not this user's console")
)

// greeting goes from a process to the console and back. Each side shows that it has the store's key, without giving
// away anything that signs in.
type greeting struct {
	Nonce string `json:"nonce"`
	// Page asks whether to open a page, and in the reply says so.
	Page bool   `json:"page"`
	MAC  []byte `json:"mac"`
}

// mac covers the port, so that a stranger cannot pass on the reply of the real console.
func (g greeting) mac(key []byte, direction string, port int) []byte {
	h := hmac.New(sha256.New, key)
	_, _ = fmt.Fprintf(h, "%s %d %t %s", direction, port, g.Page, g.Nonce)
	return h.Sum(nil)
}

// sighting is a console that has proved itself.
type sighting struct {
	port      int
	needsPage bool
}

func greet(ctx context.Context, o Options, summon bool) (sighting, error) {
	key, err := o.Store.Key(ctx, greetingKey)
	if err != nil {
		return sighting{}, err
	}
	port, err := lastPort(o.StateDir)
	if err != nil {
		return sighting{}, err
	}
	sent := greeting{Nonce: rand.Text(), Page: summon}
	sent.MAC = sent.mac(key, "ask", port)
	reply, err := exchange(ctx, port, sent)
	if err != nil {
		return sighting{}, err
	}
	if reply.Nonce != sent.Nonce || !hmac.Equal(reply.MAC, reply.mac(key, "reply", port)) {
		return sighting{}, errStranger
	}
	return sighting{port: port, needsPage: reply.Page}, nil
}

func exchange(ctx context.Context, port int, sent greeting) (reply greeting, err error) {
	body, err := json.Marshal(sent)
	if err != nil {
		return reply, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, fmt.Sprintf("http://127.0.0.1:%d/greet", port), bytes.NewReader(body))
	if err != nil {
		return reply, err
	}
	// A bare transport uses no proxy and follows no redirect.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return reply, err
	}
	defer func() { _ = response.Body.Close() }()
	if json.NewDecoder(io.LimitReader(response.Body, maxGreeting)).Decode(&reply) != nil {
		return reply, errStranger
	}
	return reply, nil
}

type greeter struct {
	key      []byte
	port     int
	audience *audience
}

func (g greeter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var asked greeting
	err := json.NewDecoder(io.LimitReader(r.Body, maxGreeting)).Decode(&asked)
	if err != nil || !hmac.Equal(asked.MAC, asked.mac(g.key, "ask", g.port)) {
		http.Error(w, "This address is for mcpgate's own processes.", http.StatusForbidden)
		return
	}
	reply := greeting{Nonce: asked.Nonce, Page: asked.Page && g.audience.needsPage(r.Context())}
	reply.MAC = reply.mac(g.key, "reply", g.port)
	_ = json.NewEncoder(w).Encode(reply)
}
