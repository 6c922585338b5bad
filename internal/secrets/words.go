package secrets

// secretEndings end a word that makes a name secret, as in PGPASSWORD.
var secretEndings = []string{
	"accesskey", "apikey", "authorization", "bearer", "cookie", "cookies", "credential", "credentials",
	"passphrase", "passwd", "password", "privatekey", "secret", "secretkey", "token",
}

// secretWords make a name secret only as whole words.
var secretWords = []string{"auth", "jwt", "key", "keys", "pass", "pat", "pw", "pwd", "sig", "signature"}

// settingWords end the name of a setting about a secret, as in TOKEN_FILE.
var settingWords = []string{
	"algorithm", "audience", "count", "dir", "directory", "domain", "email", "enabled", "endpoint", "env",
	"expiry", "file", "format", "host", "id", "issuer", "length", "limit", "method", "mode", "name", "path",
	"port", "prefix", "provider", "region", "scheme", "scope", "scopes", "server", "size", "sock", "source",
	"store", "timeout", "ttl", "type", "uri", "url", "user", "username", "var", "version",
}

// plainKeyWords come before "key" in the name of one that is no secret.
var plainKeyWords = []string{"cache", "foreign", "partition", "primary", "project", "public", "publishable", "sort", "space"}

// commonValues are ordinary words: masking them would mangle results.
var commonValues = []string{"changeme", "database", "disabled", "localhost", "optional", "password", "postgres", "required", "undefined"}

// authSchemes come before the credential in an Authorization header.
var authSchemes = []string{"apikey", "basic", "bearer", "bot", "key", "token"}
