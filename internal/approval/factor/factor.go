// Package factor keeps the second factors behind stronger authentication: one-time codes (TOTP), which it checks,
// and passkeys, whose credentials it stores for the console to check.
package factor

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
)

// Kind is a sort of factor.
type Kind string

// A principal has at most one TOTP factor, and any number of passkeys.
const (
	TOTP    Kind = "totp"
	Passkey Kind = "passkey"
)

// proofLifetime leaves time to set up a new factor after showing the old one.
const proofLifetime = 5 * time.Minute

var (
	// ErrNotEnrolled reports a principal who lacks the factor that was asked for.
	ErrNotEnrolled = errors.New("no such second factor is enrolled: add one with `mcpgate enroll`")
	// ErrProofNeeded reports a change of factors without a fresh proof from one of them.
	ErrProofNeeded = errors.New("a second factor is already enrolled: use it first, to show that it is you")
)

// Factor is an enrolled factor.
type Factor struct {
	ID      string    `json:"id"`
	Kind    Kind      `json:"kind"`
	Created time.Time `json:"created"`
	// Credential is a passkey's record as the console stored it. A TOTP secret is never given out.
	Credential []byte `json:"-"`
}

// A Proof shows that a principal has just used a factor. It is good for one action within five minutes.
type Proof struct {
	principal string
	expires   time.Time
	spent     atomic.Bool
}

// Spend uses the proof up, and reports whether it was good for principal. A nil proof is good for nobody.
func (p *Proof) Spend(principal string) bool {
	return p != nil && p.principal == principal && time.Now().Before(p.expires) && !p.spent.Swap(true)
}

func newProof(principal string) *Proof {
	return &Proof{principal: principal, expires: time.Now().Add(proofLifetime)}
}

// Service holds factors in the store. It is safe for concurrent use, also across processes.
type Service struct {
	store *store.Store
	now   func() time.Time
}

// New returns a Service on s.
func New(s *store.Store) *Service { return &Service{store: s, now: time.Now} }

// List returns a principal's factors, oldest first.
func (s *Service) List(ctx context.Context, principal string) ([]Factor, error) {
	rows, err := s.store.Factors(ctx, principal)
	factors := make([]Factor, len(rows))
	for i, row := range rows {
		factors[i] = Factor{ID: row.ID, Kind: TOTP, Created: row.Created}
		if row.ID != totpID {
			factors[i].Kind, factors[i].Credential = Passkey, row.Credential
		}
	}
	return factors, err
}

// AddPasskey stores a credential that the caller has registered. proof may be nil for a principal's first factor.
func (s *Service) AddPasskey(ctx context.Context, principal string, credentialID, credential []byte, proof *Proof) error {
	return s.put(ctx, principal, store.Factor{ID: passkeyID(credentialID), Credential: credential}, proof)
}

// UsePasskey records an assertion that the caller has verified, with the credential as it now stands.
func (s *Service) UsePasskey(ctx context.Context, principal string, credentialID, credential []byte) (*Proof, error) {
	err := s.store.EditFactors(ctx, principal, func(factors []store.Factor) ([]store.Factor, error) {
		i := slices.IndexFunc(factors, hasID(passkeyID(credentialID)))
		if i < 0 {
			return nil, ErrNotEnrolled
		}
		factors[i].Credential = credential
		return factors, nil
	})
	if err != nil {
		return nil, err
	}
	return newProof(principal), nil
}

// Remove deletes the factor with this ID. proof may come from any of the principal's factors.
func (s *Service) Remove(ctx context.Context, principal, id string, proof *Proof) error {
	return s.store.EditFactors(ctx, principal, func(factors []store.Factor) ([]store.Factor, error) {
		if !slices.ContainsFunc(factors, hasID(id)) {
			return nil, ErrNotEnrolled
		}
		if !proof.Spend(principal) {
			return nil, ErrProofNeeded
		}
		return slices.DeleteFunc(factors, hasID(id)), nil
	})
}

// Reset deletes all of a principal's factors without a proof, for one who has lost them. It is for whoever has the
// store itself, and could do so anyway.
func (s *Service) Reset(ctx context.Context, principal string) error {
	return s.store.EditFactors(ctx, principal, func([]store.Factor) ([]store.Factor, error) { return nil, nil })
}

func (s *Service) put(ctx context.Context, principal string, f store.Factor, proof *Proof) error {
	f.Created = s.now()
	return s.store.EditFactors(ctx, principal, func(factors []store.Factor) ([]store.Factor, error) {
		if len(factors) > 0 && !proof.Spend(principal) {
			return nil, ErrProofNeeded
		}
		return append(slices.DeleteFunc(factors, hasID(f.ID)), f), nil
	})
}

func hasID(id string) func(store.Factor) bool {
	return func(f store.Factor) bool { return f.ID == id }
}

func passkeyID(credentialID []byte) string {
	return "passkey-" + base64.RawURLEncoding.EncodeToString(credentialID)
}
