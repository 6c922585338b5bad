package oauth

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/zalando/go-keyring"

	"github.com/mcpgate/mcpgate/config"
)

// headerEcho answers without a network.
type headerEcho struct{}

func (headerEcho) RoundTrip(req *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Header: req.Header, Body: http.NoBody}, nil
}

// Commit 4ad7b74 wrote these files and made the keyring's key, logging in to the mock provider.
func TestReleasedLoginsStillServe(t *testing.T) {
	const (
		address = "http://127.0.0.1:37363/mcp"
		digest  = "d9e8fcd051c09d3d17f3175ac3fbd2e690f54ccc63829d45eefd3a8108009c27"
	)
	keyring.MockInit()
	for file, token := range map[string]string{"released_plain.json": "CZRANAQ6PQYUGNVLCD44S7Y6I3", "released_sealed.json": "4W5YJJTVWSC3XTJ746JCPG6WOD"} {
		state := t.TempDir()
		if err := errors.Join(
			keyring.Set("mcpgate-oauth", digest, "S6H2CG5HIR3K4RDVDN33C5LDP7"),
			os.Mkdir(filepath.Join(state, "oauth"), 0o700),
			os.WriteFile(filepath.Join(state, "oauth", digest+".json"), readFile(t, filepath.Join("testdata", file)), 0o600),
		); err != nil {
			t.Fatal(err)
		}
		resp, err := Transport(config.Server{Name: "tracker", URL: address}, state, headerEcho{}, ignore).RoundTrip(httptest.NewRequest(http.MethodGet, address, nil))
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		_ = resp.Body.Close()
		if got := resp.Header.Get("Authorization"); got != "Bearer "+token {
			t.Errorf("%s: sent %q", file, got)
		}
	}
}
