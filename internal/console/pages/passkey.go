package pages

import (
	"crypto/sha256"
	"encoding/json"
	"net/http"
	"time"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/webauthn"

	"github.com/mcpgate/mcpgate/internal/approval/factor"
)

const (
	ceremonyLifetime          = 5 * time.Minute
	forCreation, forAssertion = "passkey creation", "passkey assertion "
)

// ceremony is what the browser's authenticator is asked, with a token that brings our side of it back.
type ceremony[Options any] struct {
	Options Options `json:"options"`
	Token   string  `json:"token"`
}

type ceremonyBody struct {
	Token    string          `json:"token"`
	Response json.RawMessage `json:"response"`
}

// passkeyUser is a person with their passkeys.
type passkeyUser struct {
	name     string
	passkeys []webauthn.Credential
}

func (user passkeyUser) WebAuthnID() []byte {
	id := sha256.Sum256([]byte("mcpgate " + user.name))
	return id[:]
}
func (user passkeyUser) WebAuthnName() string                       { return "mcpgate (" + user.name + ")" }
func (user passkeyUser) WebAuthnDisplayName() string                { return user.WebAuthnName() }
func (user passkeyUser) WebAuthnCredentials() []webauthn.Credential { return user.passkeys }

func (s *site) relyingParty(r userRequest) (*webauthn.WebAuthn, passkeyUser, error) {
	user := passkeyUser{name: r.person.Name}
	factors, err := s.factors.List(r.Context(), user.name)
	if err != nil {
		return nil, user, err
	}
	for _, f := range factors {
		if f.Kind != factor.Passkey {
			continue
		}
		var passkey webauthn.Credential
		if err := json.Unmarshal(f.Credential, &passkey); err != nil {
			return nil, user, err
		}
		user.passkeys = append(user.passkeys, passkey)
	}
	party, err := webauthn.New(&webauthn.Config{
		RPID: s.address.Hostname(), RPDisplayName: "mcpgate", RPOrigins: []string{s.origin()},
		AuthenticatorSelection: protocol.AuthenticatorSelection{UserVerification: protocol.VerificationRequired},
	})
	return party, user, err
}

func (s *site) resume(r userRequest, purpose, token string) (webauthn.SessionData, error) {
	spent := refuse(http.StatusForbidden, "the passkey's challenge has expired, has been used or was for something else: try again")
	return redeem[webauthn.SessionData](r.Context(), s.tokens, purpose, token, spent)
}

func rejected(err error) error {
	return refuse(http.StatusForbidden, "the passkey was not accepted: %w", err)
}

func (s *site) beginPasskey(r userRequest, _ none) (c ceremony[protocol.PublicKeyCredentialCreationOptions], err error) {
	party, user, err := s.relyingParty(r)
	if err != nil {
		return c, err
	}
	creation, session, err := party.BeginRegistration(user, webauthn.WithExclusions(webauthn.Credentials(user.passkeys).CredentialDescriptors()))
	if err != nil {
		return c, err
	}
	c.Options = creation.Response
	c.Token, err = sign(s.tokens, forCreation, ceremonyLifetime, session)
	return c, err
}

type passkeyBody struct {
	ceremonyBody
	Proof proofBody `json:"proof"`
}

func (s *site) finishPasskey(r userRequest, in passkeyBody) (none, error) {
	party, user, err := s.relyingParty(r)
	if err != nil {
		return none{}, err
	}
	// Before the challenge is spent, so that a mistyped code can be typed again.
	proof, err := s.prove(r, forFactors, in.Proof)
	if err != nil {
		return none{}, err
	}
	session, err := s.resume(r, forCreation, in.Token)
	if err != nil {
		return none{}, err
	}
	response, err := protocol.ParseCredentialCreationResponseBytes(in.Response)
	if err != nil {
		return none{}, rejected(err)
	}
	passkey, err := party.CreateCredential(user, session, response)
	if err != nil {
		return none{}, rejected(err)
	}
	record, err := json.Marshal(passkey)
	if err != nil {
		return none{}, err
	}
	return none{}, s.factors.AddPasskey(r.Context(), user.name, passkey.ID, record, proof)
}

type purposeBody struct {
	// Purpose is forFactors, or the id of a question or draft, a space and a choice.
	Purpose string `json:"purpose"`
}

func (s *site) challenge(r userRequest, in purposeBody) (c ceremony[protocol.PublicKeyCredentialRequestOptions], err error) {
	party, user, err := s.relyingParty(r)
	if err != nil {
		return c, err
	}
	if len(user.passkeys) == 0 {
		return c, factor.ErrNotEnrolled
	}
	assertion, session, err := party.BeginLogin(user)
	if err != nil {
		return c, err
	}
	c.Options = assertion.Response
	c.Token, err = sign(s.tokens, forAssertion+in.Purpose, ceremonyLifetime, session)
	return c, err
}

func (s *site) checkPasskey(r userRequest, purpose string, in ceremonyBody) (*factor.Proof, error) {
	party, user, err := s.relyingParty(r)
	if err != nil {
		return nil, err
	}
	session, err := s.resume(r, forAssertion+purpose, in.Token)
	if err != nil {
		return nil, err
	}
	response, err := protocol.ParseCredentialRequestResponseBytes(in.Response)
	if err != nil {
		return nil, rejected(err)
	}
	passkey, err := party.ValidateLogin(user, session, response)
	if err != nil {
		return nil, rejected(err)
	}
	if passkey.Authenticator.CloneWarning {
		return nil, refuse(http.StatusForbidden, "this passkey's counter went backwards, so it may have been copied: use another factor")
	}
	record, err := json.Marshal(passkey)
	if err != nil {
		return nil, err
	}
	return s.factors.UsePasskey(r.Context(), user.name, passkey.ID, record)
}
