// Command upstream is the MCP server behind every contender in the benchmark.
//
//	upstream [-tools N] [-http ADDR]
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"sync/atomic"

	"github.com/mcpgate/mcpgate/internal/testing/bench/blob"
)

const maxBlobBytes = 256 << 20

// upstream answers from pre-encoded results so that it stays out of the figures.
type upstream struct {
	toolList []byte
	last     atomic.Pointer[encodedBlob]
}

type encodedBlob struct {
	size   int
	result []byte
}

func main() {
	tools := flag.Int("tools", 1, "number of tools to list, get_blob included")
	addr := flag.String("http", "", "serve stateless Streamable HTTP on this `address` instead of stdio")
	flag.Parse()
	u := &upstream{toolList: toolList(*tools)}
	if *addr != "" {
		log.Fatal(http.ListenAndServe(*addr, u))
	}
	if err := u.serveStdio(os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func (u *upstream) serveStdio(in io.Reader, out io.Writer) error {
	r, w := bufio.NewReaderSize(in, 64<<10), bufio.NewWriterSize(out, 64<<10)
	for {
		line, err := r.ReadBytes('\n')
		if len(bytes.TrimSpace(line)) > 0 {
			u.answer(w, line)
		}
		// Requests that arrived together are answered in one write.
		if r.Buffered() == 0 {
			if err := w.Flush(); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (u *upstream) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if !u.answer(w, body) {
		w.WriteHeader(http.StatusAccepted)
	}
}

// answer writes the reply to one message and reports whether one was due.
func (u *upstream) answer(w io.Writer, msg []byte) bool {
	var req struct {
		ID     json.RawMessage
		Method string
		Params struct {
			Name      string
			Arguments struct{ Bytes int }
		}
	}
	err := json.Unmarshal(msg, &req)
	reply := func(member string, value []byte) {
		// A failed write shows at the flush, or to the HTTP client.
		_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"%s":`, req.ID, member)
		_, _ = w.Write(value)
		_, _ = io.WriteString(w, "}\n")
	}
	fail := func(code int, text string) {
		reply("error", fmt.Appendf(nil, `{"code":%d,"message":%q}`, code, text))
	}
	size := req.Params.Arguments.Bytes
	switch {
	case err != nil && req.ID == nil:
		req.ID = json.RawMessage("null")
		fail(-32700, "parse error")
	case req.ID == nil || req.Method == "":
		return false
	case req.Method == "initialize":
		reply("result", []byte(`{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"bench","version":"1"}}`))
	case req.Method == "ping":
		reply("result", []byte("{}"))
	case req.Method == "tools/list":
		reply("result", u.toolList)
	case req.Method != "tools/call":
		fail(-32601, "method not found")
	case req.Params.Name != "get_blob":
		fail(-32602, "only get_blob can be called")
	case err != nil || size < 0 || size > maxBlobBytes:
		fail(-32602, fmt.Sprintf("bytes must be an integer from 0 to %d", maxBlobBytes))
	default:
		reply("result", u.blobResult(size))
	}
	return true
}

func (u *upstream) blobResult(size int) []byte {
	if b := u.last.Load(); b != nil && b.size == size {
		return b.result
	}
	var text bytes.Buffer
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(blob.Text(size)) // a string always encodes
	result := fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}]}`, bytes.TrimSpace(text.Bytes()))
	u.last.Store(&encodedBlob{size, result})
	return result
}

func toolList(n int) []byte {
	const annotations = `"annotations":{"readOnlyHint":true,"openWorldHint":false}`
	list := []byte(`{"tools":[{"name":"get_blob","description":"Return a text of the given size.",` +
		`"inputSchema":{"type":"object","properties":{"bytes":{"type":"integer","minimum":0}},"required":["bytes"]},` +
		annotations + `}`)
	for i := 1; i < n; i++ {
		list = fmt.Appendf(list, `,{"name":"filler_%04d",`+
			`"description":"Search collection %d and return the matching records, newest first, one page at a time.",`+
			`"inputSchema":{"type":"object","properties":{`+
			`"query":{"type":"string","description":"Words to look for in the title and body."},`+
			`"limit":{"type":"integer","description":"Largest number of records to return."},`+
			`"state":{"type":"string","enum":["open","closed","all"]}},"required":["query"]},%s}`,
			i, i, annotations)
	}
	return append(list, "]}"...)
}
