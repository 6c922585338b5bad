// Package proxy is mcpgate itself: it merges MCP servers into one, and lets each
// tool call run, asks a person, or denies it.
//
// Make a [Proxy] from a config, and serve it on stdio or over HTTP. A program
// that embeds it can bring its own [Approver] and [Recorder].
package proxy
