package identity

import (
	"crypto/sha256"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/identity/identitytest"
)

const audience = "https://gate.example/mcp"

type claims = map[string]any

func checkerFor(p *identitytest.Provider, nameClaim string) *Checker {
	return New(&config.Config{OIDC: &config.OIDC{Issuer: p.Issuer(), Audience: audience, NameClaim: nameClaim, GroupsClaim: "groups"}}, true, nil)
}

func TestTokens(t *testing.T) {
	p := identitytest.Start(t)
	bySubject, byEmail := checkerFor(p, "sub"), checkerFor(p, "email")
	for _, test := range []struct {
		name    string
		checker *Checker
		claims  claims
		want    []string // the name and the groups; nil for a refusal
	}{
		{"plain", bySubject, nil, []string{"user:u1"}},
		{"groups", bySubject, claims{"groups": []string{"b", "a", "b"}}, []string{"user:u1", "a", "b"}},
		{"a lone group", bySubject, claims{"groups": "a"}, []string{"user:u1", "a"}},
		{"one audience of several", bySubject, claims{"aud": []string{"x", audience}}, []string{"user:u1"}},
		{"named as the owner", bySubject, claims{"sub": "local"}, []string{"user:local"}},
		{"named as a key", bySubject, claims{"sub": "key:ci"}, []string{"user:key:ci"}},
		{"groups named as principals", bySubject, claims{"groups": []string{"local", "key:ci", "user:u2", "a"}}, []string{"user:u1", "a"}},
		{"verified email", byEmail, claims{"email": "u1@example.com", "email_verified": true}, []string{"user:u1@example.com"}},
		{"unverified email", byEmail, claims{"email": "u1@example.com"}, nil},
		{"other audience", bySubject, claims{"aud": p.ClientID}, nil},
		{"other issuer", bySubject, claims{"iss": "https://other.example"}, nil},
		{"expired", bySubject, claims{"exp": time.Now().Add(-time.Second).Unix()}, nil},
		{"no expiry", bySubject, claims{"exp": nil}, nil},
		{"not yet valid", bySubject, claims{"nbf": time.Now().Add(time.Hour).Unix()}, nil},
		{"no name", bySubject, claims{"sub": ""}, nil},
		{"a control character in the name", bySubject, claims{"sub": "a\x1bb"}, nil},
		{"two lines in the name", bySubject, claims{"sub": "a\nb"}, nil},
		{"unreadable groups", bySubject, claims{"groups": []int{1}}, nil},
		{"groups kept elsewhere", bySubject, claims{"_claim_names": claims{"groups": "src1"}}, nil},
		{"too long", bySubject, claims{"x": strings.Repeat("x", maxToken)}, nil},
	} {
		caller, err := test.checker.Check(t.Context(), "bearer "+p.AccessToken(audience, "u1", test.claims))
		got := append([]string{caller.Name}, caller.Groups...)
		if test.want == nil && !errors.Is(err, ErrInvalid) || test.want != nil && !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %q, %v; want %q", test.name, got, err, test.want)
		}
	}
}

func TestLeavingGroupsOutEscapesNoRule(t *testing.T) {
	p := identitytest.Start(t)
	for _, test := range []struct {
		rule  gate.Rule
		needs bool
	}{
		{gate.Rule{Group: []string{"temps"}, Decision: gate.Deny}, true},
		{gate.Rule{When: `"temps" in principal.groups`, Decision: gate.AskUser}, true},
		{gate.Rule{When: `!("temps" in principal.groups)`, Decision: gate.Allow}, true},
		{gate.Rule{When: `"staff" in principal.groups`, Decision: gate.Allow}, false},
		{gate.Rule{When: `"staff" in principal.groups && args.env != "prod" && principal.name != "a"`, Decision: gate.Allow}, false},
		{gate.Rule{When: `principal.groups.exists(g, g.startsWith("dev"))`, Decision: gate.Allow}, false},
		{gate.Rule{When: `principal.groups.all(g, g == "staff")`, Decision: gate.Allow}, true},
		{gate.Rule{When: `size(principal["groups"]) == 0`, Decision: gate.Allow}, true},
		{gate.Rule{When: `has(args.groups)`, Decision: gate.Deny}, false},
	} {
		c := New(&config.Config{OIDC: &checkerFor(p, "sub").Provider.config, Gate: gate.Policy{Rules: []gate.Rule{test.rule}}}, true, nil)
		for fix, changes := range map[string]claims{"ask for the scopes": nil, "assigned to this application": {"hasgroups": true}} {
			_, err := c.Check(t.Context(), "Bearer "+p.AccessToken(audience, "u1", changes))
			if (err != nil) != test.needs || err != nil && !strings.Contains(err.Error(), fix) {
				t.Errorf("%+v with %v: %v", test.rule, changes, err)
			}
		}
		if _, err := c.Check(t.Context(), "Bearer "+p.AccessToken(audience, "u1", claims{"groups": []string{}})); err != nil {
			t.Errorf("%+v with an empty list: %v", test.rule, err)
		}
	}
}

