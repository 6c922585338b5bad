package admit

import (
	"cmp"
	"strings"

	"github.com/mcpgate/mcpgate/internal/masking"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Of a long error the record keeps both ends, as a program's last words often say the most.
const failureStart, failureEnd = 1200, 800

// failureText is what the record keeps of an error, a failed result or a string. It is masked
// whole, before it is cut, and also where the call may reveal secrets to its caller.
func (a *common) failureText(said wire.JSON, request masking.Request) string {
	if said == nil {
		return ""
	}
	request.Reveals = false
	text := strings.TrimSpace(wordsOf(a.options.Masker.Reply(said, request)))
	if len(text) > failureStart+failureEnd {
		text = strings.ToValidUTF8(text[:failureStart]+"\n…\n"+text[len(text)-failureEnd:], "")
	}
	return a.options.Masker.Derived(text, request.Arguments)
}

// wordsOf finds the text in what MCP or a client reports of a failure.
func wordsOf(said wire.JSON) string {
	var texts []string
	for block := range said.Get("content").Elements() {
		if text := block.Get("text").Text(); text != "" {
			texts = append(texts, text)
		}
	}
	return cmp.Or(said.Text(), strings.Join(texts, "\n"), said.Get("message").Text(), said.Get("error").Get("message").Text(),
		said.Get("statusMessage").Text(), said.Get("llmContent").Text(), string(said.Get("structuredContent")))
}
