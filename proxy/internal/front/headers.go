package front

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// checkModern checks that a modern message's headers say what its body says.
func checkModern(header http.Header, m *wire.Message, meta wire.JSON) *wire.Error {
	if m.Raw.Kind() == '[' {
		return wire.Errorf(wire.CodeInvalidRequest, "this revision has no batches; send each message in a POST of its own")
	}
	mirrors := mirroredHeaders{header: header}
	version, inBody := mirrors.get(versionHeader), meta.Get(wire.MetaVersion)
	if inBody != nil && !inBody.Is(version) {
		return mismatch(fmt.Errorf("%s is %q, but the body has %s", versionHeader, version, inBody))
	}
	if version != "" && !mcp.IsValidProtocolVersion(version) {
		return unsupportedVersion(version)
	}
	if !m.IsRequest() {
		return nil
	}
	if _, err := modernClient(m.Method, meta); err != nil {
		return err
	}
	name, hasName := wire.Subject(m.Method, m.Params)
	err := mcp.ValidateStandardHeadersFunc(mirrors.get, version, mcp.MCPMethod(m.Method), func() (string, bool) { return name, hasName })
	if err == nil && hasName { // the library knows nothing of tasks
		if sent, _ := mcp.DecodeHeaderValue(mirrors.get(mcp.HeaderName)); sent != name {
			err = errors.New("Mcp-Name differs from the body")
		}
	}
	return mismatch(cmp.Or(mirrors.malformed, err))
}

// CheckParamHeaders checks the headers that mirror a call's arguments, given the
// tool's input schema.
func (r *Request) CheckParamHeaders(schema []byte) *wire.Error {
	if r.Header == nil || !r.Client.Modern {
		return nil
	}
	mirrors := mirroredHeaders{header: r.Header}
	err := mcp.ValidateParamHeadersLookup(mirrors.lookup, &mcp.Tool{RawInputSchema: schema}, []byte(r.Params))
	return mismatch(cmp.Or(mirrors.malformed, err))
}

// mirroredHeaders reads the headers that repeat parts of the body. It records one
// that an intermediary could have read differently.
type mirroredHeaders struct {
	header    http.Header
	malformed error
}

func (m *mirroredHeaders) lookup(name string) (value string, present bool) {
	values := m.header.Values(name)
	if len(values) == 0 {
		return "", false
	}
	if len(values) > 1 || strings.ContainsFunc(values[0], func(c rune) bool { return c > unicode.MaxASCII }) {
		m.malformed = fmt.Errorf("send %s once, with text beyond ASCII written as =?base64?...?=", name)
	}
	return values[0], true
}

func (m *mirroredHeaders) get(name string) string {
	value, _ := m.lookup(name)
	return value
}

func mismatch(err error) *wire.Error {
	if err == nil {
		return nil
	}
	return wire.Errorf(wire.CodeHeaderMismatch, "%v", err)
}
