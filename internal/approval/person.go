package approval

import "slices"

// LocalPrincipal is the principal of calls that nobody signed in for.
const LocalPrincipal = "local"

// Person is someone who looks at questions or answers them.
type Person struct {
	// Name is the principal under which the person's own calls are made.
	Name   string
	Groups []string
	// Owner is set for whoever has the store itself, who sees everyone's questions, grants and drafts.
	Owner bool
}

// Owner is the person at the terminal or the local console.
func Owner() Person { return Person{Name: LocalPrincipal, Owner: true} }

// MayApprove returns why p may not approve q, or nil. Anyone who sees a question may refuse it.
func (p Person) MayApprove(q Question) error {
	switch {
	case !p.sees(q):
		return ErrNotFound
	case q.NoSelfApproval && p.Name == q.Principal:
		return ErrSelfApproval
	case len(q.Approvers) > 0 && !p.inAny(q.Approvers):
		return ErrNotApprover
	}
	return nil
}

func (p Person) sees(q Question) bool { return p.owns(q.Principal) || p.inAny(q.Approvers) }

func (p Person) owns(principal string) bool { return p.Owner || p.Name != "" && p.Name == principal }

func (p Person) inAny(groups []string) bool {
	return slices.ContainsFunc(p.Groups, func(group string) bool { return slices.Contains(groups, group) })
}
