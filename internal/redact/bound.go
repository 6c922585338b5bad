package redact

import (
	"fmt"
	"sort"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// minStringCut keeps ids, dates and enumerations in structured content
	// whole, so that it still matches the tool's output schema.
	minStringCut = 128
	// The notices stand where text is missing, so that it is never written back as whole.
	stringNotice = " [cut by mcpgate]"
	resultNotice = "[mcpgate cut this result"
)

// Bound returns a tool result of at most limit bytes: result itself if it fits
// or limit is not positive. Otherwise text is cut on a character boundary, other
// content that does not fit is left out, and a last text block says so.
//
// Structured content keeps its shape and has its long strings cut. If that is
// not enough it is left out and the result is marked as an error, the only kind
// that clients accept without it. The notice is kept even if limit has no room
// for it.
func Bound(result []byte, limit int) []byte {
	if limit <= 0 || len(result) <= limit {
		return result
	}
	whole := wire.JSON(result)
	notice := wire.Object("type", wire.Quote("text")).With("text", wire.Quote(fmt.Sprintf(
		resultNotice+" from %d bytes to max_result, %d. The call did run. Ask for less to see the rest.]",
		len(result), limit)))
	content, structured := whole.Get("content"), whole.Get("structuredContent")

	out := envelope(whole, limit/4).With("content", wire.Array(notice))
	if structured != nil {
		room := limit - len(out) - len(`,"structuredContent":`)
		if cut := cutStrings(structured, room-min(len(content), room/2)); cut != nil {
			out = out.With("structuredContent", cut)
		} else if len(structured) <= room {
			out = out.With("structuredContent", structured)
		} else {
			out = out.With("isError", wire.JSON("true"))
		}
	}
	return out.With("content", wire.Array(append(cutBlocks(content, limit-len(out)), notice)...))
}

// envelope returns what a result holds besides its content, as far as it fits.
func envelope(result wire.JSON, room int) wire.JSON {
	const maxMembers = 32
	out, members := wire.JSON("{}"), 0
	if result.Get("isError").IsTrue() {
		out = out.With("isError", wire.JSON("true"))
	}
	if kind := result.Get("resultType"); kind != nil {
		out = out.With("resultType", wire.Quote("complete"))
		if kind.Text() != "complete" {
			// Part of a request for input cannot be answered.
			return out.With("isError", wire.JSON("true"))
		}
	}
	for key, value := range result.Members() {
		if key == "content" || key == "structuredContent" || key == "resultType" {
			continue
		}
		if members < maxMembers && len(out)+len(wire.Quote(key))+len(value)+len(",:") <= room {
			out = out.With(key, value)
			members++
		}
	}
	return out
}

// cutBlocks returns the content blocks that fit in room, with a comma each.
func cutBlocks(content wire.JSON, room int) []wire.JSON {
	var kept []wire.JSON
	for block := range content.Elements() {
		if len(block) < room {
			kept, room = append(kept, block), room-len(block)-1
		} else if cut := cutBlock(block, room-1); cut != nil {
			return append(kept, cut)
		} else if block.Get("text") != nil {
			break // later text would read as if it came next
		}
	}
	return kept
}

// cutBlock shortens a text block or an embedded text resource to room bytes. It
// returns nil for binary content, a part of which is of no use.
func cutBlock(block wire.JSON, room int) wire.JSON {
	resource := block.Get("resource")
	if resource == nil {
		return cutText(block, room)
	}
	if cut := cutText(resource, room-(len(block)-len(resource))); cut != nil {
		return block.With("resource", cut)
	}
	return nil
}

func cutText(block wire.JSON, room int) wire.JSON {
	text := block.Get("text")
	keep := room - (len(block) - len(text)) - len(`""`) - len(stringNotice)
	if text.Kind() != '"' || keep <= 0 {
		return nil
	}
	end := len(text) - 1
	if 1+keep < end {
		end, _ = characterAt(text, 1, 1+keep)
	}
	return block.With("text", append(text[:end:end], stringNotice+`"`...))
}

// cutStrings fits value in room bytes by cutting its longest string values to
// one length. It returns nil if that cannot be done.
func cutStrings(value wire.JSON, room int) wire.JSON {
	if len(value) <= room {
		return value
	}
	var long spans
	for s := nextString(value, 0); s.start < len(value); s = nextString(value, s.end+1) {
		if s.end-s.start > minStringCut+len(stringNotice) && !isKey(value, s) {
			long = append(long, s)
		}
	}
	keep := sort.Search(max(room, 0), func(keep int) bool {
		size := len(value)
		for _, s := range long {
			size -= max(s.end-s.start-keep-len(stringNotice), 0)
		}
		return size > room
	}) - 1
	if keep < minStringCut {
		return nil
	}
	out, copied := make([]byte, 0, room), 0
	for _, s := range long {
		if s.end-s.start > keep+len(stringNotice) {
			end, _ := characterAt(value, s.start, s.start+keep)
			out, copied = append(append(out, value[copied:end]...), stringNotice...), s.end
		}
	}
	return append(out, value[copied:]...)
}
