package webhook

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/preview"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func TestAnnouncementIsSignedEscapedAndBare(t *testing.T) {
	bodies := make(chan []byte, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mac := hmac.New(sha256.New, []byte("dummy"))
		mac.Write([]byte("v0:" + r.Header.Get("X-Mcpgate-Timestamp") + ":" + string(body)))
		if got := r.Header.Get("X-Mcpgate-Signature"); got != "v0="+hex.EncodeToString(mac.Sum(nil)) {
			t.Errorf("the signature %s is wrong", got)
		}
		bodies <- body
	}))
	defer receiver.Close()
	q := approval.Question{
		Subject: approval.Subject{Principal: "user:`<!channel>&", Server: "db", Tool: "db__run"}, Level: annotations.High, Approvers: []string{"leads"},
		Arguments: []byte(`"private"`), Reason: "private", Preview: preview.Preview{Diff: "private"},
	}
	if err := Announce(t.Context(), config.Webhook{URL: receiver.URL, Secret: "dummy"}, q, "https://gate.example/console/"); err != nil {
		t.Fatal(err)
	}
	body := <-bodies
	want := "mcpgate: `user:'&lt;!channel&gt;&amp;` waits for approval to call `db__run` (high). Approvers: `leads`. <https://gate.example/console/|Open the console>"
	if got := wire.JSON(body).Get("text").Text(); got != want || strings.Contains(string(body), "private") {
		t.Errorf("got %s", body)
	}
}

func TestOnlyABusyReceiverIsTriedAgain(t *testing.T) {
	for status, want := range map[int]int32{http.StatusServiceUnavailable: 2, http.StatusNotFound: 1, http.StatusTemporaryRedirect: 1} {
		var posts atomic.Int32
		receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if posts.Add(1) == 1 {
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(status)
			}
		}))
		err := Announce(t.Context(), config.Webhook{URL: receiver.URL}, approval.Question{}, "")
		if receiver.Close(); posts.Load() != want || (err == nil) != (want == 2) {
			t.Errorf("status %d: %d posts, %v", status, posts.Load(), err)
		}
	}
}

func TestErrorLeavesOutTheURL(t *testing.T) {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer receiver.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if err := Announce(ctx, config.Webhook{URL: receiver.URL + "/dummy"}, approval.Question{}, ""); err == nil || strings.Contains(err.Error(), "dummy") {
		t.Errorf("got %v", err)
	}
}
