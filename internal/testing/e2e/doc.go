// Package e2e holds only tests. They build the mcpgate binary and drive it from
// outside: with real MCP clients, in front of real servers, and under SIGKILL.
package e2e
