package web

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"testing"
)

func TestOnlyThisMachineIsLoopback(t *testing.T) {
	for host, want := range map[string]bool{
		"LocalHost": true, "localhost:80": true, "127.0.0.2:1": true, "[::1]:80": true, "[::1]": true,
		"": false, ":80": false, "0.0.0.0": false, "localhost.example": false, "127.0.0.1.example:80": false,
	} {
		if IsLoopback(host) != want {
			t.Errorf("%q: want %v", host, want)
		}
	}
}

func TestConfiguredHeadersYieldToTheRequestsOwn(t *testing.T) {
	req := httptest.NewRequest(http.MethodGet, "/", nil)
	req.Header.Set("Accept", "ours")
	AddHeaders(req, map[string]string{"accept": "theirs", "X-Key": "k", "host": "inner.example"})
	if want := (http.Header{"Accept": {"ours"}, "X-Key": {"k"}}); req.Host != "inner.example" || !maps.EqualFunc(req.Header, want, slices.Equal) {
		t.Errorf("got %s and %v", req.Host, req.Header)
	}
}

func TestSameOriginKnowsTheUsualPorts(t *testing.T) {
	base := &url.URL{Scheme: "https", Host: "remote.test"}
	for address, want := range map[string]bool{
		"https://Remote.test/a": true, "https://remote.test:443/a": true,
		"https://remote.test:80/a": false, "http://remote.test:443/a": false, "https://other.test/a": false,
	} {
		if other, err := url.Parse(address); err != nil || SameOrigin(base, other) != want {
			t.Errorf("%s: want %t (%v)", address, want, err)
		}
	}
}
