// Package front serves MCP clients over stdio and Streamable HTTP.
//
// Its [Handler] sees one protocol: sessions, and requests that end with one
// reply. The differences between the handshake era and the modern one (revision
// 2026-07-28 on) end here. A modern request that needs input from its client is
// parked across the round trip, so that it stays one [Request].
package front
