package lexicon

import (
	"strings"
	"sync"
)

// This file says what servers call their arguments. Names are as [Normalize] spells them.

// Names that every reader knows.
const (
	fileNames     = `path filepath file filename relativepath absolutepath `
	sourceNames   = `source sources src `
	destNames     = `destination dest dst `
	commandNames  = `command commands cmd commandline shellcommand bashcommand argv `
	sqlNames      = `sqlquery sqlstatement sqlcommand sqltext ddl `
	queryNames    = `query queries statement statements `
	methodNames   = `method httpmethod verb `
	routeNames    = `path route endpoint apipath `
	actionNames   = `action operation op mode method subcommand `
	modeNames     = actionNames + `command`
	oldNames      = `old search find `
	newNames      = `new replace replacement `
	noteNames     = `description explanation reason `
	changingFlags = `fix autofix apply applyfixes write inplace overwrite markread markasread markseen markasseen autocreate createifmissing createifnotexists `
	recipients    = `to cc bcc channel channelid chatid phonenumber tonumber toemail `
)

// Param is a set of the kinds of argument that show what a tool can do, whatever a call gives them.
type Param uint32

// paramNames holds the names of each kind, in the order of their bits.
var paramNames []string

func param(names string) Param {
	paramNames = append(paramNames, names)
	return 1 << (len(paramNames) - 1)
}

// The kinds.
var (
	ParamURL = param(`url urls targeturl pageurl starturl starturls websiteurl website weburl href feedurl imageurl fileurl sourceurl`)
	// ParamLink may be a URL.
	ParamLink      = param(`uri uris link links site source sources target address host hostname domain endpoint page pages input`)
	ParamCommand   = param(commandNames + `shellcmd clicommand`)
	ParamCode      = param(`script code javascript js function`)
	ParamSQL       = param(sqlNames + `sql sqlstring rawsql querysql cypher cypherquery`)
	ParamQuery     = param(queryNames)
	ParamMethod    = param(methodNames)
	ParamRoute     = param(routeNames)
	ParamPath      = param(fileNames + `paths directory dir source destination repopath`)
	ParamOutput    = param(`outputpath outputfile outputdir outputdirectory outputfilepath savepath saveto savedir outfile downloadpath destinationpath`)
	ParamRemote    = param(`owner repo bucket bucketname projectid taskid issueid pageid documentid fileid folderid driveid siteid channelid workspaceid accountid parentid`)
	ParamRecipient = param(recipients + `recipient recipients emailaddresses`)
	ParamAmount    = param(`amount price currency`)
	ParamReveal    = param(`decrypt withdecryption reveal showsecrets includesecrets revealsecrets showpassword includecredentials unmask`)
	ParamCommit    = param(`branch commitmessage`)
	// ParamEffect switches a change on or off, and ParamArguments holds the real arguments.
	ParamEffect    = param(changingFlags + `delete remove repair dryrun acknowledge`)
	ParamArguments = param(`params parameters args arguments input request`)
	ParamSelector  = param(modeNames)
	// ParamID names something that is stored. It is known by its ending.
	ParamID = param("")
)

// ParamOf returns the kinds that an argument's name suggests.
func ParamOf(name string) Param {
	key := make([]byte, 0, 32)
	for word, rest := Cut(name[:min(len(name), cap(key))], Letters); word != ""; word, rest = Cut(rest, Letters) {
		key = append(key, word...)
	}
	lower := strings.ToLower(string(key))
	kinds := paramsByName()[lower]
	if strings.HasSuffix(lower, "url") || strings.HasSuffix(lower, "urls") {
		kinds |= ParamLink
	}
	if strings.HasSuffix(name, "Id") || strings.HasSuffix(name, "_id") {
		kinds |= ParamID
	}
	return kinds
}

var paramsByName = sync.OnceValue(func() map[string]Param {
	index := map[string]Param{}
	for i, names := range paramNames {
		for name := range strings.FieldsSeq(names) {
			index[name] |= 1 << i
		}
	}
	return index
})

