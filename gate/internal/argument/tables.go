package argument

import "github.com/mcpgate/mcpgate/annotations"

// Names are in lower case without separators. An ending is a name's last word.

var kindsByName = []struct {
	kind                    Kind
	names, endings, formats []string
}{
	{kind: SQL, names: []string{"sqlquery", "sqlqueries", "sqlstatement", "sqlstatements", "sqltext", "sqlcommand", "sqlscript", "ddl"}, endings: []string{"sql"}},
	{kind: Args, names: []string{"args", "arguments", "cmdargs", "commandargs", "flags"}},
	{kind: Stdin, names: []string{"stdin"}},
	{kind: Env, names: []string{"env", "envs", "envvars", "environmentvariables"}},
	{kind: Workdir, names: []string{"cwd", "workdir", "workingdir", "workingdirectory", "chdir"}},
	{kind: Action, names: []string{"action", "actions", "operation", "operations", "op", "mode", "method", "verb", "subcommand", "actiontype", "operationtype"}},
	{kind: Host, endings: []string{"host", "hosts", "hostname", "hostnames"}, names: []string{"hostname", "hostnames", "hostaddr", "hostlist", "ipaddress"}, formats: []string{"hostname", "ipv4", "ipv6"}},
	{kind: Port, endings: []string{"port", "ports"}},
	{kind: MaybeHost, names: []string{"address", "addresses", "addr", "ip", "ips"}, endings: []string{"server", "servers", "domain", "domains", "proxy", "broker", "brokers"}},
	{kind: Connection, names: []string{"connectionstring", "connstring", "connstr", "conninfo", "connection"}, endings: []string{"dsn"}},
	{kind: Table, names: []string{"table", "tables", "tablename", "collection", "collectionname"}},
	{kind: Patch, names: []string{"patchtext", "patchcontent", "diffcontent", "difftext"}, endings: []string{"patch", "patches", "diff", "diffs"}},
	{kind: Subject, names: []string{"kind", "resourcetype", "resourcekind"}},
	{kind: Recipient, names: []string{"to", "cc", "bcc", "channel", "channelid", "chatid", "phone", "phonenumber", "tonumber", "toaddress", "toemail", "emailaddress"},
		endings: []string{"recipient", "recipients", "email", "emails", "attendees"}},
	{kind: URL, names: []string{"endpoint", "webhook", "href", "link", "links"}, endings: []string{"url", "urls", "uri", "uris"}, formats: []string{"uri", "url"}},
	{kind: Path, names: []string{"filename", "filenames"}, formats: []string{"path", "file-path", "directory-path"},
		endings: []string{"path", "paths", "file", "files", "filepath", "filepaths", "filename", "pathname", "dir", "dirs", "directory", "directories", "folder"}},
	{kind: Text, endings: []string{
		"content", "contents", "text", "string", "str", "body", "message", "description", "title", "subject", "prompt", "comment", "note",
		"html", "markdown", "code", "pattern", "patterns", "regex", "query", "selector", "xpath", "thought",
	}},
}

// Names whose meaning depends on the tool.
var (
	commandNames   = []string{"command", "commands", "cmd", "commandline", "cmdline", "shellcommand", "bashcommand", "commandstring", "argv", "executable"}
	scriptNames    = []string{"script", "code", "input", "program", "line"}
	queryNames     = []string{"query", "queries", "statement", "statements", "stmt", "q", "querystring", "querytext", "script"}
	methodNames    = []string{"method", "httpmethod", "requestmethod", "verb", "httpverb"}
	routeNames     = []string{"path", "route", "endpoint", "apipath", "urlpath", "resource"}
	runFolderNames = []string{"dir", "directory", "folder", "path"}
	restoredNames  = []string{"paths", "files", "file", "filepath", "filepaths"}
	conditionNames = []string{"where", "whereclause", "wherecondition", "condition"}
	revisionNames  = []string{"target", "commit", "ref", "revision"}
	patchNames     = []string{"input", "content", "text", "changes"}
	pipelineNames  = []string{"pipeline", "stages", "aggregation", "query", "queries", "command", "code", "script"}
	endNames       = []string{"source", "sources", "src", "destination", "dest", "dst"}
	placeNames     = []string{"source", "sources", "src", "destination", "dest", "dst", "target", "from", "to", "input", "output", "location"}
)

