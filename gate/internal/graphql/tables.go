package graphql

import "github.com/mcpgate/mcpgate/internal/lexicon"

// Words in the name of a field.
var (
	// Below one of loginWords a token is a credential, and below a credential one of valueWords is its value.
	loginWords = lexicon.NewSet(`viewer me user users session sessions login auth webhook webhooks integration integrations`)
	valueWords = lexicon.NewSet(`key token secret value hash plaintext`)
	// A field that opens with one of actingNouns acts, even in a query. So does one of codeWords with any argument, and one of fetchWords with a URL.
	actingNouns = lexicon.NewSet(`logout signout login signin reset clear drop shutdown export generate`)
	codeWords   = lexicon.NewSet(`sql cypher shell bash command`)
	fetchWords  = lexicon.NewSet(`fetch preview unfurl proxy download crawl http`)
	// Below one of rightsWords, a field such as "delete" says what the caller may do.
	rightsWords = lexicon.NewSet(`can abilities capabilities features`)
	// One of leadingVerbs before an object acts too, unless one of lookupWords follows. One of recordVerbs after it names a record.
	leadingVerbs = lexicon.NewSet(`set mark move toggle trigger start stop run close archive trash expire grant invite ban refund charge transfer
		purchase deploy upgrade install book`)
	lookupWords = lexicon.NewSet(`by aggregate connection count`)
	// outcomeFields say how an act went.
	outcomeFields = lexicon.NewSet(`ok success succeeded done error errors userErrors message clientMutationId affected_rows affectedRows jobId __typename`)
	questionWords = lexicon.NewSet(`is has can total`)
	recordVerbs   = lexicon.NewSet(`update edit`)
)

// The names of arguments.
var (
	filterNames = lexicon.NewSet(`where filter`)
	// A lookup has no use for contentNames, and one of proofNames may be used up.
	proofNames   = lexicon.NewSet(`code token otp pin password`)
	contentNames = lexicon.NewSet(`input data payload body content message amount value to`)
)
