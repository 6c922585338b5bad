// Package webhook announces a waiting call or a draft to a chat or any other receiver. The announcement names the
// caller and the tool, and holds nothing with which to answer.
package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/background"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	tries    = 3
	postWait = 5 * time.Second
)

// message is in the form of Slack's incoming webhooks, which ignore Question.
type message struct {
	Text        string   `json:"text"`
	UnfurlLinks bool     `json:"unfurl_links"`
	Question    question `json:"mcpgate"`
}

// question leaves out arguments, diff and reason, which may quote them: a channel has more readers than the call.
type question struct {
	ID        string    `json:"id"`
	Principal string    `json:"principal"`
	Server    string    `json:"server"`
	Tool      string    `json:"tool,omitempty"`
	Level     string    `json:"level,omitempty"`
	Approvers []string  `json:"approvers,omitempty"`
	Draft     bool      `json:"draft,omitempty"`
	Expires   time.Time `json:"expires,omitzero"`
	Link      string    `json:"link,omitempty"`
}

// Announce posts q, with the console's address if link is not "". It tries again while the receiver is down or busy.
// Its error never holds the URL, which is a secret.
func Announce(ctx context.Context, to config.Webhook, q approval.Question, link string) error {
	return announce(ctx, to, q, link, false)
}

// AnnounceDraft is [Announce] for the question of a saved draft.
func AnnounceDraft(ctx context.Context, to config.Webhook, q approval.Question, link string) error {
	return announce(ctx, to, q, link, true)
}

func announce(ctx context.Context, to config.Webhook, q approval.Question, link string, draft bool) error {
	about := question{ID: q.ID, Principal: q.Principal, Server: q.Server, Tool: q.Tool, Approvers: q.Approvers, Draft: draft, Expires: q.Expires, Link: link}
	if q.Level.Valid() {
		about.Level = q.Level.String()
	}
	body, err := json.Marshal(message{Text: about.text(), Question: about})
	if err != nil {
		return err
	}
	for try := 1; ; try++ {
		again, err := post(ctx, to, body)
		if !again || try == tries || !background.Sleep(ctx, time.Duration(try)*time.Second) {
			return err
		}
	}
}

func (q question) text() string {
	text := fmt.Sprintf("mcpgate: %s waits for approval of the changed tools of %s.", literal(q.Principal), literal(q.Server))
	command := " Answer with `mcpgate approvals watch`."
	if q.Draft {
		text = fmt.Sprintf("mcpgate: a call of %s to %s (%s) was saved as a draft.", literal(q.Principal), literal(q.Tool), q.Level)
		command = " Release or discard it with `mcpgate drafts`."
	} else if q.Tool != "" {
		text = fmt.Sprintf("mcpgate: %s waits for approval to call %s (%s).", literal(q.Principal), literal(q.Tool), q.Level)
	}
	if len(q.Approvers) > 0 {
		text += " Approvers: " + literal(strings.Join(q.Approvers, ", ")) + "."
	}
	if q.Link == "" {
		return text + command
	}
	return text + " <" + q.Link + "|Open the console>"
}

// literal shows a name as code, where it can be no mention, link or markup.
func literal(name string) string {
	return "`" + strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "'", "\n", " ").Replace(wire.Visible(name)) + "`"
}

// post signs as Slack signs its own requests, so receivers can use the same check.
func post(ctx context.Context, to config.Webhook, body []byte) (again bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, postWait)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, bytes.NewReader(body))
	if err != nil {
		return false, errors.New("webhook.url is not a URL")
	}
	stamp := strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, []byte(to.Secret))
	mac.Write(fmt.Appendf(nil, "v0:%s:%s", stamp, body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Mcpgate-Timestamp", stamp)
	request.Header.Set("X-Mcpgate-Signature", "v0="+hex.EncodeToString(mac.Sum(nil)))
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return true, failure.Err
	}
	_ = response.Body.Close()
	if status := response.StatusCode; status >= http.StatusMultipleChoices {
		return status == http.StatusTooManyRequests || status >= http.StatusInternalServerError, fmt.Errorf("the receiver answered with status %d; check webhook.url", status)
	}
	return false, nil
}
