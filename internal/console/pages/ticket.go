package pages

import (
	"context"
	"net/http"
	"strings"
)

// ticketHeader has a ticket in each reply to a session, since a page that is being left cannot wait for one.
const ticketHeader = "Mcpgate-Ticket"

// ticketFor lets another page have the session that r was verified to have: once, as briefly as a link, and only from
// this listener. So a program that serves that page, once the port is free, gets nothing that it can use.
func (s *site) ticketFor(r *http.Request) (string, error) {
	contents, _, _ := strings.Cut(bearerOf(r), ".")
	return sign(s.tokens, forTicket+s.Listener, linkLifetime, contents)
}

// redeemTicket gives the same session, so that it neither lasts longer nor outlives a sign-out.
func (s *site) redeemTicket(ctx context.Context, ticket string) (tokenBody, error) {
	contents, err := redeem[string](ctx, s.tokens, forTicket+s.Listener, ticket, refuse(http.StatusUnauthorized, "you are not signed in"))
	if err != nil {
		return tokenBody{}, err
	}
	return tokenBody{contents + "." + s.tokens.signature(forSession, contents)}, nil
}

// share gives a ticket for any tab that asks, unless the port has been free since the sign-in: another program's page
// may be open from that time.
func (s *site) share(r userRequest, _ none) (tokenBody, error) {
	if r.session.Value.Listener != s.Listener {
		return tokenBody{}, refuse(http.StatusForbidden, "this session began at another process")
	}
	ticket, err := s.ticketFor(r.Request)
	return tokenBody{ticket}, err
}
