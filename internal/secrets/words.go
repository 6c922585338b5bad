package secrets

import "github.com/mcpgate/mcpgate/internal/lexicon"

// The words that name a secret are in the lexicon. These say that a name or a value is none. All are in lower case.

// plainKeyWords come before "key" in the name of one that is no secret.
var plainKeyWords = lexicon.NewSet(`anon cache foreign gpg idempotency issue object partition primary project routing row site sort space`)

// plainTokenWords come before "token" in the name of a handle that its reader must give back.
var plainTokenWords = lexicon.NewSet(`after base before buy cancel cancellation change claim completion confirm confirmation consistency
	continuation continue csrf cursor delta doc document end file folder forward backward from idempotency input lease lock next node obj
	offset output page pagination paging parent prev previous progress quote request resume resumption scroll sell sequence sheet skip
	spreadsheet start sync task to update upload version wiki xsrf`)

// sampleWords make a name no secret's, and so do publicWords unless one of [lexicon.NeverPublic] is there too.
var (
	sampleWords = lexicon.NewSet(`example sample`)
	publicWords = lexicon.NewSet(`public publishable`)
)

// These say plainly, even in a secret file, that a generated value is no secret.
var (
	// publicKeyWords come before "key".
	publicKeyWords   = lexicon.NewSet(`anon site`)
	certificateWords = lexicon.NewSet(`cert certificate`)
	// plainIDWords and addressWords end a name.
	plainIDWords = lexicon.NewSet(`arn checksum commit digest etag fingerprint guid id identifier ids pubkey revision sha sid thumbprint uid
		uuid version`)
	addressWords = lexicon.NewSet(`address bucket cluster dir directory domain email endpoint file host hostname image model name namespace
		path ref region tag vault`)
)

// codeStarts begin an expression that fetches a secret from elsewhere.
var codeStarts = []string{
	"process.env", "import.meta.env", "os.environ", "os.getenv", "env.", "env[", "env(", "getenv(", "system.getenv", "var.", "secrets.",
	"!ref ", "!sub ", "!secret ", "!env ", "!vault", "op://",
}

// typeWords stand where a declaration has no value.
var typeWords = lexicon.NewSet(`any bool boolean bytes null number optional secretstr str string text undefined`)

// messageWords are in the name of a text for people to read.
var messageWords = lexicon.NewSet(`confirm empty enter error expired forgot hide incorrect invalid missing required reset show weak wrong`)

// qualifiers may follow the word that says what a value is, as in SECRET_KEY_BASE.
var qualifiers = lexicon.NewSet(`b base data dev development hex live local new old plain prod production raw staging string test v value`)

// settingWords end the name of a setting about a secret, as in TOKEN_FILE.
var settingWords = lexicon.NewSet(`address alg algorithm alias arn at audience backend bucket cache checksum claim class cmd column command
	count digest dir directory domain driver email enabled encoding endpoint env expiration expires expiry field file fingerprint flow format
	hash header helper hint host id ids in issuer label length lifetime limit location manager method mode model name namespace param path
	pattern policy port prefix profile project provider realm ref regex region ring scheme scope scopes server sha size sock source storage
	store strategy suffix table tenant timeout ttl type uri url user username var vault version`)

// idWords name a generated value that is no secret, as in GIT_COMMIT.
var idWords = lexicon.NewSet(`account app build cert certificate client cluster commit contract database db image org price release revision
	sid subscription tag uuid wallet workspace zone`)

// stockValues are what examples and defaults have for a secret, with or without 123 after them.
var stockValues = lexicon.NewSet(`admin anonymous apikey authorization bar database default demo dev development disabled enabled false foo
	foobar guest local localhost minioadmin mypass mypassword mysecret mysecretpassword mysql nil none null optional pass passwd password
	postgres postgresql production pwd redis required root secret staging string test testing testpass testpassword token true undefined user
	username x-oauth-basic`)

// placeholderWords ask the reader to fill something in.
var placeholderWords = lexicon.NewSet(`change changeit changeme changethis enter example fixme here insert masked paste placeholder redacted
	replace replaceme sample tbd todo your yours`)

// authSchemes come before the credential in an Authorization header.
var authSchemes = lexicon.NewSet(`apikey basic bearer bot key token`)

// followers lists, for a to z, the letters that commonly come next in English words and identifiers.
var followers = [26]string{
	"bcdgiklmnprstuvwxy", "aeiloruy", "acehiklortu", "abdeilorsu", "abcdefgilmnpqrstvwxy", "aefiloru", "aeghilnorsu", "aeiotu",
	"abcdefglmnoprstvz", "eos", "eis", "adeilostuy", "abeimopsuy", "acdefgiknostuvy", "abcdfgiklmnoprstuvw", "aehiloprstu", "u",
	"acdegikmnorstuvy", "acehikopstuy", "acehiloprstuy", "abcdegilmnprst", "aeio", "aehinors", "apt", "emnops", "aeo",
}
