package factor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/hotp"
	"github.com/pquerna/otp/totp"

	"github.com/mcpgate/mcpgate/internal/store"
)

const (
	totpID      = "totp"
	stepSeconds = 30

	// After freeTries wrong codes in a row, each further one doubles the wait, up to about 17 hours.
	freeTries    = 5
	firstLockout = time.Minute
	maxDoublings = 10
)

var (
	// ErrWrongCode reports a one-time code that does not match.
	ErrWrongCode = errors.New("wrong one-time code: check the entry in your authenticator, and this machine's clock")
	// ErrUsedCode reports a one-time code that is no newer than one already accepted.
	ErrUsedCode = errors.New("that one-time code has been used: wait for the next one")
)

// LockedError reports that no code is tried for now, after too many wrong ones.
type LockedError struct{ Until time.Time }

func (e *LockedError) Error() string {
	return fmt.Sprintf("too many wrong one-time codes: try again after %s", e.Until.Format(time.DateTime))
}

// NewTOTP makes a secret for a person to put in their authenticator. Nothing is stored until [Service.AddTOTP].
func NewTOTP(principal string) (*otp.Key, error) {
	return totp.Generate(totp.GenerateOpts{Issuer: "mcpgate", AccountName: principal, Period: stepSeconds})
}

// AddTOTP enrols secret, in place of any earlier one, if code shows that the authenticator has it.
// proof may be nil for a principal's first factor; a wrong code does not spend it.
func (s *Service) AddTOTP(ctx context.Context, principal, secret, code string, proof *Proof) error {
	step, ok := matchStep(secret, code, s.now())
	if !ok {
		return ErrWrongCode
	}
	return s.put(ctx, principal, store.Factor{ID: totpID, Credential: []byte(secret), LastStep: step}, proof)
}

// CheckCode accepts each one-time code once, in whichever process it is given.
func (s *Service) CheckCode(ctx context.Context, principal, code string) (*Proof, error) {
	var refusal error // apart from the edit's error, which would roll back the count of failures
	err := s.store.EditFactors(ctx, principal, func(factors []store.Factor) ([]store.Factor, error) {
		i := slices.IndexFunc(factors, hasID(totpID))
		if i < 0 {
			return nil, ErrNotEnrolled
		}
		refusal = try(&factors[i], code, s.now())
		return factors, nil
	})
	if err != nil {
		return nil, err
	}
	if refusal != nil {
		return nil, refusal
	}
	return newProof(principal), nil
}

func try(f *store.Factor, code string, now time.Time) error {
	if now.Before(f.LockedUntil) {
		return &LockedError{Until: f.LockedUntil}
	}
	step, ok := matchStep(string(f.Credential), code, now)
	switch {
	case !ok:
		if f.Failures++; f.Failures >= freeTries {
			f.LockedUntil = now.Add(firstLockout << min(f.Failures-freeTries, maxDoublings))
		}
		return ErrWrongCode
	case step <= f.LastStep:
		return ErrUsedCode
	}
	f.LastStep, f.Failures = step, 0
	return nil
}

// matchStep finds the time step that code belongs to, allowing for a clock one step off.
func matchStep(secret, code string, now time.Time) (int64, bool) {
	code = strings.ReplaceAll(code, " ", "")
	current := now.Unix() / stepSeconds
	for step := current + 1; step >= current-1; step-- {
		if hotp.Validate(code, uint64(step), secret) {
			return step, true
		}
	}
	return 0, false
}
