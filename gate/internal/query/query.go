// Package query holds what the inspectors of GraphQL, MongoDB and Redis share:
// their report, and the judgement of a field by its name.
package query

import (
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
)

// MaxInput is the length in bytes of the longest text that is parsed.
const MaxInput = 256 << 10

// maxGrants bounds a report. Further effects are kept by class, and no grant covers them.
const maxGrants = 32

// Effect is one thing that a query does.
type Effect struct {
	Class annotations.Class
	// Reason is a sentence. Of the caller's text it repeats only a plain name.
	Reason string
	// Grant names the effect for a yes that is kept. It is empty where no name would say what that covers.
	Grant string
}

// Report is what a query does. The zero value has found nothing.
type Report struct {
	Effects []Effect
	// Unread, unless empty, says in a sentence why the query may do more than Effects show.
	Unread string
}

// Add records an effect, unless one with that class and grant is there.
func (r *Report) Add(class annotations.Class, reason, grant string) {
	if len(r.Effects) >= maxGrants {
		grant = ""
	}
	if !slices.ContainsFunc(r.Effects, func(e Effect) bool { return e.Class == class && e.Grant == grant }) {
		r.Effects = append(r.Effects, Effect{class, reason, grant})
	}
}

// Show records that the fields or keys in a list or a path are in the result.
func (r *Report) Show(names string) {
	switch SecrecyIn(names) {
	case Secret:
		r.Add(annotations.SecuritySensitive, "It selects a password, key or other secret.", "")
	case MaybeSecret:
		r.MayShowSecret()
	}
}

// Mention records names that may or may not select what is in the result.
func (r *Report) Mention(names string) {
	if SecrecyIn(names) == Secret {
		r.MayShowSecret()
	}
}

// MayShowSecret records a doubt. It asks, as SQL that selects tokens does, where a known secret is denied.
func (r *Report) MayShowSecret() {
	r.Add(annotations.ProcessExecution, "It selects what may be credentials.", "")
}

// OnlyReads reports whether all of the query was read, and is low.
func (r Report) OnlyReads() bool {
	return r.Unread == "" && !slices.ContainsFunc(r.Effects, func(e Effect) bool { return e.Class != annotations.ReadOnly })
}

// IsPlainName reports whether a caller's name is short and simple enough for a reason or a grant.
func IsPlainName(name string) bool {
	const longest = 64
	for _, c := range []byte(name) {
		if (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') && c != '_' && c != '-' && c != '.' {
			return false
		}
	}
	return name != "" && len(name) <= longest
}

// Consequence ends a sentence about an act of the class.
func Consequence(class annotations.Class) string {
	switch class {
	case annotations.Destructive:
		return "can destroy data."
	case annotations.Financial:
		return "moves or commits money."
	case annotations.IdentityAccess:
		return "changes who has access."
	case annotations.PrivilegedAdmin:
		return "changes a live system."
	case annotations.SecuritySensitive:
		return "can expose or change secrets."
	case annotations.Communication:
		return "sends something that people receive."
	case annotations.ProcessExecution:
		return "sets something running."
	case annotations.WriteInternal:
		return "changes records."
	}
	return "may change what others see or rely on."
}
