package pages

import (
	"bytes"
	"image/png"
	"net/http"
	"slices"
	"time"

	"github.com/pquerna/otp/totp"

	"github.com/mcpgate/mcpgate/internal/approval/factor"
)

// forFactors is what a proof is for when it allows a change of factors.
const forFactors = "factors"

// proofBody is a second factor as a page sends it: a code, a passkey's answer or neither.
type proofBody struct {
	Code    string        `json:"code"`
	Passkey *ceremonyBody `json:"passkey"`
}

// prove returns nil if no factor was given, which whatever needs one refuses.
func (s *site) prove(r userRequest, purpose string, in proofBody) (*factor.Proof, error) {
	switch {
	case in.Passkey != nil:
		return s.checkPasskey(r, purpose, *in.Passkey)
	case in.Code != "":
		return s.factors.CheckCode(r.Context(), r.person.Name, in.Code)
	}
	return nil, nil
}

type factorsPage struct {
	Factors []factor.Factor `json:"factors"`
	// Member is the viewer's name if somebody else would have to reset their factors.
	Member string `json:"member,omitempty"`
}

func (s *site) listFactors(r userRequest, _ none) (factorsPage, error) {
	factors, err := s.factors.List(r.Context(), r.person.Name)
	page := factorsPage{Factors: append([]factor.Factor{}, factors...)}
	if !r.person.Owner {
		page.Member = r.person.Name
	}
	return page, err
}

type removalBody struct {
	ID string `json:"id"`
	// Created tells an authenticator from one that has replaced it.
	Created time.Time `json:"created"`
	Proof   proofBody `json:"proof"`
}

func (s *site) removeFactor(r userRequest, in removalBody) (none, error) {
	factors, err := s.factors.List(r.Context(), r.person.Name)
	if err != nil {
		return none{}, err
	}
	if !slices.ContainsFunc(factors, func(f factor.Factor) bool { return f.ID == in.ID && f.Created.Equal(in.Created) }) {
		return none{}, refuse(http.StatusConflict, "that factor has been removed or replaced")
	}
	proof, err := s.prove(r, forFactors, in.Proof)
	if err != nil {
		return none{}, err
	}
	return none{}, s.factors.Remove(r.Context(), r.person.Name, in.ID, proof)
}

type secretBody struct {
	Secret string `json:"secret"`
	// QR is a PNG.
	QR []byte `json:"qr"`
}

func (s *site) beginTOTP(r userRequest, _ none) (secretBody, error) {
	const pixels = 400
	key, err := factor.NewTOTP(r.person.Name)
	if err != nil {
		return secretBody{}, err
	}
	picture, err := key.Image(pixels, pixels)
	if err != nil {
		return secretBody{}, err
	}
	var encoded bytes.Buffer
	err = png.Encode(&encoded, picture)
	return secretBody{key.Secret(), encoded.Bytes()}, err
}

type totpBody struct {
	Secret string    `json:"secret"`
	Code   string    `json:"code"`
	Proof  proofBody `json:"proof"`
}

func (s *site) finishTOTP(r userRequest, in totpBody) (none, error) {
	// Looked at first, so that a slip here does not use up a code of the old factor.
	if !totp.Validate(in.Code, in.Secret) {
		return none{}, refuse(http.StatusForbidden, "that is not the new entry's code: %w", factor.ErrWrongCode)
	}
	proof, err := s.prove(r, forFactors, in.Proof)
	if err != nil {
		return none{}, err
	}
	return none{}, s.factors.AddTOTP(r.Context(), r.person.Name, in.Secret, in.Code, proof)
}
