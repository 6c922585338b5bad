package front

import (
	"errors"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// handshakeOnly holds the methods that the modern era dropped.
var handshakeOnly = []string{
	"initialize", "ping", "logging/setLevel", "resources/subscribe", "resources/unsubscribe", "tasks/result", "tasks/list",
}

// unreadable is the error for a message that could not be read or parsed.
func unreadable(err error) *wire.Error {
	if errors.Is(err, wire.ErrSyntax) {
		return wire.Errorf(wire.CodeParse, "the message is %v", err)
	}
	return wire.Errorf(wire.CodeInvalidRequest, "%v", err)
}

// reject answers a message that could not be parsed, unless it fails a question.
func (s *Session) reject(m *wire.Message, err error, out stream) {
	if s.failQuestion(m, err) {
		out.drop()
	} else {
		s.refuse(m, unreadable(err), out)
	}
}

// failQuestion reports whether an unreadable message is a client's reply to us. If
// so, the question that it answers fails.
func (s *Session) failQuestion(m *wire.Message, err error) bool {
	return m.Method == "" && !errors.Is(err, wire.ErrNotRPC) && s.answer(wire.Reply{ID: m.ID, Error: unreadable(err).Raw})
}

func (s *Session) refuse(m *wire.Message, err *wire.Error, out stream) {
	s.handler.Refused(m, err)
	out.reply(wire.Reply{ID: validID(m.ID), Error: err.Raw})
}

func validID(id wire.JSON) wire.JSON {
	if id.Kind() == '"' || id.Kind() == '0' {
		return id
	}
	return nil
}

// receive takes a parsed message, whose memory it keeps. For a request it returns
// what serves it, and whether that is new and has yet to be handled. Otherwise
// out has been answered or dropped.
func (s *Session) receive(m *wire.Message, out stream) (r *Request, isNew bool) {
	if !m.IsRequest() {
		_ = s.deliver(m) // nothing may be sent in answer
		out.drop()
		return nil, false
	}
	meta := m.Params.Get("_meta")
	client, err := s.clientOf(m, meta)
	if err != nil {
		s.refuse(m, err, out)
		return nil, false
	}
	r = &Request{
		Session: s, Method: m.Method, Params: m.Params, Client: client, Peer: s.peer,
		id: m.ID, token: validID(meta.Get("progressToken")), out: out,
	}
	if s.Stateless() {
		r.Peer = lastPeer.Add(1)
	}
	switch earlier, err := s.resume(r); {
	case err != nil:
		s.refuse(m, err, out)
		return nil, false
	case earlier != nil:
		return earlier, false
	case !s.track(r):
		out.drop()
		return nil, false
	}
	return r, true
}

// deliver takes a notification or a reply, unless parsers could disagree on it.
func (s *Session) deliver(m *wire.Message) error {
	if err := m.CheckStrict(); err != nil {
		s.failQuestion(m, err)
		return err
	}
	switch m.Method {
	case "":
		s.answer(wire.Reply{ID: m.ID, Result: m.Result, Error: m.Error})
	case "notifications/initialized":
		s.markInitialized()
	case "notifications/cancelled":
		s.cancel(m.Params.Get("requestId"))
	default:
		s.handler.Notified(m.Method, m.Params)
	}
	return nil
}

// clientOf checks a request against the rules of its era, and says who made it.
func (s *Session) clientOf(m *wire.Message, meta wire.JSON) (*wire.Client, *wire.Error) {
	switch err := m.CheckStrict(); {
	case err != nil:
		return nil, unreadable(err)
	case !m.Raw.Get("jsonrpc").Is("2.0"):
		return nil, wire.Errorf(wire.CodeInvalidRequest, `a request needs "jsonrpc": "2.0"`)
	case validID(m.ID) == nil:
		return nil, wire.Errorf(wire.CodeInvalidRequest, "a request's id must be a string or a number")
	case m.Params != nil && m.Params.Kind() != '{' && m.Params.Kind() != 'n':
		return nil, wire.Errorf(wire.CodeInvalidParams, "params must be an object")
	case isModern(m.Method, meta) || s.Stateless():
		return modernClient(m.Method, meta)
	case m.Method == "initialize":
		s.client.Store(&wire.Client{
			Version: mcp.NegotiateLegacyVersion(m.Params.Get("protocolVersion").Text()),
			Info:    m.Params.Get("clientInfo"), Capabilities: m.Params.Get("capabilities"),
		})
	case m.Method != "ping":
		s.markInitialized() // some clients never say so
	}
	return s.Client(), nil
}

func isModern(method string, meta wire.JSON) bool {
	if method == "server/discover" || method == "subscriptions/listen" {
		return true
	}
	version := meta.Get(wire.MetaVersion)
	if version == nil {
		return meta.Get(wire.MetaCapabilities) != nil && method != "initialize"
	}
	return !hasHandshake(version.Text())
}

func hasHandshake(version string) bool {
	return mcp.IsValidProtocolVersion(version) && !mcp.IsModernProtocol(version)
}

func modernClient(method string, meta wire.JSON) (*wire.Client, *wire.Error) {
	client := &wire.Client{
		Modern: true, Version: meta.Get(wire.MetaVersion).Text(), Info: meta.Get(wire.MetaClientInfo),
		Capabilities: meta.Get(wire.MetaCapabilities), LogLevel: meta.Get(wire.MetaLogLevel).Text(),
	}
	switch {
	case client.Version != "" && client.Version != mcp.ProtocolVersion20260728:
		return nil, unsupportedVersion(client.Version)
	case client.Version == "" || client.Capabilities.Kind() != '{':
		return nil, wire.Errorf(wire.CodeInvalidParams, "params._meta needs %s and %s", wire.MetaVersion, wire.MetaCapabilities)
	case client.LogLevel != "" && wire.Severity(client.LogLevel) < 0:
		return nil, wire.Errorf(wire.CodeInvalidParams, "%q is not a log level", client.LogLevel)
	case slices.Contains(handshakeOnly, method):
		return nil, wire.Errorf(wire.CodeMethodNotFound, "%s is not part of revision %s", method, client.Version)
	}
	return client, nil
}

func unsupportedVersion(requested string) *wire.Error {
	return wire.Errorf(wire.CodeUnsupportedVersion, "Unsupported protocol version").
		WithData(wire.Object("supported", supportedVersions).With("requested", wire.Quote(requested)))
}
