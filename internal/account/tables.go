package account

import "github.com/mcpgate/mcpgate/internal/lexicon"

// Arguments' names beyond those of the lexicon, spelled as there.
var (
	codeNames       = lexicon.NewSet(`script code function expression program`)
	placeNames      = lexicon.NewSet(`host hostname container pod`)
	runFolderNames  = lexicon.NewSet(`cwd workdir workingdir workingdirectory dirpath directory`)
	soughtNames     = lexicon.NewSet(`pattern query q regex search searchterm term keyword keywords text`)
	sourceNames     = lexicon.NewSet(`source sources src sourcepath from frompath oldpath path`)
	subjectNames    = lexicon.NewSet(`subject title`)
	amountNames     = lexicon.NewSet(`amount`)
	currencyNames   = lexicon.NewSet(`currency`)
	payeeNames      = lexicon.NewSet(`payee payeename recipient beneficiary to destination`)
	titleNames      = lexicon.NewSet(`title subject element *name *names message description skill query`)
	switchNames     = lexicon.NewSet(`force forcewithlease hard recursive overwrite delete permanent prune amend dryrun *sandbox`)
	identifierNames = lexicon.NewSet(`*id *ids *number key target branch remote table collection bucket`)
)

// Words of tools' names.
var (
	// programs begin the names of tools that wrap one of their subcommands.
	programs      = lexicon.NewSet(`git helm docker kubectl npm terraform`)
	databaseNouns = lexicon.NewSet(`sql query migration statement cypher`)
	fileNouns     = lexicon.NewSet(`file files text media multiple many content contents url notebook`)
	// readingVerbs have effects in general, but also name tools that only read.
	readingVerbs = lexicon.NewSet(`run exec execute bash shell eval evaluate navigate open load download scrape`)
	emptyNouns   = lexicon.NewSet(`api tool an the browser web multi`)
)

// renamed gives a name that reads well to the clients' tools whose own do not.
var renamed = map[string]string{
	"glob": "search_file_names", "replace": "edit", "strreplace": "edit", "ls": "list", "directorytree": "list",
	"listdirectory": "list", "todowrite": "update_plan", "writetodos": "update_plan", "monitor": "run", "powershell": "run",
	"agent": "start_agent", "task": "start_agent", "skill": "use_skill",
}

var (
	plainerVerbs = map[string]string{
		"get": "read", "retrieve": "read", "exec": "run", "execute": "run", "rm": "delete", "del": "delete",
		"mv": "move", "cp": "copy", "mkdir": "create folder", "rmdir": "delete folder",
	}
	plainerNouns = map[string]string{"email": "mail", "emails": "mail"}
)

// The verbs whose past tense is not made with -ed alone.
var (
	irregular = map[string]string{
		"run": "ran", "rerun": "reran", "write": "wrote", "rewrite": "rewrote", "overwrite": "overwrote", "send": "sent", "resend": "resent",
		"find": "found", "make": "made", "build": "built", "rebuild": "rebuilt", "pay": "paid", "repay": "repaid", "buy": "bought",
		"sell": "sold", "withdraw": "withdrew", "draw": "drew", "take": "took", "give": "gave", "go": "went", "see": "saw", "think": "thought",
		"leave": "left", "hide": "hid", "unhide": "unhid", "choose": "chose", "undo": "undid", "forget": "forgot", "lend": "lent",
		"tear": "tore", "withhold": "withheld", "checkout": "checked out", "rollback": "rolled back", "lookup": "looked up",
		"setup": "set up", "backup": "backed up", "cleanup": "cleaned up", "shutdown": "shut down", "login": "logged in",
		"logout": "logged out", "signin": "signed in", "init": "initialised", "screenshot": "took a screenshot of",
	}
	unchanged = lexicon.NewSet(`read set reset unset put split shut bid bet broadcast forecast`)
	doubled   = lexicon.NewSet(`commit submit emit remit drop stop tag untag flag unflag log scan rescan drag tap pin unpin star unstar pop
		trim crop zip unzip gzip swap ban unban transfer control sum shred top airdrop grep`)
)

// patchHeaders are the lines of Codex's patch that name a file.
var patchHeaders = map[string]string{
	"*** Add File": "create", "*** Move to": "create", "*** Update File": "edit", "*** Delete File": "delete",
}

// wrappers run the program that follows them.
var wrappers = lexicon.NewSet(`sudo doas xargs env exec nohup command npx uvx`)

// routinePrograms are named last of those that a cut hides.
var routinePrograms = lexicon.NewSet(`cd echo printf true pwd ls cat head tail wc grep sort uniq cut tr nl sleep SELECT WITH BEGIN COMMIT`)