// Arguments whose values are read in one way in any tool. *a is a name whose last word is a, and :a a schema's format.
var (
	SQLArgument        = NewSet(sqlNames + `sqlqueries sqlstatements sqlscript *sql`)
	ArgsArgument       = NewSet(`args arguments cmdargs commandargs flags`)
	StdinArgument      = NewSet(`stdin`)
	EnvArgument        = NewSet(`env envs envvars environmentvariables`)
	WorkdirArgument    = NewSet(`cwd workdir workingdir workingdirectory chdir`)
	ActionArgument     = NewSet(actionNames + `actions operations verb actiontype operationtype`)
	HostArgument       = NewSet(`hostname hostnames hostaddr hostlist ipaddress *host *hosts *hostname *hostnames :hostname :ipv4 :ipv6`)
	PortArgument       = NewSet(`*port *ports`)
	MaybeHostArgument  = NewSet(`address addresses addr ip ips *server *servers *domain *domains *proxy *broker *brokers`)
	ConnectionArgument = NewSet(`connectionstring connstring connstr conninfo connection *dsn`)
	TableArgument      = NewSet(`table tables tablename tableid collection collections collectionname collectionid collectionpath containerid
		index indexname indices`)
	PatchArgument     = NewSet(`patchtext patchcontent diffcontent difftext *patch *patches *diff *diffs`)
	SubjectArgument   = NewSet(`kind resourcetype resourcekind`)
	RecipientArgument = NewSet(recipients + `phone toaddress emailaddress *recipient *recipients *email *emails *attendees`)
	URLArgument       = NewSet(`endpoint webhook href link links *url *urls *uri *uris :uri :url`)
	PathArgument      = NewSet(`filename filenames *path *paths *file *files *filepath *filepaths *filename *pathname *dir *dirs *directory
		*directories *folder :path :file-path :directory-path`)
	TextArgument = NewSet(`*content *contents *text *string *str *body *message *description *title *subject *prompt *comment *note *html
		*markdown *code *pattern *patterns *regex *query *selector *xpath *thought`)
)

// Arguments whose meaning depends on the tool.
var (
	CommandNames   = NewSet(commandNames + `cmdline commandstring executable`)
	ScriptNames    = NewSet(`script code input program line`)
	QueryNames     = NewSet(queryNames + `stmt q querystring querytext script`)
	MethodNames    = NewSet(methodNames + `requestmethod httpverb xhttpmethodoverride xhttpmethod xmethodoverride`)
	RouteNames     = NewSet(routeNames + `urlpath resource`)
	ModeNames      = NewSet(modeNames)
	RunFolderNames = NewSet(`dir dirpath directory folder path`)
	RestoredNames  = NewSet(`paths files file filepath filepaths`)
	ConditionNames = NewSet(`where whereclause wherecondition condition`)
	RevisionNames  = NewSet(`target commit ref revision`)
	PatchNames     = NewSet(`input content text changes`)
	PipelineNames  = NewSet(`pipeline stages aggregation query queries command code script`)
	ChangingFlags  = NewSet(changingFlags + `save savetofile savetodisk persist ack autoack acknowledge consume reset upsert`)
	// EndNames are the two ends of a copy or move, and PlaceNames may be.
	EndNames         = NewSet(sourceNames + destNames)
	PlaceNames       = NewSet(sourceNames + destNames + `target from to input output location`)
	DestinationNames = NewSet(destNames + `destinationpath destpath to topath target targetpath newpath newname outputpath`)
	// HarmlessNames cannot change what a statement, command or request does.
	HarmlessNames = NewSet(noteNames + `justification database db schema catalog warehouse dataset project connection namespace container pod
		name username owner repo region format encoding params parameters values bindings query queryparams readonly dryrun verbose background
		isbackground runinbackground cursor filter fields sort state status alias jq outputformat explain objectidmode issuekey projectkey jql expand`)
)

// The arguments of a write to a file.
var (
	FileNames    = NewSet(fileNames + `targetfile`)
	ContentNames = NewSet(`content contents filetext filecontent newcontent text data`)
	OldTextNames = NewSet(oldNames + `oldtext oldstring oldstr oldcontent`)
	NewTextNames = NewSet(newNames + `newtext newstring newstr`)
	// DataNames hold what is put into a file, though they do not say "text" or "content".
	DataNames = NewSet(oldNames + newNames + `line lines before after value formula data`)
	// EditListNames hold edits, or files with their changes.
	EditListNames   = NewSet(`edits replacements changes files items operations`)
	ReplaceAllNames = NewSet(`replaceall alloccurrences global`)
	CountNames      = NewSet(`expectedreplacements`)
	AppendNames     = NewSet(`append`)
	EncodingNames   = NewSet(`encoding`)
	// With one of PlacementNames on, the text goes somewhere that the arguments do not show. NeutralNames have no effect on it.
	PlacementNames = NewSet(`line linenumber startline endline insertline offset position range regex isregex useregex wordboundary wholeword
		ignorecase fuzzy format autoformat dryrun preview previewonly`)
	NeutralNames = NewSet(noteNames + `backup createbackup createdirs createdirectories createparents parents overwrite origin waitforprevious toolcallid`)
)
