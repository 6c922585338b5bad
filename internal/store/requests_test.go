package store_test

import (
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

func TestAKeptReplyCannotBeReadWithoutItsKey(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s, ctx := db.Open(t), t.Context()
		const reply = "a secret that a released draft has read"
		_, err := s.BeginRequest(ctx, "key", time.Now().Add(time.Hour))
		noError(t, err)
		if status, _, err := s.Reply(ctx, "key"); status != 0 || err != nil {
			t.Errorf("before there is a reply: %d, %v", status, err)
		}
		noError(t, s.FinishRequest(ctx, "key", 200, []byte(reply)))
		noError(t, s.ExecAll(ctx, `DELETE FROM requests WHERE substr(reply, 1, 8) = CAST('a secret' AS `+map[bool]string{true: "BYTEA", false: "BLOB"}[s.Replicated()]+`)`))
		if status, got, err := s.Reply(ctx, "key"); status != 200 || string(got) != reply || err != nil {
			t.Errorf("it was kept as plain text, or not at all: %d %q, %v", status, got, err)
		}
	})
}
