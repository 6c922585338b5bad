// Package front serves MCP clients over stdio and Streamable HTTP.
//
// Its [Handler] sees one protocol: sessions, and requests that end with one
// reply. How messages travel in the handshake era and in the modern one (revision
// 2026-07-28 on) ends here. A modern request stays one [Request] across its
// input_required round trips.
package front
