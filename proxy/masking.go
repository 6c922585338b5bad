package proxy

import (
	"bytes"
	"os"
	"slices"
	"sync"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/machine"
	"github.com/mcpgate/mcpgate/internal/redact"
	"github.com/mcpgate/mcpgate/internal/secretfiles"
	"github.com/mcpgate/mcpgate/internal/secrets"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func (p *Proxy) newFinder() *secretfiles.Finder {
	home, _ := os.UserHomeDir() // without one, only the servers' folders are searched
	var warned sync.Map
	finder := secretfiles.New(home, func(path string, found []secrets.Secret) {
		if p.masker.AddFromFile(found) {
			return
		}
		if _, again := warned.LoadOrStore(path, true); !again {
			p.log.Warn("too many secrets in files, so this one's are masked only by their context; give servers narrower folders", "file", path)
		}
	})
	finder.Cover(machine.CredentialPlaces(home)...)
	return finder
}

// coverFolders has the secret files that a server can reach masked.
func (p *Proxy) coverFolders(server gate.Server) {
	if server.Local {
		p.finder.Cover(slices.Concat(server.Dirs, server.Scope)...)
	}
}

// learnSecrets reads the secret files that have changed, so that the gate knows
// a secret in the arguments, and reports whether there were any. A read that
// runs sends nothing out, so it leaves changes to the look before its result.
func (c *call) learnSecrets() bool {
	finder := c.session.proxy.finder
	if c.verdict.Level == annotations.Low && c.verdict.Decision == gate.Allow && finder.Covered() || finder.Current(nil, nil) {
		return false
	}
	c.request.Detach()
	finder.Update(nil, nil)
	return true
}

// readsSecrets reports whether the call runs in order to read a secret. Its class
// is denied unless the operator says otherwise, so observe mode does not count.
func (c *call) readsSecrets() bool {
	return c.verdict.Class == annotations.SecuritySensitive && (c.verdict.Decision == gate.Allow || c.approver != "") &&
		!c.session.proxy.masker.HasSecret(c.arguments)
}

// mask hides the secrets in what the server says of the request, among them
// those that were written to disk up to this moment.
func (r *relay) mask(said wire.JSON) wire.JSON {
	p := r.session.proxy
	if r.reveals {
		return p.masker.ProtectedOnly(said)
	}
	p.finder.Update(r.dirs, r.named)
	if masked := p.masker.Result(said); !bytes.Equal(masked, said) {
		return redact.WithoutMaskedBinary(masked)
	}
	return said
}
