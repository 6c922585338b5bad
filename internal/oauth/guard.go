package oauth

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/web"
)

// guard carries the requests of one login or refresh, which come one at a time.
type guard struct {
	base    http.RoundTripper
	server  *url.URL
	headers map[string]string // the config's, for the server's origin alone
	// outage is the first failure, after which nothing more is sent. mcp-go
	// would take it for missing metadata and go on to guess at endpoints.
	outage error
}

func newGuard(s config.Server, base http.RoundTripper) *guard {
	u, err := url.Parse(s.URL)
	if err != nil {
		return &guard{server: new(url.URL), outage: errors.New("its url is not valid")}
	}
	return &guard{base: base, server: u, headers: s.Headers}
}

func (g *guard) client() *http.Client {
	return &http.Client{Transport: g, Timeout: refreshLimit, CheckRedirect: func(req *http.Request, via []*http.Request) error {
		if len(via) >= 10 {
			return errors.New("too many redirects")
		}
		if via[0].Method != http.MethodGet && !web.SameOrigin(req.URL, via[0].URL) {
			return fmt.Errorf("refusing to follow a redirect to %s with credentials", req.URL.Host)
		}
		return nil
	}}
}

// RoundTrip implements http.RoundTripper.
func (g *guard) RoundTrip(req *http.Request) (*http.Response, error) {
	if g.outage = cmp.Or(g.outage, g.checkAddress(req.URL)); g.outage != nil {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, g.outage
	}
	resp, err := g.base.RoundTrip(g.withHeaders(req))
	if err == nil && (resp.StatusCode >= http.StatusInternalServerError || resp.StatusCode == http.StatusTooManyRequests) {
		_ = resp.Body.Close()
		resp, err = nil, fmt.Errorf("%s answered with status %d", req.URL.Host, resp.StatusCode)
	}
	g.outage = err
	return resp, err
}

// withHeaders gets a request past whatever stands in front of the server, such as an access proxy.
func (g *guard) withHeaders(req *http.Request) *http.Request {
	if !web.SameOrigin(req.URL, g.server) {
		return req
	}
	req = req.Clone(req.Context())
	web.AddHeaders(req, g.headers)
	return req
}

// checkAddress requires TLS, except between a local server and local endpoints.
func (g *guard) checkAddress(u *url.URL) error {
	if u.Scheme == "https" || u.Scheme == "http" && web.IsLoopback(g.server.Host) && web.IsLoopback(u.Host) {
		return nil
	}
	return fmt.Errorf("OAuth needs https, but would use %s://%s", u.Scheme, u.Host)
}
