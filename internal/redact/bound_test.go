package redact

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

type toolResult struct {
	Content []struct {
		Type, Text string
		Resource   struct{ URI, Text string }
	}
	StructuredContent *struct{ ID, Body string }
	IsError           bool
	Meta              map[string]string `json:"_meta"`
}

func bounded(t *testing.T, raw string, limit int) (result toolResult) {
	t.Helper()
	got := Bound([]byte(raw), limit)
	if err := json.Unmarshal(got, &result); err != nil || len(got) > limit || !utf8.Valid(got) {
		t.Fatalf("%d bytes for a limit of %d, %v: %s", len(got), limit, err, got)
	}
	if last := result.Content[len(result.Content)-1]; !strings.Contains(last.Text, "max_result") {
		t.Fatalf("no notice in %s", got)
	}
	return result
}

func TestBoundKeepsWhatFits(t *testing.T) {
	raw := []byte(`{"content": []}`)
	for _, limit := range []int{0, len(raw)} {
		if got := Bound(raw, limit); &got[0] != &raw[0] {
			t.Errorf("limit %d gave %s", limit, got)
		}
	}
}

func TestBoundCutsOnACharacter(t *testing.T) {
	encodingKey, text := strings.Repeat(`é😀\ud83d\ude00\n\\u`, 200), strings.Repeat("é😀😀\n\\u", 200)
	for limit := 400; limit < 440; limit++ {
		got := bounded(t, `{"_meta":{"k":"v"},"content":[{"type":"text","text":"`+encodingKey+`"},{"type":"text","text":"x"}]}`, limit)
		if cut, marked := strings.CutSuffix(got.Content[0].Text, stringNotice); !marked || len(cut) < 80 || !strings.HasPrefix(text, cut) || len(got.Content) != 2 || got.IsError || got.Meta["k"] != "v" {
			t.Fatalf("limit %d: %+v", limit, got)
		}
	}
}

func TestBoundByKindOfContent(t *testing.T) {
	long := strings.Repeat("abcd", 2000)
	for name, c := range map[string]struct {
		raw  string
		good func(toolResult) bool
	}{
		"an image goes whole": {
			`{"content":[{"type":"image","data":"` + long + `"},{"type":"text","text":"caption"}]}`,
			func(r toolResult) bool { return len(r.Content) == 2 && r.Content[0].Text == "caption" },
		},
		"a blob goes whole": {
			`{"content":[{"type":"resource","resource":{"uri":"a:b","blob":"` + long + `"}}],"isError":true}`,
			func(r toolResult) bool { return len(r.Content) == 1 && r.IsError },
		},
		"a text resource is cut": {
			`{"content":[{"type":"resource","resource":{"uri":"a:b","text":"` + long + `"}}]}`,
			func(r toolResult) bool {
				return r.Content[0].Resource.URI == "a:b" && len(r.Content[0].Resource.Text) > 700
			},
		},
		"structured content keeps its shape": {
			`{"content":[{"type":"text","text":"` + long + `"}],"structuredContent":{"id":"7","body":"` + long + `"}}`,
			func(r toolResult) bool {
				return !r.IsError && r.StructuredContent.ID == "7" && strings.HasSuffix(r.StructuredContent.Body, stringNotice) && len(r.Content[0].Text) > 300
			},
		},
		"or goes, which clients accept only of an error": {
			`{"content":[],"structuredContent":{"rows":[` + strings.Repeat("1,", 2000) + `1]}}`,
			func(r toolResult) bool { return r.IsError && r.StructuredContent == nil },
		},
		"huge metadata goes": {
			`{"content":[{"type":"text","text":"hi"}],"_meta":{"k":"` + long + `"}}`,
			func(r toolResult) bool { return r.Meta == nil && r.Content[0].Text == "hi" },
		},
		"a request for input cannot be cut": {
			`{"resultType":"input_required","requestState":"` + long + `"}`,
			func(r toolResult) bool { return r.IsError },
		},
	} {
		if got := bounded(t, c.raw, 1000); !c.good(got) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func FuzzBound(f *testing.F) {
	f.Add(`{"type":"text","text":`+quote(sample+sample)+`}`, `{"a":[`+quote(sample+sample)+`]}`, uint8(200))
	f.Fuzz(func(t *testing.T, blocks, structured string, extra uint8) {
		raw := fmt.Appendf(nil, `{"content":[%s],"structuredContent":%s}`, blocks, structured)
		limit := 300 + 2*int(extra)
		if json.Valid(raw) {
			if got := Bound(raw, limit); !json.Valid(got) || len(got) > limit {
				t.Fatalf("%d bytes for a limit of %d: %s", len(got), limit, got)
			}
		}
	})
}
