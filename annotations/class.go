package annotations

import (
	"fmt"
	"slices"
	"strings"
)

// Class is the kind of thing that a tool does. The empty string is no class.
type Class string

// The classes, from least to most risky.
const (
	ReadOnly    Class = "read_only"    // reads data
	SearchOnly  Class = "search_only"  // searches an index
	ComputeOnly Class = "compute_only" // works on its arguments alone
	DraftOnly   Class = "draft_only"   // saves a draft that nobody receives

	WriteLocal    Class = "write_local"    // changes files on this machine
	WriteInternal Class = "write_internal" // changes records in the user's own systems

	WriteExternal    Class = "write_external"     // publishes, or changes what others rely on
	Communication    Class = "communication"      // sends a message to people
	NetworkOpenWorld Class = "network_open_world" // reaches any address
	ProcessExecution Class = "process_execution"  // runs code or commands

	Destructive       Class = "destructive"        // deletes or discards for good
	Financial         Class = "financial"          // moves or commits money
	IdentityAccess    Class = "identity_access"    // changes who may do what
	PrivilegedAdmin   Class = "privileged_admin"   // administers a system, or deploys to it
	SecuritySensitive Class = "security_sensitive" // reveals or changes secrets
)

var classes = [...]Class{
	ReadOnly, SearchOnly, ComputeOnly, DraftOnly,
	WriteLocal, WriteInternal,
	WriteExternal, Communication, NetworkOpenWorld, ProcessExecution,
	Destructive, Financial, IdentityAccess, PrivilegedAdmin, SecuritySensitive,
}

// Classes returns the fifteen classes, from least to most risky, in a new slice.
func Classes() []Class { return slices.Clone(classes[:]) }

// ParseClass returns the class with the given name, such as "read_only".
func ParseClass(name string) (Class, error) {
	if slices.Contains(classes[:], Class(name)) {
		return Class(name), nil
	}
	names := make([]string, len(classes))
	for i, c := range classes {
		names[i] = string(c)
	}
	return "", fmt.Errorf("unknown class %q: use one of %s", name, strings.Join(names, ", "))
}

// Level returns the class's level. No class, or an unknown one, is High.
func (c Class) Level() Level {
	switch c {
	case ReadOnly, SearchOnly, ComputeOnly, DraftOnly:
		return Low
	case WriteLocal, WriteInternal:
		return Medium
	case Destructive, Financial, IdentityAccess, PrivilegedAdmin, SecuritySensitive:
		return Critical
	default:
		return High
	}
}
