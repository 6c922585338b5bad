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
	// These two must stay as they are: the process that serves the console may be of an earlier release.
	handshakeKey, handshakePath = "console greeting", "/greet"

	maxHandshake = 1 << 10
)

var (
	errUnanswered = errors.New("another mcpgate process has the console but does not answer: end it, or check that it uses the same store")
	errNotConsole = errors.New("the program on the console's port is not this user's console")
)

// handshake goes from a process to the console and back. Each side shows that it has the store's key, without giving
// away anything that signs in.
type handshake struct {
	Nonce string `json:"nonce"`
	// Page asks whether to open a page, and in the reply says so.
	Page bool   `json:"page"`
	MAC  []byte `json:"mac"`
}

// mac covers the port, so that another program cannot pass on the reply of the real console.
func (h handshake) mac(key []byte, direction string, port int) []byte {
	sum := hmac.New(sha256.New, key)
	_, _ = fmt.Fprintf(sum, "%s %d %t %s", direction, port, h.Page, h.Nonce)
	return sum.Sum(nil)
}

// shakeHands checks that the program on the last port used is the console.
func shakeHands(ctx context.Context, o Options, askPage bool) (port int, needsPage bool, err error) {
	key, err := o.Store.Key(ctx, handshakeKey)
	if err != nil {
		return 0, false, err
	}
	if port, err = lastPort(o.StateDir); err != nil {
		return 0, false, err
	}
	sent := handshake{Nonce: rand.Text(), Page: askPage}
	sent.MAC = sent.mac(key, "ask", port)
	reply, err := exchange(ctx, port, sent)
	if err != nil {
		return 0, false, err
	}
	if reply.Nonce != sent.Nonce || !hmac.Equal(reply.MAC, reply.mac(key, "reply", port)) {
		return 0, false, errNotConsole
	}
	return port, reply.Page, nil
}

func exchange(ctx context.Context, port int, sent handshake) (reply handshake, err error) {
	body, err := json.Marshal(sent)
	if err != nil {
		return reply, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, fmt.Sprintf("http://127.0.0.1:%d%s", port, handshakePath), bytes.NewReader(body))
	if err != nil {
		return reply, err
	}
	// A bare transport uses no proxy and follows no redirect.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return reply, err
	}
	defer func() { _ = response.Body.Close() }()
	if json.NewDecoder(io.LimitReader(response.Body, maxHandshake)).Decode(&reply) != nil {
		return reply, errNotConsole
	}
	return reply, nil
}

type handshakeHandler struct {
	key       []byte
	port      int
	openPages *openPages
}

func (h handshakeHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var asked handshake
	err := json.NewDecoder(io.LimitReader(r.Body, maxHandshake)).Decode(&asked)
	if err != nil || !hmac.Equal(asked.MAC, asked.mac(h.key, "ask", h.port)) {
		http.Error(w, "This address is for mcpgate's own processes.", http.StatusForbidden)
		return
	}
	reply := handshake{Nonce: asked.Nonce, Page: asked.Page && h.openPages.needsPage(r.Context())}
	reply.MAC = reply.mac(h.key, "reply", h.port)
	_ = json.NewEncoder(w).Encode(reply)
}