// Arguments that cannot change what a statement, command or request does.
var (
	harmlessNames = []string{
		"description", "explanation", "reason", "justification", "database", "db", "schema", "catalog", "warehouse", "dataset", "project",
		"connection", "namespace", "container", "pod", "name", "username", "owner", "repo", "region", "format", "encoding", "params", "parameters",
		"values", "bindings", "query", "queryparams", "readonly", "dryrun", "verbose", "background", "isbackground", "runinbackground",
		"cursor", "filter", "fields", "sort", "state", "status",
	}
	harmlessEndings = []string{"id", "ids", "name", "timeout", "ms", "seconds", "limit", "offset", "page", "rows", "count", "size"}
)

// Words in an argument's name.
var (
	sourceWords = []string{"source", "sources", "src", "from", "input", "attachment", "attachments", "template"}
	outputWords = []string{"output", "out", "save", "destination", "dest", "dst", "download", "downloads", "export", "write"}
	folderWords = []string{"dir", "dirs", "directory", "directories", "folder", "repo", "repository", "root", "git", "tree"}
	// detailWords open the name of a flag that only shows more.
	detailWords = []string{"include", "show", "all"}
	// One of typeWords after one of typedWords adds nothing: path_string is a path.
	typeWords    = []string{"str", "string", "list", "text"}
	typedWords   = []string{"path", "filepath", "filename", "url", "uri", "host"}
	notFileWords = []string{"json", "field", "property", "exclude", "ignore", "url", "sort", "xml"}
)

// Words that show an argument to be where a result is put.
var (
	// One of outputStems and one of placeEndings make a whole name.
	outputStems  = []string{"save", "write", "output", "out", "export", "download", "downloads", "dump", "dest", "extract"}
	placeEndings = []string{"to", "as", "into", "location", "file", "filename", "path", "dir", "folder"}
	// resultNames may hold a format as well as a file.
	resultNames   = []string{"output", "out", "save", "export", "download"}
	savingVerbs   = []string{"save", "saves", "saving", "write", "writes", "writing", "overwrite", "overwrites", "persist", "append", "store", "stores", "export", "exports", "download", "dump", "output", "put"}
	fetchingVerbs = []string{"download", "export", "dump"}
	savedWords    = []string{"saved", "written", "stored", "exported", "downloaded", "dumped", "persisted", "overwritten", "appended", "placed", "generated"}
	// productWords are nouns too, which an input may have: "the dump to analyze".
	productWords = []string{"store", "stores", "export", "exports", "download", "downloads", "dump", "output", "destination", "resulting"}
	pastWords    = []string{"was", "were", "been", "previously", "already", "earlier"}
	towardWords  = []string{"to", "into", "in", "as"}
	readingWords = []string{
		"read", "load", "open", "parse", "analyze", "analyse", "inspect", "compare", "search", "view", "import", "restore", "upload", "existing",
	}
	openingWords = []string{"the", "a", "an", "optional", "optionally", "absolute", "relative", "or", "local", "full", "name", "of", "output", "target", "destination", "if", "set", "given", "provided", "str", "string"}
	pathWords    = []string{"file", "filename", "filepath", "path", "folder", "directory"}
	fileParts    = []string{"content", "contents", "data", "text", "format", "type", "extension", "encoding", "mode", "id", "permissions"}
	captureWords = []string{"screenshot", "screencast", "capture", "take"}
)

// Words in a tool's name or description.
var (
	runWords = []string{
		"run", "runs", "exec", "execute", "executes", "query", "sql", "shell", "bash", "sh", "zsh", "terminal", "command", "cmd", "process",
	}
	changeVerbs = []string{
		"create", "add", "save", "store", "set", "update", "edit", "put", "insert", "write", "apply", "schedule", "register", "define",
		"delete", "remove", "drop", "kill", "send", "share", "grant", "deploy", "install", "export", "import", "migration", "cron",
	}
	removeVerbs    = []string{"move", "mv", "rename", "delete", "remove", "rm", "rmdir", "unlink", "trash"}
	copyVerbs      = []string{"copy", "cp", "zip", "tar", "archive", "compress", "sync", "upload", "link", "symlink"}
	listVerbs      = []string{"list", "ls", "tree", "stat", "info", "exists", "glob"}
	filterVerbs    = []string{"list", "search", "find", "count", "lookup", "logs", "events", "history", "help", "docs", "format", "lint"}
	sqlWords       = []string{"sql", "sqlite", "postgres", "postgresql", "psql", "pg", "mysql", "mssql", "mariadb", "duckdb", "clickhouse", "snowflake", "bigquery", "redshift", "trino"}
	databaseWords  = []string{"database", "db", "table", "warehouse"}
	fileWords      = []string{"file", "files", "folder", "folders", "directory", "directories", "path", "paths"}
	gitWords       = []string{"git", "branch", "branches"}
	shellWords     = []string{"shell", "bash", "sh", "zsh", "terminal"}
	httpWords      = []string{"http", "https", "rest", "request", "fetch", "curl", "url", "endpoint"}
	otherLanguages = []string{"powershell", "pwsh", "applescript", "graphql", "mongodb", "cypher", "promql", "redis", "natural", "english"}
	// windowsShells quote differently from the posixShells that we parse.
	windowsShells = []string{"powershell", "pwsh", "cmdlet", "cmd.exe", "command prompt", "windows", "batch file"}
	posixShells   = []string{"bash", "sh", "zsh", "posix", "wsl"}
	httpMethods   = []string{"get", "head", "options", "post", "put", "patch", "delete", "trace", "connect"}
)

