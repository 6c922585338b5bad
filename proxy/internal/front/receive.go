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

// reject answers a message that could not be parsed. If it was a reply, the
// question that it answers fails instead.
func (s *Session) reject(m *wire.Message, err error, out stream) {
	failure := unreadable(err)
	if id, ok := m.ID.Int(); ok && m.Method == "" && !errors.Is(err, wire.ErrNotRPC) {
		if answer := s.takeAsk(id); answer != nil {
			answer <- &wire.Message{Error: failure.Raw}
			out.drop()
			return
		}
	}
	s.refuse(m, failure, out)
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
	strict := m.CheckStrict()
	if strict == nil && m.IsRequest() && !m.Raw.Get("jsonrpc").Is("2.0") {
		strict = errors.New(`a request needs "jsonrpc": "2.0"`)
	}
	switch {
	case m.IsRequest() && strict != nil:
		s.refuse(m, wire.Errorf(wire.CodeInvalidRequest, "%v", strict), out)
		return nil, false
	case m.IsRequest():
		return s.accept(m, out)
	case m.Method == "" && strict != nil:
		s.answered(&wire.Message{ID: m.ID, Error: wire.Errorf(wire.CodeInvalidRequest, "%v", strict).Raw})
	case m.Method == "":
		s.answered(m)
	case strict != nil:
	case m.Method == "notifications/initialized":
		s.markInitialized()
	case m.Method == "notifications/cancelled":
		s.cancel(m.Params.Get("requestId"))
	default:
		s.handler.Notified(m.Method, m.Params)
	}
	out.drop()
	return nil, false
}

func (s *Session) accept(m *wire.Message, out stream) (*Request, bool) {
	meta := m.Params.Get("_meta")
	client, err := s.clientOf(m, meta)
	if err != nil {
		s.refuse(m, err, out)
		return nil, false
	}
	r := &Request{
		Session: s, Method: m.Method, Params: m.Params, Client: client, Peer: s.peer,
		id: m.ID, token: validID(meta.Get("progressToken")), out: out,
	}
	if r.Peer == 0 {
		r.Peer = lastPeer.Add(1)
	}
	switch parked, err := s.resume(r); {
	case err != nil:
		s.refuse(m, err, out)
		return nil, false
	case parked != nil:
		return parked, false
	case !s.track(r):
		out.drop()
		return nil, false
	}
	return r, true
}

// clientOf checks a request against the rules of its era, and says who made it.
func (s *Session) clientOf(m *wire.Message, meta wire.JSON) (*wire.Client, *wire.Error) {
	switch {
	case validID(m.ID) == nil:
		return nil, wire.Errorf(wire.CodeInvalidRequest, "a request's id must be a string or a number")
	case m.Params != nil && m.Params.Kind() != '{' && m.Params.Kind() != 'n':
		return nil, wire.Errorf(wire.CodeInvalidParams, "params must be an object")
	case isModern(m.Method, meta) || s.out == nil:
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
		WithData(wire.Object("supported", supportedVersions()).With("requested", wire.Quote(requested)))
}
