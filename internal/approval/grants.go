package approval

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval/place"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// longestSession expires the grants of a process that died without ending its session.
const longestSession = 7 * 24 * time.Hour

// Grant is a stored approval that covers later calls.
type Grant struct {
	ID string `json:"id"`
	// Choice is Session, Always, or Trust, which covers a server and has no tool or scope.
	Choice Choice `json:"choice"`
	Subject
	Scope   gate.Grant `json:"scope,omitzero"`
	By      string     `json:"by"`
	Created time.Time  `json:"created"`
	Expires time.Time  `json:"expires,omitzero"`
}

// Covers says in words, on one line, what the grant allows.
func (g Grant) Covers() string {
	switch {
	case g.Choice == Trust:
		return "the server's word on what its tools do"
	case g.Place.Digest == "":
		return wire.Visible(g.Scope.String()) + "; unconfirmed: its next call asks where it applies"
	case g.Place.Folder != "":
		return wire.Visible(g.Scope.String() + "; the server runs in " + g.Place.Folder)
	}
	return wire.Visible(g.Scope.String())
}

// GrantsFor reads the grants that hold for subject and may cover one of needs, for [gate.Call.Grants]. Its cost does not
// grow with the number of other grants.
func (s *Service) GrantsFor(ctx context.Context, subject Subject, needs []gate.Grant) ([]gate.Grant, error) {
	var lookups []string
	for _, need := range needs {
		for _, key := range coveringKeys(need) {
			lookups = append(lookups, digestOf(subject.Place.Digest, key))
		}
	}
	slices.Sort(lookups)
	return s.scopes(ctx, subject, slices.Compact(lookups))
}

// UnconfirmedFor is [Service.GrantsFor] for the grants that were stored without a place. They allow nothing until
// a person has confirmed them: see [Question.OfferToConfirm].
func (s *Service) UnconfirmedFor(ctx context.Context, subject Subject, needs []gate.Grant) ([]gate.Grant, error) {
	scopes, err := s.scopes(ctx, subject, []string{""})
	var keys []string
	for _, need := range needs {
		keys = append(keys, coveringKeys(need)...)
	}
	return slices.DeleteFunc(scopes, func(g gate.Grant) bool { return !slices.Contains(keys, grantKey(g)) }), err
}

// OfferToConfirm makes q offer grants that were stored without a place. Always then moves them to q's.
func (q *Question) OfferToConfirm(grants []gate.Grant) {
	q.Unconfirmed, q.Offer = true, slices.Clone(grants)
	for i := range q.Offer {
		q.Offer[i].Always = false // the answer says how long
	}
}

func (s *Service) scopes(ctx context.Context, subject Subject, lookups []string) ([]gate.Grant, error) {
	rows, err := s.store.GrantsLike(ctx, grantRow(subject), lookups, s.now())
	grants, err := decodeAll(rows, err, grantFrom)
	var scopes []gate.Grant
	for _, g := range grants {
		if g.Choice != Trust {
			g.Scope.Always = g.Choice == Always
			scopes = append(scopes, g.Scope)
		}
	}
	return scopes, err
}

// Grants lists the grants and trust that viewer holds or gave, or everyone's for the owner, oldest first.
func (s *Service) Grants(ctx context.Context, viewer Person) ([]Grant, error) {
	rows, err := s.grantRows(ctx, viewer)
	return decodeAll(rows, err, grantFrom)
}

// Revoke takes back a grant or trust that viewer can list. Once it returns, no process decides by it.
func (s *Service) Revoke(ctx context.Context, viewer Person, id string) error {
	rows, err := s.grantRows(ctx, viewer)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(rows, func(row store.Grant) bool { return row.ID == id })
	if i < 0 {
		return ErrNotFound
	}
	if err := s.store.RevokeGrant(ctx, rows[i]); err != nil {
		return ifMissing(err, ErrNotFound)
	}
	if isTrust(rows[i]) {
		s.publishRevision()
	}
	return nil
}

// EndSession drops the grants that were given for a session.
func (s *Service) EndSession(ctx context.Context, session string) error {
	return s.store.DeleteSessionGrants(ctx, session)
}

// grantRows gives viewer's own grants and those that viewer gave to others.
func (s *Service) grantRows(ctx context.Context, viewer Person) ([]store.Grant, error) {
	rows, err := s.store.Grants(ctx, s.now())
	return slices.DeleteFunc(rows, func(row store.Grant) bool { return !viewer.owns(row.Principal) && !viewer.owns(row.By) }), err
}

// newGrants returns the grants that an answer creates.
func newGrants(q Question, a Answer, now time.Time) ([]store.Grant, error) {
	s, scopes, lasts := q.Subject, q.Offer, a.For
	switch a.Choice {
	case Session:
		lasts = cmp.Or(lasts, longestSession)
	case Always:
		s.Session = ""
	case Trust:
		s, scopes = Subject{Principal: s.Principal, Server: s.Server, ServerDigest: s.ServerDigest}, []gate.Grant{{}}
	default:
		return nil, nil
	}
	rows := make([]store.Grant, len(scopes))
	for i, scope := range scopes {
		encoded, err := encode(scope)
		if err != nil {
			return nil, err
		}
		row := grantRow(s)
		row.ID, row.Choice, row.OwnName, row.Scope = newID(), string(a.Choice), scope.Tool, encoded
		row.Digest = digestOf(row.Choice, s.Principal, s.Session, s.ServerDigest, s.Tool, s.Definition, string(encoded))
		if s.Place.Digest != "" {
			row.Replaces, row.Digest = row.Digest, digestOf(row.Digest, s.Place.Digest)
			row.Lookup = digestOf(s.Place.Digest, grantKey(scope))
		}
		row.By, row.Question, row.Created = a.By.Name, q.ID, now
		if lasts > 0 {
			row.Expires = now.Add(lasts)
		}
		rows[i] = row
	}
	return rows, nil
}

func grantRow(s Subject) store.Grant {
	return store.Grant{
		Principal: s.Principal, Session: s.Session, Server: s.Server, ServerDigest: s.ServerDigest,
		Place: s.Place.Digest, Folder: s.Place.Folder, Tool: s.Tool, Definition: s.Definition,
	}
}

func grantFrom(row store.Grant) (Grant, error) {
	g := Grant{
		ID: row.ID, Choice: Choice(row.Choice), By: row.By, Created: row.Created, Expires: row.Expires,
		Subject: Subject{
			Principal: row.Principal, Session: row.Session, Server: row.Server, ServerDigest: row.ServerDigest,
			Place: place.Place{Digest: row.Place, Folder: row.Folder}, Tool: row.Tool, Definition: row.Definition,
		},
	}
	err := json.Unmarshal(row.Scope, &g.Scope)
	return g, err
}
