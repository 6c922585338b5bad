package gate

import (
	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/files"
)

// Host describes the machine that mcpgate runs on. Paths are absolute; give a
// path that goes through a symbolic link in both spellings.
type Host struct {
	// Home is what ~ stands for.
	Home string
	// Protected holds files and folders that no call may change.
	Protected []string
	// Keys holds files and folders that no call may read or change.
	Keys []string
	// Console holds the host:port addresses that no call may reach.
	Console []string
}

// Server is what the gate needs to know of an upstream server.
type Server struct {
	Name string
	// Prefix, unless empty, goes before a tool's own name to make its full
	// name, "<prefix>__<name>". See [Gate.Bind].
	Prefix string
	// Trusted means that the server's claims about its tools are believed.
	Trusted bool
	// Sandboxed satisfies [RunInSandbox].
	Sandboxed bool
	// Workspace holds the spellings of the server's workspace, which Scope has too.
	Workspace []string
	// Contained means that the workspace is in a sandbox whose network is off or gated,
	// so that a program can change nothing outside it but what Writable holds.
	Contained bool
	// PlainEnvironment means that the server was given no secret, so that a contained one may print its variables.
	PlainEnvironment bool
	// Writable holds what else the operator has let that sandbox write. No checkpoint covers it.
	Writable []string
	// OwnPermissions means that the tools are a client's own, whose permissions apply after the
	// gate. Ordinary local work is then left to those: see [Verdict.Deferred].
	OwnPermissions bool
	// Local means that the server's paths are those of this machine.
	Local bool
	// Loopback means that the server is reached on this machine, but was not
	// started here. Its paths may be this machine's, and Dirs is only a guess.
	Loopback bool
	// RiskDefault is the least level of an untrusted server's tools, and the
	// level of a tool without a class. Zero means high.
	RiskDefault annotations.Level
	// Scope holds the folders in which local writes need no prompt.
	Scope []string
	// Dirs holds the folders that a relative path may be based on: the
	// working folder first, then those named in the server's arguments.
	Dirs []string
}

// Override is the operator's word on one tool. It beats the server's claims.
type Override struct {
	// Class wins over Level where both are set.
	Class annotations.Class
	Level annotations.Level
	// Reason is a sentence on where Class comes from. Empty means the config.
	Reason string
	// Arguments says how to read arguments, by name.
	Arguments map[string]ArgumentKind
}

// ArgumentKind says which inspector reads an argument.
type ArgumentKind string

// The kinds of argument.
const (
	ArgumentSQL     ArgumentKind = "sql"
	ArgumentGraphQL ArgumentKind = "graphql"
	ArgumentMongoDB ArgumentKind = "mongodb" // a command, a shell call, or what its name says: filter, pipeline, update
	ArgumentRedis   ArgumentKind = "redis"
	ArgumentShell   ArgumentKind = "shell"
	ArgumentPath    ArgumentKind = "path"
	ArgumentURL     ArgumentKind = "url"
	ArgumentMethod  ArgumentKind = "method" // an HTTP method
	ArgumentAction  ArgumentKind = "action" // selects what the tool does
	ArgumentText    ArgumentKind = "text"   // not inspected
)

// Call holds the facts of one call. The gate only reads it.
type Call struct {
	// Arguments is valid JSON without duplicate keys, or nil.
	Arguments []byte
	// Level is the tool's entry in the registry, and zero if none was asked. If it
	// is not [Tool.Level] it raises or lowers the tool, like a level in the config,
	// but it lowers neither a critical class nor an untrusted server's tool.
	Level annotations.Level
	// Unregistered means that the registry has no entry, which raises the tool to the server's RiskDefault.
	Unregistered bool
	Principal    Principal
	// Grants holds the caller's grants for this server.
	Grants  []Grant
	History History
	// Disk shows a local server's files. With nil, paths are judged by their text alone.
	Disk Disk
	// NoCheckpoint, if not empty, says why the call could not be undone. A workspace then allows nothing.
	NoCheckpoint string
	// NewRemote means that one of [Verdict.Pushes] goes to a remote that the agent may have chosen. No rule then allows it.
	NewRemote bool
	// Spent, if not empty, says why a budget is spent.
	Spent string
	// Quarantined means that the tool's definition changed unaccepted.
	Quarantined bool
	// CarriesSecret means that the arguments hold a known secret, and
	// CarriesMask that they hold a mask that mcpgate put in place of one, or the notice of a cut.
	CarriesSecret, CarriesMask bool
	// Slow, if set, is called when validation or a condition proves not to be
	// quick, so that the caller can let other calls pass. Each has a time limit.
	Slow func()
	// Explain asks for [Verdict.Steps].
	Explain bool
	// Describe asks for a verdict's Paths and Diff even if no person need be asked.
	Describe bool
}

// Disk is a view of this machine's files, by absolute path. It has three methods:
//
//	Resolve(path string) []string // where the path may lead, with links resolved
//	ReadDir(path string) ([]fs.DirEntry, error)
//	Open(path string) (fs.File, error) // fails on all but a regular file
type Disk = files.Disk

// Principal is who makes a call.
type Principal struct {
	Name   string
	Groups []string
}

// History is what a session has done so far.
type History struct {
	ReadPrivate, SawOutside bool
	// ReadPage stands for ReadPrivate where the data was a browser's page. It may
	// be private, but acting on what a page shows is what browsing is.
	ReadPage bool
	// Contacted holds the [Verdict.Outbound] of the calls that ran.
	Contacted map[string]bool
}
