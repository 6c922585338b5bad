package sqltext

import (
	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// readWords start a statement that reads, unless something in it says otherwise.
var readWords = lexicon.NewSet(`select with values table from show describe desc explain summarize pivot unpivot`)

var (
	queryStarts = lexicon.NewSet(`select with (`)
	// clauseStarts may open a statement, but usually open a line within a query.
	clauseStarts  = lexicon.NewSet(`end if replace start fetch`)
	pipeOperators = lexicon.NewSet(`extend aggregate set drop`)
	scriptStarts  = lexicon.NewSet(`declare create`)
)

const functionStarts = `create temp|temporary function if not exists, create temp|temporary function, create or replace temp|temporary function`

// A variable with one of settingWords in its name may be a setting to a database that has no DECLARE.
var settingWords = lexicon.NewSet(`role authorization session transaction autocommit commit only mode sql path schema catalog checks
	security password secret key timeout timezone zone names character encoding log logging replication replica binlog enable
	disable disabled allow allowed access extension extensions directory file output memory mem proxy endpoint s3 http lock default`)

// A read may be wrapped in one of each.
var (
	readOnlyStarts  = []string{"begin read only", "begin transaction read only", "start transaction read only"}
	transactionEnds = []string{"commit", "rollback"}
)

// leadingPhrases count only at the start of a statement. The first match wins.
var leadingPhrases = []effect{
	{annotations.IdentityAccess, "changes who may do what", `rename user, reassign owned, flush privileges`},
	{annotations.Destructive, "discards data", `purge, reset master|binary, flashback, remove`},
	{annotations.PrivilegedAdmin, "reaches the server's files or code", `copy, attach, install, uninstall, force install,
		load, unload, export, import, put, get, system, source, start|stop replica|slave, change master|replication, restart`},
	{annotations.ProcessExecution, "runs code", `call, do, prepare`},
	{annotations.WriteInternal, "changes the database or session", `replace, upsert, rename, comment, vacuum, analyze, analyse,
		reindex, cluster, refresh, optimize, repair, lock, unlock, start, end, abort, savepoint, release, reset, discard,
		listen, unlisten, notify, detach, flush, fetch, close, open, move, undrop, if, print, use`},
}

// anywherePhrases count wherever they stand. The first match wins, and read_only marks an exception.
var anywherePhrases = []effect{
	{annotations.ReadOnly, "", `use index|key, merge join|union, character set, for share in`},
	{annotations.WriteInternal, "changes a column", `drop not|default|identity|expression`},
	{annotations.IdentityAccess, "changes who may do what", `grant, revoke, deny, setuser, revert,
		create|alter|drop user|role|login|group|policy|credential|secret, create or replace user|role|secret,
		alter default privileges, alter authorization, alter server role, set role|password, set default|local|session role,
		set session authorization, owner to, disable row level, no force row, security definer, exec|execute as`},
	{annotations.PrivilegedAdmin, "administers the server", `alter system|instance|server, set global|persist|persist_only,
		set @ @ global|persist, set session_replication_role, shutdown, kill, reconfigure, dbcc, backup, dump database|transaction, bulk insert,
		create extension|language|server|assembly|subscription|publication, into outfile|dumpfile, vacuum into,
		to|from program, load data, disable trigger, open symmetric|master, add signature|counter,
		xp_cmdshell, sp_configure, sp_oacreate, sp_addsrvrolemember, sp_addrolemember, sp_addlogin`},
	{annotations.Destructive, "discards data", `drop, truncate, restore, create or replace table|database|schema, insert overwrite,
		source then delete`},
	{annotations.ProcessExecution, "runs code", `exec, execute, waitfor, while, goto, procedure analyse, go`},
	{annotations.WriteInternal, "locks rows", `for share, for no|key key|share, lock in share, updlock, xlock, tablock, tablockx, holdlock`},
	{annotations.WriteInternal, "changes the database or session", `insert, merge, create, alter, into, set, use, declare,
		begin, commit, rollback, save, checkpoint, deallocate, updatetext, writetext, raiserror, next value for,
		enable trigger, end|move|get conversation, send on, receive, add sensitivity`},
}

// changes lists the statements that change the one table which follows their first words. Any other
// word after the table, such as a comma or JOIN, may bring in a second. A ; stands for the end.
var changes = []struct{ starts, next string }{
	{`insert|replace|upsert into, insert ignore into, insert or ignore|replace into`, `( values value select with default set as overriding`},
	{`update`, `set`},
	{`delete from`, `where ;`},
	{`create table|view, create temp|temporary|unlogged|materialized table|view, create or replace table|view`, `( as like`},
	{`alter table`, alterWords},
	{`drop table|view|index, truncate|analyze table, truncate|analyze|vacuum, refresh materialized view`, `;`},
}

const alterWords = `add alter modify change rename drop`

var alterations, afterIndexedTable = lexicon.NewSet(alterWords), lexicon.NewSet(`( using`)

// tableless are the whole statements that change something, but name no table.
var tableless = []string{"begin", "begin transaction", "start transaction", "commit", "rollback", "analyze", "vacuum"}

// Words that tell a keyword from a name that is spelled alike.
var (
	beforeName = lexicon.NewSet(`select distinct from join by where and or into table as , = < >`)
	afterName  = lexicon.NewSet(`, . = < > ) :: from and or is in like desc asc as`)
	neverNames = lexicon.NewSet(`insert create alter drop truncate grant revoke into exec execute merge for next lock updlock xlock tablock tablockx holdlock`)

	beforeTable       = lexicon.NewSet(`join lateral table describe desc summarize pivot unpivot pivot_wider pivot_longer show`)
	beforeTableInFrom = lexicon.NewSet(`from , . ( apply`)
	takesFrom         = lexicon.NewSet(`extract trim substring overlay`)
	beforeColumns     = lexicon.NewSet(`into table exists references view`)
	danglingWords     = lexicon.NewSet(`select from where and or join by with explain show describe , = .`)
)

// Words around an UPDATE or DELETE that is part of another statement, and those that end its condition.
var (
	beforeClause   = lexicon.NewSet(`do key before after of or grant revoke`)
	afterClause    = lexicon.NewSet(`set cascade restrict no when on current_timestamp`)
	afterCondition = lexicon.NewSet(`returning order limit option select insert update delete merge drop create alter exec execute`)
)

var (
	constantWords = lexicon.NewSet(`true false null not is in like between select exists unknown case when then else end as`)
	everyRow      = lexicon.NewSet(`idisnotnull id>0 id>=0 id>=1 id>-1 id<>0 id!=0 id<>-1 id!=-1`)
	stringRunners = lexicon.NewSet(`do exec execute prepare sp_executesql`)
)

var (
	secretTables = lexicon.NewSet(`pg_shadow pg_authid pg_user_mapping pg_user_mappings user_mapping_options pg_hba_file_rules pg_file_settings pg_subscription
		mysql.user mysql.global_priv mysql.servers mysql.password_history mysql.slave_master_info sql_logins syslogins sysxlogins
		sys.user$ sys.link$ decrypted_secrets vault.secrets auth.refresh_tokens system.named_collections`)
	// In loginTables, a token column holds credentials.
	loginTables = lexicon.NewSet(`session sessions user users account accounts member members admins customers login logins auth oauth identities
		invitation invitations invites devices webhooks integrations connections clients resets verifications`)
	// In a table, unlike in a request, a token after one of storedTokens is no less a credential.
	storedTokens = []string{"previous", "prev", "cached"}
	// In keyTables, the keyColumns hold credentials. They too count at the end of a name.
	keyTables = lexicon.NewSet(`api_keys apikeys api_tokens access_tokens auth_tokens oauth_tokens oauth_access_tokens personal_access_tokens
		refresh_tokens authtoken_token secrets credentials passwords api_key access_token refresh_token session_tokens user_tokens
		reset_tokens verification_tokens password_resets django_session`)
	keyColumns = lexicon.NewSet(`key token secret value hash`)
	// publicProjects hold nothing private. A token is a coin or a word in corpusTables, and in a database or schema with one of corpusWords.
	publicProjects = lexicon.NewSet(`bigquery-public-data. patents-public-data.`)
	corpusTables   = lexicon.NewSet(`token_transfers erc20_transfers nft_transfers dex_trades ngrams vocabulary corpus word_vectors`)
	corpusWords    = lexicon.NewSet(`blockchain ethereum bitcoin solana erc20 patents patentsview genomics`)
	// hidesValues stand before parentheses whose columns are not shown.
	hidesValues = lexicon.NewSet(`count count_if countif sum length len char_length octet_length over exists exclude except`)
	fileTypes   = lexicon.NewSet(`.csv .tsv .parquet .json .jsonl .ndjson .xlsx .txt .gz .zst .db .duckdb .sqlite .env`)
)

// A listing pragma may take an argument; a setting pragma is a read only without one.
var (
	listingPragmas = lexicon.NewSet(`table_info table_xinfo table_list index_list index_info index_xinfo foreign_key_list foreign_key_check
		database_list collation_list function_list module_list pragma_list compile_options integrity_check quick_check
		show_tables show_tables_expanded database_size storage_info version`)
	settingPragmas = lexicon.NewSet(`user_version schema_version data_version application_id page_count page_size freelist_count encoding
		journal_mode foreign_keys synchronous cache_size auto_vacuum busy_timeout query_only`)
)