func TestBadSignaturesAreRefusedWithoutLoadOnTheProvider(t *testing.T) {
	p := identitytest.Start(t)
	c := checkerFor(p, "sub")
	one, other := strings.Split(p.AccessToken(audience, "u1", nil), "."), strings.Split(p.AccessToken(audience, "u2", nil), ".")
	unsigned, err := jwt.NewWithClaims(jwt.SigningMethodNone, jwt.MapClaims{
		"iss": p.Issuer(), "aud": audience, "sub": "u1", "exp": time.Now().Add(time.Hour).Unix(),
	}).SignedString(jwt.UnsafeAllowNoneSignatureType)
	if err != nil {
		t.Fatal(err)
	}
	began := time.Now()
	for range 20 {
		for _, token := range []string{one[0] + "." + other[1] + "." + one[2], unsigned, "a.b.c", "abc"} {
			if _, err := c.Check(t.Context(), "Bearer "+token); !errors.Is(err, ErrInvalid) {
				t.Fatalf("%.20s: %v", token, err)
			}
		}
	}
	if got := p.Requests.Load(); got > 2+int64(time.Since(began)/retryAfter) {
		t.Errorf("the provider got %d requests", got)
	}
}

func TestProviderIsAskedLateAndAgain(t *testing.T) {
	p := identitytest.Start(t)
	c, header := checkerFor(p, "sub"), "Bearer "+p.AccessToken(audience, "u1", nil)
	check := func(header string, want error, requests int64) {
		t.Helper()
		if _, err := c.Check(t.Context(), header); !errors.Is(err, want) || p.Requests.Load() != requests {
			t.Fatalf("got %v after %d requests, want %v after %d", err, p.Requests.Load(), want, requests)
		}
	}
	check("Basic abc", ErrNoToken, 0)
	p.Down.Store(true)
	before := time.Now()
	check(header, ErrUnavailable, 1)
	if pause := c.Provider.askAgain.Sub(before); pause < retryAfter {
		t.Fatalf("it would be asked again after %v", pause)
	}
	c.Provider.askAgain = time.Now().Add(time.Hour)
	check(header, ErrUnavailable, 1)

	p.Down.Store(false)
	c.Provider.askAgain = time.Time{}
	found, err := c.Provider.discover()
	if err != nil {
		t.Fatal(err)
	}
	p.Down.Store(true)
	check(header, ErrUnavailable, 3) // the keys are missing, and the token is not to blame

	p.Down.Store(false)
	found.keys.until = time.Time{}
	for range 1000 { // go-oidc hands out a failed download's error until its goroutine has ended
		if _, err := c.Check(t.Context(), header); err == nil {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	check(header, nil, 4)

	p.Down.Store(true)
	c.Provider.askAgain = time.Time{}
	check("Bearer "+p.AccessToken(audience, "u2", nil), nil, 5) // by the keys from before
}

func TestARememberedTokenStillExpires(t *testing.T) {
	p := identitytest.Start(t)
	c, expiry := checkerFor(p, "sub"), time.Now().Add(time.Hour).Truncate(time.Second)
	caller, err := c.Check(t.Context(), "Bearer "+p.AccessToken(audience, "u1", claims{"exp": expiry.Unix()}))
	if err != nil || !caller.Expires.Equal(expiry) {
		t.Fatal(caller, err)
	}
	caller.Expires = time.Now().Add(-time.Second)
	expired := p.AccessToken(audience, "u1", claims{"exp": caller.Expires.Unix()})
	hash := sha256.Sum256([]byte(expired))
	c.Provider.cached.Put(string(hash[:]), cached{caller, expiry})
	if _, err := c.Check(t.Context(), "Bearer "+expired); !errors.Is(err, ErrInvalid) {
		t.Errorf("after its expiry: %v", err)
	}
}

func TestKeys(t *testing.T) {
	key, hash := NewKey()
	with := func(hash [sha256.Size]byte, groups ...string) *Checker {
		return New(&config.Config{Token: "shared", APIKeys: map[string]config.APIKey{"local": {SHA256: hash, Groups: groups}}}, true, nil)
	}
	c, want := with(hash, "a"), gate.Principal{Name: "key:local", Groups: []string{"a"}}
	if caller, err := c.Check(t.Context(), "Bearer "+key); err != nil || !reflect.DeepEqual(caller.Principal, want) {
		t.Errorf("got %v, %v", caller, err)
	}
	if caller, _ := c.Check(t.Context(), "Bearer shared"); caller.Name != "key:token" {
		t.Errorf("in a team the token stands for %q", caller.Name)
	}
	_, rotated := NewKey()
	if !with(hash, "a").StillAccepts(c, want) || with(hash, "b").StillAccepts(c, want) || with(rotated, "a").StillAccepts(c, want) {
		t.Error("only an unchanged key should keep its sessions")
	}
}

func BenchmarkRememberedToken(b *testing.B) {
	p := identitytest.Start(b)
	c, header := checkerFor(p, "sub"), "Bearer "+p.AccessToken(audience, "u1", nil)
	for b.Loop() {
		if _, err := c.Check(b.Context(), header); err != nil {
			b.Fatal(err)
		}
	}
}
