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

// loginTransport carries the requests of one login or refresh, which come one at a time.
type loginTransport struct {
	base    http.RoundTripper
	server  *url.URL
	headers map[string]string // the config's, for the server's origin alone
	// outage is the first failure, after which nothing more is sent. mcp-go
	// would take it for missing metadata and go on to guess at endpoints.
	outage error
}

func newLoginTransport(s config.Server, base http.RoundTripper) *loginTransport {
	u, err := url.Parse(s.URL)
	if err != nil {
		return &loginTransport{server: new(url.URL), outage: errors.New("its url is not valid")}
	}
	return &loginTransport{base: base, server: u, headers: s.Headers}
}

func (t *loginTransport) client() *http.Client {
	return &http.Client{Transport: t, Timeout: refreshLimit, CheckRedirect: func(req *http.Request, via []*http.Request) error {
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
func (t *loginTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if t.outage = cmp.Or(t.outage, t.checkAddress(req.URL)); t.outage != nil {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, t.outage
	}
	resp, err := t.base.RoundTrip(t.withHeaders(req))
	if err == nil && (resp.StatusCode >= http.StatusInternalServerError || resp.StatusCode == http.StatusTooManyRequests) {
		_ = resp.Body.Close()
		resp, err = nil, fmt.Errorf("%s answered with status %d", req.URL.Host, resp.StatusCode)
	}
	t.outage = err
	return resp, err
}

// withHeaders gets a request past whatever stands in front of the server, such as an access proxy.
func (t *loginTransport) withHeaders(req *http.Request) *http.Request {
	if !web.SameOrigin(req.URL, t.server) {
		return req
	}
	req = req.Clone(req.Context())
	web.AddHeaders(req, t.headers)
	return req
}

// checkAddress requires TLS, except between a local server and local endpoints.
func (t *loginTransport) checkAddress(u *url.URL) error {
	if u.Scheme == "https" || u.Scheme == "http" && web.IsLoopback(t.server.Host) && web.IsLoopback(u.Host) {
		return nil
	}
	return fmt.Errorf("OAuth needs https, but would use %s://%s", u.Scheme, u.Host)
}