// Words in the value of an action, or in a route.
var (
	readVerbs = []string{"list", "get", "show", "describe", "search", "find", "status", "count", "read", "view", "inspect", "retrieve"}
	// plainReadVerbs cannot be taken for a level of access or a kind of post, as "view" and "status" can.
	plainReadVerbs = []string{"list", "get", "describe"}
	// reportWords make "analyze" a read; by itself it rewrites a database's statistics.
	reportWords = []string{"usage", "health", "performance", "size"}
	// keyWords name what may be a credential.
	keyWords = []string{"token", "tokens", "key", "keys", "cookie", "cookies", "storage", "link", "url", "code", "codes", "login", "session", "env", "clipboard", "card"}
	// gentleResets leave the working files alone.
	gentleResets   = []string{"soft", "mixed"}
	rewritingVerbs = []string{"update", "delete"}
	queryActions   = []string{"select", "exists", "explain", "query"}
	secretWords    = []string{"secret", "secrets", "credential", "credentials", "password", "passwords", "tokens", "apikey", "apikeys", "env"}
	secretPairs    = []string{"api key", "access key", "private key", "deploy key", "signing key", "access token", "api token", "auth token", "connection string"}
	// secretSegments hold secrets where they are a whole step of a route.
	secretSegments = []string{"token", "keys", "variables", "vault", "kubeconfig"}
	// A write below one of these steps of a route moves money, or changes who has access.
	moneySegments  = []string{"refunds", "charges", "payments", "paymentintents", "payouts", "transfers", "withdrawals"}
	accessSegments = []string{"members", "memberships", "collaborators", "permissions", "roles", "invitations", "invites", "acl"}
	// One of nounVerbs before one of recordWords names things, not an act.
	nounVerbs   = []string{"merge", "archive", "deploy", "run", "update", "edit", "start", "trigger", "refund", "payout", "charge", "pay"}
	recordWords = []string{"requests", "request", "settings", "history", "status", "logs", "events", "reports"}
	// narrowingNames are the query parameters whose values select no act.
	narrowingNames = []string{
		"q", "search", "term", "text", "keyword", "keywords", "jql", "filter", "title", "name", "label", "labels", "tag", "tags", "sort",
		"sortby", "order", "orderby", "start", "startat", "startdate", "starttime", "startindex", "startcursor", "cursor", "branch", "ref",
	}
	// The first row that matches stands.
	classesByVerb = []struct {
		class annotations.Class
		verbs []string
	}{
		{annotations.Destructive, []string{"delete", "del", "remove", "rm", "drop", "destroy", "purge", "erase", "wipe", "truncate", "prune", "clear", "flush", "terminate", "uninstall", "hard"}},
		{annotations.PrivilegedAdmin, []string{"cordon", "drain", "reboot", "shutdown", "poweroff", "failover"}},
		{annotations.IdentityAccess, []string{"grant", "revoke", "invite", "impersonate"}},
		{annotations.Financial, []string{"pay", "refund", "charge", "payout", "withdraw", "buy", "sell"}},
		{annotations.ProcessExecution, []string{"exec", "execute", "eval", "run"}},
		{annotations.Communication, []string{"send", "reply", "broadcast", "notify"}},
		{annotations.WriteExternal, []string{"publish", "deploy"}},
		{annotations.WriteInternal, []string{
			"create", "add", "update", "edit", "set", "write", "insert", "upsert", "rename", "move", "replace", "reset", "restart", "start",
			"stop", "cancel", "close", "approve", "merge", "enable", "disable", "trigger", "archive", "logout",
			"retry", "rerun", "reopen", "restore", "rotate", "toggle", "submit", "assign", "reject", "activate", "deactivate", "unlock",
			"subscribe", "unsubscribe",
		}},
	}
)

