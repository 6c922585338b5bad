// Package web holds the few rules about addresses and requests that several
// packages must agree on.
package web

import (
	"cmp"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// SameOrigin compares scheme, host and port, whether or not the usual port is written.
func SameOrigin(a, b *url.URL) bool {
	usual := "80"
	if a.Scheme == "https" {
		usual = "443"
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && cmp.Or(a.Port(), usual) == cmp.Or(b.Port(), usual)
}

// IsLoopback reports whether a host, with or without a port, names this machine by its text alone.
func IsLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	address, _ := netip.ParseAddr(host) // a name is no loopback address
	return address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// AddHeaders gives a request those of a config's headers that it lacks, Host among them.
func AddHeaders(req *http.Request, headers map[string]string) {
	for name, value := range headers {
		if http.CanonicalHeaderKey(name) == "Host" {
			req.Host = value
		} else if req.Header.Get(name) == "" {
			req.Header.Set(name, value)
		}
	}
}
