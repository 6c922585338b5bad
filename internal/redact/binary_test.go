package redact

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/wire"
)

func TestMaskedBinaryBecomesText(t *testing.T) {
	const secret = "Zk8Qw3Rt7Yp2Lm5Xv9Bn"
	fill := strings.NewReplacer("§", base64.StdEncoding.EncodeToString([]byte("password: "+secret+"\n")), "¶", string(binaryNotice)).Replace
	for result, want := range map[string]string{
		`{"content":[{"type":"image","data":"AAAA"},{"type":"audio","data":"§"}]}`:           `{"content":[{"type":"image","data":"AAAA"},{"type":"text","text":¶}]}`,
		`{"content":[{"type":"resource","resource":{"uri":"a","mimeType":"b","blob":"§"}}]}`: `{"content":[{"type":"resource","resource":{"uri":"a","text":¶}}]}`,
		`{"contents":[{"uri":"a","blob":"§"}]}`:                                              `{"contents":[{"uri":"a","text":¶}]}`,
		`{"contents": [ {"uri":"a","blob":"AAAA"} ]}`:                                        `{"contents": [ {"uri":"a","blob":"AAAA"} ]}`,
	} {
		if got := WithoutMaskedBinary(New(secret).Result([]byte(fill(result)))); wire.Digest(got) != wire.Digest(wire.JSON(fill(want))) {
			t.Errorf("%s: got %s", result, got)
		}
	}
}
