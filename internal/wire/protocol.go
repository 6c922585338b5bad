package wire

import (
	"errors"
	"fmt"
	"slices"
)

// JSON-RPC and MCP error codes.
const (
	CodeParse                  = -32700
	CodeInvalidRequest         = -32600
	CodeMethodNotFound         = -32601
	CodeInvalidParams          = -32602
	CodeInternal               = -32603
	CodeResourceNotFound       = -32002 // before 2026-07-28, which uses CodeInvalidParams
	CodeHeaderMismatch         = -32020
	CodeMissingCapability      = -32021
	CodeUnsupportedVersion     = -32022
	CodeURLElicitationRequired = -32042 // its data holds URL elicitations
)

// Keys of _meta.
const (
	MetaVersion      = "io.modelcontextprotocol/protocolVersion"
	MetaClientInfo   = "io.modelcontextprotocol/clientInfo"
	MetaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	MetaLogLevel     = "io.modelcontextprotocol/logLevel"
	MetaServerInfo   = "io.modelcontextprotocol/serverInfo"
	MetaSubscription = "io.modelcontextprotocol/subscriptionId"
	MetaRelatedTask  = "io.modelcontextprotocol/related-task"
)

// Empty is the empty object.
var Empty = JSON("{}")

// True is the literal.
var True = JSON("true")

// Client describes a client: from its handshake, or in the modern era (revision
// 2026-07-28 on) from the request itself.
type Client struct {
	Modern             bool
	Version            string
	Info, Capabilities JSON
	// LogLevel is the least severe log message wanted; "" if it has not said.
	LogLevel string
}

// HasExtension reports whether the client declared an extension.
func (c *Client) HasExtension(name string) bool {
	return c.Capabilities.Get("extensions").Get(name) != nil
}

// Can reports whether the client declared what a server's request needs, and
// names that capability, such as "roots" or "elicitation.url".
func (c *Client) Can(method string, params JSON) (capability string, ok bool) {
	switch method {
	case "sampling/createMessage":
		features := c.Capabilities.Get("sampling")
		if params.Get("tools").Kind() == '[' {
			return "sampling.tools", features.Get("tools") != nil
		}
		return "sampling", features.Kind() == '{'
	case "roots/list":
		return "roots", c.Capabilities.Get("roots").Kind() == '{'
	case "elicitation/create":
		modes := c.Capabilities.Get("elicitation")
		switch {
		case params.Get("mode").Is("url"):
			return "elicitation.url", modes.Get("url") != nil
		case modes.Get("url") != nil:
			return "elicitation.form", modes.Get("form") != nil
		}
		return "elicitation", modes.Kind() == '{'
	}
	return method, !c.Modern // a client of the handshake era answers for itself
}

var logLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

// Severity orders log levels from 0; it is -1 for any other text.
func Severity(level string) int { return slices.Index(logLevels, level) }

// Error is a JSON-RPC error object, kept as it was sent.
type Error struct{ Raw JSON }

// Errorf returns an Error with this code.
func Errorf(code int64, format string, args ...any) *Error {
	return &Error{Object("code", Number(code)).With("message", Quote(fmt.Sprintf(format, args...)))}
}

// WithData returns the error with a data member.
func (e *Error) WithData(data JSON) *Error { return &Error{e.Raw.With("data", data)} }

// Code is the error's code, or 0.
func (e *Error) Code() int64 {
	code, _ := e.Raw.Get("code").Int()
	return code
}

func (e *Error) Error() string { return e.Raw.Get("message").Text() }

// AsError returns the JSON-RPC error in err's chain, or else an internal error
// with its text.
func AsError(err error) *Error {
	if rpc, ok := errors.AsType[*Error](err); ok {
		return rpc
	}
	return Errorf(CodeInternal, "%v", err)
}

// WithMeta returns params or a result with one key of its _meta set.
func (j JSON) WithMeta(key string, value JSON) JSON {
	return j.With("_meta", j.Get("_meta").With(key, value))
}

// InputRequired returns the result that asks a client for one input. Every
// question to a client has this form inside the proxy, whatever the era.
func InputRequired(key, method string, params JSON) JSON {
	if params == nil {
		params = Empty // some clients cannot read an input request without
	}
	request := Object("method", Quote(method)).With("params", params)
	return Object("resultType", Quote("input_required")).With("inputRequests", Object(key, request))
}

// TakesInput reports whether a modern request may be answered with input_required.
func TakesInput(method string) bool {
	return method == "tools/call" || method == "prompts/get" || method == "resources/read"
}

// Text returns a tool result that holds one text.
func Text(text string) JSON {
	return Object("content", Array(Object("type", Quote("text")).With("text", Quote(text))))
}

// Subject is the name, URI or task that a request's Mcp-Name header mirrors.
func Subject(method string, params JSON) (string, bool) {
	switch method {
	case "tools/call", "prompts/get":
		return params.Get("name").Text(), true
	case "resources/read":
		return params.Get("uri").Text(), true
	case "tasks/get", "tasks/update", "tasks/cancel":
		return params.Get("taskId").Text(), true
	}
	return "", false
}
