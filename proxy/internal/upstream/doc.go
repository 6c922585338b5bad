// Package upstream keeps one MCP server running and carries requests to it.
//
// A [Server] supervises one connection at a time, over stdio, Streamable HTTP or
// HTTP+SSE. Its callers see one protocol: how messages travel in the handshake
// era and in the modern one (revision 2026-07-28 on) ends here.
package upstream
