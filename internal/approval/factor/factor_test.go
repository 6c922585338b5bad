package factor

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

const (
	secret      = "JBSWY3DPEHPK3PXP"
	otherSecret = "KRSXG5CTMVRXEZLU"
)

// pair is two processes on one database, with alice enrolled a minute ago by their clock.
type pair struct {
	t        *testing.T
	services [2]*Service
	now      time.Time
}

func withAliceEnrolled(t *testing.T, test func(*testing.T, *pair)) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		p := &pair{t: t, now: time.Unix(1_800_000_000, 0)}
		for i := range p.services {
			p.services[i] = &Service{store: db.Open(t), now: func() time.Time { return p.now }}
		}
		wantError(t, p.services[0].AddTOTP(t.Context(), "alice", secret, "12345", nil), ErrWrongCode)
		wantError(t, p.check(p.code(secret, 0)), ErrNotEnrolled)
		wantError(t, p.services[0].AddTOTP(t.Context(), "alice", secret, p.code(secret, 0), nil), nil)
		wantError(t, p.check(p.code(secret, 0)), ErrUsedCode)
		p.now = p.now.Add(time.Minute)
		test(t, p)
	})
}

func (p *pair) code(secret string, steps time.Duration) string {
	code, err := totp.GenerateCode(secret, p.now.Add(steps*stepSeconds*time.Second))
	wantError(p.t, err, nil)
	return code
}

func (p *pair) check(code string) error {
	_, err := p.services[1].CheckCode(p.t.Context(), "alice", code)
	return err
}

// race gives one code to both processes many times at once, and counts the tries that end with want.
func (p *pair) race(code string, want error) int64 {
	var (
		wg    sync.WaitGroup
		count atomic.Int64
	)
	for i := range 20 {
		wg.Go(func() {
			if _, err := p.services[i%2].CheckCode(p.t.Context(), "alice", code); errors.Is(err, want) {
				count.Add(1)
			}
		})
	}
	wg.Wait()
	return count.Load()
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

func TestCodeWorksOnce(t *testing.T) {
	withAliceEnrolled(t, func(t *testing.T, p *pair) {
		if accepted := p.race(p.code(secret, 0), nil); accepted != 1 {
			t.Fatalf("one code was accepted %d times", accepted)
		}
		wantError(t, p.check(p.code(secret, -1)), ErrUsedCode)
		wantError(t, p.check(p.code(secret, 2)), ErrWrongCode)
		wantError(t, p.check(""), ErrWrongCode)
		next := p.code(secret, 1)
		wantError(t, p.check(next[:3]+" "+next[3:]), nil)
	})
}

func TestWrongCodesLockForLongerEachTime(t *testing.T) {
	withAliceEnrolled(t, func(t *testing.T, p *pair) {
		if tried := p.race("000000", ErrWrongCode); tried != freeTries {
			t.Fatalf("%d wrong codes were tried", tried)
		}
		for _, wait := range []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute} {
			locked, ok := errors.AsType[*LockedError](p.check(p.code(secret, 0)))
			if !ok || locked.Until.Sub(p.now) != wait {
				t.Fatalf("got %v, want a lock of %s", locked, wait)
			}
			p.now = locked.Until
			wantError(t, p.check("000000"), ErrWrongCode)
		}
		p.now = p.now.Add(8 * time.Minute)
		wantError(t, p.check(p.code(secret, 0)), nil)
		wantError(t, p.check("000000"), ErrWrongCode)
		wantError(t, p.check(p.code(secret, 1)), nil)
	})
}

func TestChangingFactorsNeedsOne(t *testing.T) {
	withAliceEnrolled(t, func(t *testing.T, p *pair) {
		ctx, k, key := t.Context(), p.services[0], []byte{0, 0xff}
		wantError(t, k.AddTOTP(ctx, "alice", otherSecret, p.code(otherSecret, 0), nil), ErrProofNeeded)
		wantError(t, k.AddPasskey(ctx, "alice", key, key, nil), ErrProofNeeded)
		wantError(t, k.AddPasskey(ctx, "alice", key, key, newProof("bob")), ErrProofNeeded)
		wantError(t, k.AddPasskey(ctx, "alice", key, key, &Proof{principal: "alice", expires: time.Now()}), ErrProofNeeded)
		wantError(t, k.Remove(ctx, "alice", totpID, nil), ErrProofNeeded)

		proof, err := k.CheckCode(ctx, "alice", p.code(secret, 0))
		wantError(t, err, nil)
		wantError(t, k.AddPasskey(ctx, "alice", key, key, proof), nil)
		wantError(t, k.Remove(ctx, "alice", totpID, proof), ErrProofNeeded)
		_, err = k.UsePasskey(ctx, "bob", key, key)
		wantError(t, err, ErrNotEnrolled)

		proof, err = k.UsePasskey(ctx, "alice", key, []byte("count 1"))
		wantError(t, err, nil)
		p.now = p.now.Add(time.Minute)
		wantError(t, k.AddTOTP(ctx, "alice", otherSecret, p.code(otherSecret, 0), proof), nil)
		wantError(t, p.check(p.code(secret, 1)), ErrWrongCode)

		factors, err := k.List(ctx, "alice")
		if err != nil || len(factors) != 2 || string(factors[0].Credential) != "count 1" || factors[1].Kind != TOTP || factors[1].Credential != nil {
			t.Fatalf("listed %+v, %v", factors, err)
		}
		proof, err = k.CheckCode(ctx, "alice", p.code(otherSecret, 1))
		wantError(t, err, nil)
		wantError(t, k.Remove(ctx, "alice", factors[0].ID, proof), nil)
		_, err = k.UsePasskey(ctx, "alice", key, key)
		wantError(t, err, ErrNotEnrolled)
	})
}
