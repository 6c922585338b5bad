package upstream

import (
	"net/url"
	"testing"
)

func TestSameOriginKnowsTheUsualPorts(t *testing.T) {
	base := &url.URL{Scheme: "https", Host: "remote.test"}
	for address, want := range map[string]bool{
		"https://Remote.test/a": true, "https://remote.test:443/a": true,
		"https://remote.test:80/a": false, "http://remote.test:443/a": false, "https://other.test/a": false,
	} {
		if other, err := url.Parse(address); err != nil || sameOrigin(base, other) != want {
			t.Errorf("%s: want %t (%v)", address, want, err)
		}
	}
}