// Flags that, when true, change what a call does.
var (
	elevatingFlags  = []string{"sudo", "usesudo", "asroot", "runasroot", "privileged", "elevated"}
	discardingFlags = []string{"delete", "harddelete", "purge", "hard", "permanent", "permanently", "deleteextra", "deleteextraneous", "discardchanges"}
	changingFlags   = []string{
		"fix", "autofix", "apply", "applyfixes", "write", "inplace", "overwrite", "save", "savetofile", "savetodisk", "persist", "markread", "markasread", "markseen",
		"markasseen", "createifmissing", "createifnotexists", "autocreate",
	}
	confirmingFlags = []string{"confirm", "confirmed", "execute", "commit"}
	// emptyingVerbs open the name of a flag that empties a table before a write.
	emptyingVerbs = []string{"truncate", "dropexisting", "dropifexists", "dropfirst", "droptable", "droptarget", "wipe"}
	// overridingFlags set aside a check that keeps a local write ordinary.
	overridingFlags = []string{
		"force", "forced", "forcewithlease", "forceoverwrite", "amend", "noverify", "skipverify", "nohooks", "skiphooks", "bypasshooks",
		"skipchecks", "includeignored", "noignore", "unsafe", "allowunsafe",
	}
	forcingFlags = []string{"force", "forcewithlease", "mirror"}
)

// What is done to files.
var (
	searchVerbs = []string{"search", "grep", "ripgrep", "rg", "find"}
	// A search is of content if it has one of contentWords, and else of names if it has one of nameWords.
	contentWords = []string{"content", "contents", "text", "code", "line", "lines", "grep", "ripgrep", "rg", "inside", "containing", "regex", "snippets"}
	// grepWords show that it is of files, where nothing else does.
	grepWords = []string{"grep", "ripgrep", "rg", "regex", "code", "codebase", "hidden", "glob", "file"}
	nameWords = []string{"glob", "name", "names", "filename", "filenames", "directories"}
	// A search is told what to read by one of nameChoices or contentFlags.
	nameChoices  = []string{"files", "filename", "filenames", "name", "names"}
	contentFlags = []string{"contentsearch", "searchcontent", "searchcontents"}
	packVerbs    = []string{"zip", "tar", "archive", "compress", "upload"}
	unpackVerbs  = []string{"unzip", "untar", "unpack", "decompress", "uncompress", "unarchive"}
	archiveWords = []string{"archive", "zip", "tar", "tarball"}
	patchWords   = []string{"patch", "diff"}
	// baseNames give the folder that the other paths of a call are relative to.
	baseNames = []string{
		"directory", "dir", "folder", "root", "basedir", "basedirectory", "basepath", "rootdir", "rootpath", "repopath", "repodir", "repositorypath",
		"projectpath", "projectdir", "projectroot", "workspaceroot", "workspacepath", "workspacedir",
	}
	fileNames      = []string{"name", "names", "basename", "target", "item", "items", "entry", "entries"}
	renamingNames  = []string{"old", "new", "oldname", "newname"}
	arrivalWords   = []string{"new", "to", "target", "into"}
	filterNames    = []string{"glob", "globs", "globpattern", "include", "includes", "includepattern", "includepatterns", "includeglob", "fileglob", "filepattern", "filepatterns", "filefilter", "filemask", "filenamepattern", "pathpattern"}
	excludingWords = []string{"exclude", "excludes", "excluded", "ignore", "ignored"}
	contentNames   = []string{"old", "new", "search", "find", "replace", "replacement", "line", "lines", "before", "after", "value", "formula", "data"}
	proseEndings   = []string{"message", "description", "title", "subject", "comment", "note", "thought"}
	// commonFields are members of a file's entry, where the schema does not say.
	commonFields = []string{"name", "type", "encoding", "data", "size", "sha", "id", "edits", "mimetype", "permissions", "old", "new"}
)

// clientKeys are added to every call by some client.
var clientKeys = []string{"wait_for_previous"}

var trueWords = []string{"true", "t", "yes", "y", "on", "1"}

// What a document query may do.
var (
	// $out replaces the whole of a collection.
	writingStages      = map[string]annotations.Class{"$out": annotations.Destructive, "$merge": annotations.WriteInternal}
	accountCollections = []string{"system.users", "system.keys"}
	// structureWords name a tool that shows how a table is built, not its rows.
	structureWords = []string{"describe", "schema", "indexes", "columns", "count", "size", "stats", "info", "list", "explain", "ddl", "details", "metadata", "constraints"}
)
