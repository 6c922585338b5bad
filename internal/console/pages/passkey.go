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

func (h passkeyUser) WebAuthnID() []byte {
	id := sha256.Sum256([]byte("mcpgate " + h.name))
	return id[:]
}
func (h passkeyUser) WebAuthnName() string                       { return "mcpgate (" + h.name + ")" }
func (h passkeyUser) WebAuthnDisplayName() string                { return h.WebAuthnName() }
func (h passkeyUser) WebAuthnCredentials() []webauthn.Credential { return h.passkeys }

func (s *site) relyingParty(v userRequest) (*webauthn.WebAuthn, passkeyUser, error) {
	h := passkeyUser{name: v.person.Name}
	factors, err := s.factors.List(v.Context(), h.name)
	if err != nil {
		return nil, h, err
	}
	for _, f := range factors {
		if f.Kind != factor.Passkey {
			continue
		}
		var passkey webauthn.Credential
		if err := json.Unmarshal(f.Credential, &passkey); err != nil {
			return nil, h, err
		}
		h.passkeys = append(h.passkeys, passkey)
	}
	party, err := webauthn.New(&webauthn.Config{
		RPID: s.address.Hostname(), RPDisplayName: "mcpgate", RPOrigins: []string{s.origin()},
		AuthenticatorSelection: protocol.AuthenticatorSelection{UserVerification: protocol.VerificationRequired},
	})
	return party, h, err
}

func (s *site) resume(v userRequest, purpose, token string) (webauthn.SessionData, error) {
	spent := refuse(http.StatusForbidden, "the passkey's challenge has expired, has been used or was for something else: try again")
	return redeem[webauthn.SessionData](v.Context(), s.tokens, purpose, token, spent)
}

func rejected(err error) error {
	return refuse(http.StatusForbidden, "the passkey was not accepted: %w", err)
}

func (s *site) beginPasskey(v userRequest, _ none) (c ceremony[protocol.PublicKeyCredentialCreationOptions], err error) {
	party, h, err := s.relyingParty(v)
	if err != nil {
		return c, err
	}
	creation, session, err := party.BeginRegistration(h, webauthn.WithExclusions(webauthn.Credentials(h.passkeys).CredentialDescriptors()))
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

func (s *site) finishPasskey(v userRequest, in passkeyBody) (none, error) {
	party, h, err := s.relyingParty(v)
	if err != nil {
		return none{}, err
	}
	// Before the challenge is spent, so that a mistyped code can be typed again.
	proof, err := s.prove(v, forFactors, in.Proof)
	if err != nil {
		return none{}, err
	}
	session, err := s.resume(v, forCreation, in.Token)
	if err != nil {
		return none{}, err
	}
	response, err := protocol.ParseCredentialCreationResponseBytes(in.Response)
	if err != nil {
		return none{}, rejected(err)
	}
	passkey, err := party.CreateCredential(h, session, response)
	if err != nil {
		return none{}, rejected(err)
	}
	record, err := json.Marshal(passkey)
	if err != nil {
		return none{}, err
	}
	return none{}, s.factors.AddPasskey(v.Context(), h.name, passkey.ID, record, proof)
}

type purposeBody struct {
	// Purpose is forFactors, or the id of a question or draft, a space and a choice.
	Purpose string `json:"purpose"`
}

func (s *site) challenge(v userRequest, in purposeBody) (c ceremony[protocol.PublicKeyCredentialRequestOptions], err error) {
	party, h, err := s.relyingParty(v)
	if err != nil {
		return c, err
	}
	if len(h.passkeys) == 0 {
		return c, factor.ErrNotEnrolled
	}
	assertion, session, err := party.BeginLogin(h)
	if err != nil {
		return c, err
	}
	c.Options = assertion.Response
	c.Token, err = sign(s.tokens, forAssertion+in.Purpose, ceremonyLifetime, session)
	return c, err
}

func (s *site) checkPasskey(v userRequest, purpose string, in ceremonyBody) (*factor.Proof, error) {
	party, h, err := s.relyingParty(v)
	if err != nil {
		return nil, err
	}
	session, err := s.resume(v, forAssertion+purpose, in.Token)
	if err != nil {
		return nil, err
	}
	response, err := protocol.ParseCredentialRequestResponseBytes(in.Response)
	if err != nil {
		return nil, rejected(err)
	}
	passkey, err := party.ValidateLogin(h, session, response)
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
	return s.factors.UsePasskey(v.Context(), h.name, passkey.ID, record)
}
