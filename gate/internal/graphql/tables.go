package graphql

import (
	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// Words in the name of a field.
var (
	// Below one of loginWords a token is a credential, and below a credential one of valueWords is its value.
	loginWords = lexicon.NewSet(`viewer me user users session sessions login auth webhook webhooks integration integrations`)
	valueWords = lexicon.NewSet(`key token secret value hash plaintext`)
	// A field that opens with one of actingNouns acts, even in a query. So does one of codeWords with any argument, and one of fetchWords with a URL.
	actingNouns = lexicon.NewSet(`logout reset clear drop`)
	codeWords   = lexicon.NewSet(`sql cypher shell bash command`)
	fetchWords  = lexicon.NewSet(`fetch preview unfurl proxy download crawl http`)
)

// The names of arguments.
var (
	filterNames   = lexicon.NewSet(`where filter`)
	deletingNames = lexicon.NewSet(`delete deleteMany destroy _destroy permanentlyDelete hardDelete`)
)

func consequence(class annotations.Class) string {
	switch class {
	case annotations.Destructive:
		return "can destroy data."
	case annotations.Financial:
		return "moves or commits money."
	case annotations.IdentityAccess:
		return "changes who has access."
	case annotations.PrivilegedAdmin:
		return "changes a live system."
	case annotations.SecuritySensitive:
		return "can expose or change secrets."
	case annotations.Communication:
		return "sends something that people receive."
	case annotations.ProcessExecution:
		return "sets something running."
	case annotations.WriteInternal:
		return "changes records."
	}
	return "may change what others see or rely on."
}
