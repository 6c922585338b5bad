package secrets

// Everything here is in lower case.

// secretEndings end a word that names a secret, as in PGPASSWORD.
var secretEndings = []string{
	"accesskey", "apikey", "authorization", "cookie", "cookies", "passphrase", "passwd", "password", "privatekey",
	"secret", "secretkey", "token",
}

// secretWords name a secret only as whole words.
var secretWords = []string{"pass", "pat", "pw", "pwd"}

// likelyWords name a secret or a way of logging in, as in AUTH=anonymous.
var likelyWords = []string{"auth", "bearer", "credential", "credentials", "jwt", "sk"}

// possibleWords name a secret in settings, and other things in data.
var possibleWords = []string{"key", "keys", "passwords", "pepper", "salt", "secrets", "sig", "signature", "tokens"}

// secretKeyWords come before "key" in the name of a secret one.
var secretKeyWords = []string{
	"access", "account", "admin", "api", "app", "application", "auth", "encryption", "hmac", "jwt", "licence", "license",
	"master", "private", "role", "secret", "service", "shared", "signing", "subscription",
}

// plainKeyWords come before "key" in the name of one that is no secret.
var plainKeyWords = []string{
	"anon", "cache", "foreign", "gpg", "idempotency", "issue", "object", "partition", "primary", "project", "routing", "row", "site", "sort", "space",
}

// plainTokenWords come before "token" in the name of a handle that its reader must give back.
var plainTokenWords = []string{
	"after", "base", "before", "buy", "cancel", "cancellation", "change", "claim", "completion", "confirm", "confirmation", "consistency",
	"continuation", "continue", "csrf", "cursor", "delta", "doc", "document", "end", "file", "folder", "forward", "backward", "from",
	"idempotency", "input", "lease", "lock", "next", "node", "obj", "offset", "output", "page", "pagination", "paging", "parent", "prev",
	"previous", "progress", "quote", "request", "resume", "resumption", "scroll", "sell", "sequence", "sheet", "skip", "spreadsheet",
	"start", "sync", "task", "to", "update", "upload", "version", "wiki", "xsrf",
}

// sampleWords make a name no secret's, and so do publicWords unless one of privateWords is there too.
var (
	sampleWords  = []string{"example", "sample"}
	publicWords  = []string{"public", "publishable"}
	privateWords = []string{"pass", "passphrase", "passwd", "password", "private", "secret"}
)

// These say plainly, even in a secret file, that a generated value is no secret.
var (
	// publicKeyWords come before "key".
	publicKeyWords   = []string{"anon", "site"}
	certificateWords = []string{"cert", "certificate"}
	// plainIDWords and addressWords end a name.
	plainIDWords = []string{
		"arn", "checksum", "commit", "digest", "etag", "fingerprint", "guid", "id", "identifier", "ids", "pubkey", "revision", "sha", "sid",
		"thumbprint", "uid", "uuid", "version",
	}
	addressWords = []string{
		"address", "bucket", "cluster", "dir", "directory", "domain", "email", "endpoint", "file", "host", "hostname", "image", "model", "name",
		"namespace", "path", "ref", "region", "tag", "vault",
	}
)

// codeStarts begin an expression that fetches a secret from elsewhere.
var codeStarts = []string{
	"process.env", "import.meta.env", "os.environ", "os.getenv", "env.", "env[", "env(", "getenv(", "system.getenv", "var.", "secrets.",
	"!ref ", "!sub ", "!secret ", "!env ", "!vault", "op://",
}

// typeWords stand where a declaration has no value.
var typeWords = []string{"any", "bool", "boolean", "bytes", "null", "number", "optional", "secretstr", "str", "string", "text", "undefined"}

// messageWords are in the name of a text for people to read.
var messageWords = []string{
	"confirm", "empty", "enter", "error", "expired", "forgot", "hide", "incorrect", "invalid", "missing", "required", "reset", "show", "weak", "wrong",
}

// qualifiers may follow the word that says what a value is, as in SECRET_KEY_BASE.
var qualifiers = []string{
	"b", "base", "data", "dev", "development", "hex", "live", "local", "new", "old", "plain", "prod", "production", "raw", "staging",
	"string", "test", "v", "value",
}

// settingWords end the name of a setting about a secret, as in TOKEN_FILE.
var settingWords = []string{
	"address", "alg", "algorithm", "alias", "arn", "at", "audience", "backend", "bucket", "cache", "checksum", "claim", "class", "cmd",
	"column", "command", "count", "digest", "dir", "directory", "domain", "driver", "email", "enabled", "encoding", "endpoint", "env",
	"expiration", "expires", "expiry", "field", "file", "fingerprint", "flow", "format", "hash", "header", "helper", "hint", "host", "id",
	"ids", "in", "issuer", "label", "length", "lifetime", "limit", "location", "manager", "method", "mode", "model", "name", "namespace",
	"param", "path", "pattern", "policy", "port", "prefix", "profile", "project", "provider", "realm", "ref", "regex", "region", "ring",
	"scheme", "scope", "scopes", "server", "sha", "size", "sock", "source", "storage", "store", "strategy", "suffix", "table", "tenant",
	"timeout", "ttl", "type", "uri", "url", "user", "username", "var", "vault", "version",
}

// idWords name a generated value that is no secret, as in GIT_COMMIT.
var idWords = []string{
	"account", "app", "build", "cert", "certificate", "client", "cluster", "commit", "contract", "database", "db", "image", "org", "price",
	"release", "revision", "sid", "subscription", "tag", "uuid", "wallet", "workspace", "zone",
}

// stockValues are what examples and defaults have for a secret, with or without 123 after them.
var stockValues = []string{
	"admin", "anonymous", "apikey", "authorization", "bar", "database", "default", "demo", "dev", "development", "disabled", "enabled",
	"false", "foo", "foobar", "guest", "local", "localhost", "minioadmin", "mypass", "mypassword", "mysecret", "mysecretpassword", "mysql",
	"nil", "none", "null", "optional", "pass", "passwd", "password", "postgres", "postgresql", "production", "pwd", "redis", "required", "root",
	"secret", "staging", "string", "test", "testing", "testpass", "testpassword", "token", "true", "undefined", "user", "username",
	"x-oauth-basic",
}

// placeholderWords ask the reader to fill something in.
var placeholderWords = []string{
	"change", "changeit", "changeme", "changethis", "enter", "example", "fixme", "here", "insert", "masked", "paste", "placeholder",
	"redacted", "replace", "replaceme", "sample", "tbd", "todo", "your", "yours",
}

// authSchemes come before the credential in an Authorization header.
var authSchemes = []string{"apikey", "basic", "bearer", "bot", "key", "token"}

// followers lists, for a to z, the letters that commonly come next in English words and identifiers.
var followers = [26]string{
	"bcdgiklmnprstuvwxy", "aeiloruy", "acehiklortu", "abdeilorsu", "abcdefgilmnpqrstvwxy", "aefiloru", "aeghilnorsu", "aeiotu",
	"abcdefglmnoprstvz", "eos", "eis", "adeilostuy", "abeimopsuy", "acdefgiknostuvy", "abcdfgiklmnoprstuvw", "aehiloprstu", "u",
	"acdegikmnorstuvy", "acehikopstuy", "acehiloprstuy", "abcdegilmnprst", "aeio", "aehinors", "apt", "emnops", "aeo",
}
