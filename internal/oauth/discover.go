package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpgate/mcpgate/internal/web"
)

const (
	wellKnown     = "/.well-known/oauth-protected-resource"
	metadataLimit = 1 << 20
)

// resource is a server's description of itself as an OAuth resource.
type resource struct {
	ID          string   `json:"resource"`
	Scopes      []string `json:"scopes_supported"`
	metadataURL string
}

// discover finds the server's resource metadata. mcp-go would neither look at
// the root of the host nor tell us which scopes the server wants.
func discover(ctx context.Context, client *http.Client, server *url.URL) (resource, error) {
	challenge, err := probe(ctx, client, server)
	if err != nil {
		return resource{}, err
	}
	origin := server.Scheme + "://" + server.Host
	candidates := []string{origin + wellKnown + strings.TrimSuffix(server.EscapedPath(), "/"), origin + wellKnown}
	if named, err := url.Parse(challenge["resource_metadata"]); err == nil && web.SameOrigin(named, server) {
		candidates = append([]string{named.String()}, candidates...)
	}
	var r resource
	for i := 0; i < len(candidates) && r.ID == ""; i++ {
		if r, err = fetchResource(ctx, client, candidates[i]); err != nil {
			return resource{}, err
		}
	}
	switch {
	case r.ID == "" && challenge == nil:
		return resource{}, errors.New("it asks for no login and describes none; check its url")
	case r.ID == "":
		r = resource{ID: origin} // as in revision 2025-03-26, it is its own authorization server
	case !covers(r.ID, server):
		return resource{}, fmt.Errorf("its metadata describes another server, %q; check its url", r.ID)
	}
	if scope := challenge["scope"]; scope != "" {
		r.Scopes = strings.Fields(scope)
	}
	return r, nil
}

// probe returns the challenge with which the server refuses a ping, or nil.
func probe(ctx context.Context, client *http.Client, server *url.URL) (map[string]string, error) {
	for _, try := range [][2]string{{http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"ping"}`}, {http.MethodGet, ""}} {
		resp, err := send(ctx, client, try[0], server.String(), try[1],
			http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}})
		if err != nil {
			return nil, err
		}
		_ = resp.Body.Close()
		if resp.StatusCode == http.StatusUnauthorized {
			return parseChallenge(resp.Header), nil
		}
	}
	return nil, nil
}

// send drops the address from its error, as the query may hold a secret.
func send(ctx context.Context, client *http.Client, method, address, body string, header http.Header) (resp *http.Response, err error) {
	req, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err == nil {
		req.Header = header
		resp, err = client.Do(req)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return resp, err
}

// fetchResource returns a resource without an ID if the address has no metadata.
func fetchResource(ctx context.Context, client *http.Client, address string) (resource, error) {
	resp, err := send(ctx, client, http.MethodGet, address, "", http.Header{"Accept": {"application/json"}})
	if err != nil {
		return resource{}, err
	}
	defer func() { _ = resp.Body.Close() }()
	r := resource{metadataURL: address}
	// Some sites answer any path with their front page.
	if resp.StatusCode != http.StatusOK || json.NewDecoder(io.LimitReader(resp.Body, metadataLimit)).Decode(&r) != nil {
		return resource{}, nil
	}
	return r, nil
}

// covers reports whether the resource is the server or a path above it. If
// not, the server is asking for a token that is meant for another.
func covers(resource string, server *url.URL) bool {
	u, err := url.Parse(resource)
	return err == nil && web.SameOrigin(u, server) &&
		strings.HasPrefix(server.EscapedPath()+"/", strings.TrimSuffix(u.EscapedPath(), "/")+"/")
}
