// Package annotations says what an MCP tool is: its risk [Class] and [Level].
//
// [ParseTool] reads a definition from a tools/list result. [Assess] joins the
// tool's hints with what its name, description and schema show, and gives the
// class with a reason. It is deterministic and offline. All of that evidence is
// the server's own claim; how far to believe it is the caller's decision.
//
// A [Registry] holds the level of each tool, and [AutoApprove] compares a level
// with a threshold.
package annotations
