package argument

import (
	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// A Meanings table says what words stand for.
type Meanings[T any] []struct {
	meaning T
	words   *lexicon.Set
}

// Find returns the meaning of the first row that has one of the words, or the zero value.
func (m Meanings[T]) Find(words ...string) (none T) {
	for _, row := range m {
		if row.words.HasAny(words) {
			return row.meaning
		}
	}
	return none
}

var kindsByName = Meanings[Kind]{
	{SQL, lexicon.SQLArgument}, {Args, lexicon.ArgsArgument}, {Stdin, lexicon.StdinArgument}, {Env, lexicon.EnvArgument},
	{Workdir, lexicon.WorkdirArgument}, {Action, lexicon.ActionArgument}, {Host, lexicon.HostArgument}, {Port, lexicon.PortArgument},
	{MaybeHost, lexicon.MaybeHostArgument}, {Connection, lexicon.ConnectionArgument}, {Table, lexicon.TableArgument},
	{Patch, lexicon.PatchArgument}, {Subject, lexicon.SubjectArgument}, {Recipient, lexicon.RecipientArgument},
	{URL, lexicon.URLArgument}, {Path, lexicon.PathArgument}, {Text, lexicon.TextArgument},
}

// valueFields name the member that holds the value, where an argument of a kind is an object.
var valueFields = [kinds]*lexicon.Set{
	Recipient: lexicon.NewSet(`address`), Action: lexicon.NewSet(`type`), Host: lexicon.NewSet(`name address`), Path: lexicon.NewSet(`name`),
}

const undoingPrefix, pluralSuffix = "un", "s"

// Words in an argument's name.
var (
	idEndings        = lexicon.NewSet(`id ids`)
	scriptListNames  = lexicon.NewSet(`commands`)
	vagueMethodNames = lexicon.NewSet(`method`) // need not be HTTP's
	sourceWords      = lexicon.NewSet(`source sources src from input attachment attachments template`)
	outputWords      = lexicon.NewSet(`output out save destination dest dst download downloads export write`)
	folderWords      = lexicon.NewSet(`dir dirs directory directories folder repo repository root git tree`)
	harmlessEndings  = lexicon.NewSet(`id ids name timeout ms seconds limit offset page rows count size`)
	// detailWords open the name of a flag that only shows more.
	detailWords = lexicon.NewSet(`include show all`)
	// One of typeWords after one of typedWords adds nothing: path_string is a path.
	typeWords    = lexicon.NewSet(`str string list text`)
	typedWords   = lexicon.NewSet(`path filepath filename url uri host`)
	notFileWords = lexicon.NewSet(`json field property exclude ignore url sort xml`)
)

const pathNouns = `file filename filepath path folder directory`

// Words that show an argument to be where a result is put.
var (
	// One of outputStems and one of placeEndings make a whole name.
	outputStems  = lexicon.NewSet(`save write output out export download downloads dump dest extract`)
	placeEndings = lexicon.NewSet(`to as into location file filename path dir folder`)
	// resultNames may hold a format as well as a file.
	resultNames = lexicon.NewSet(`output out save export download`)
	savingVerbs = lexicon.NewSet(`save saves saving write writes writing overwrite overwrites persist append store stores export exports
		download dump output put`)
	savedWords = lexicon.NewSet(`saved written stored exported downloaded dumped persisted overwritten appended placed generated`)
	// productWords are nouns too, which an input may have: "the dump to analyze".
	productWords = lexicon.NewSet(`store stores export exports download downloads dump output destination resulting`)
	pastWords    = lexicon.NewSet(`was were been previously already earlier`)
	towardWords  = lexicon.NewSet(`to into in as`)
	readingWords = lexicon.NewSet(`read load open parse analyze analyse inspect compare search view import restore upload existing`)
	openingWords = lexicon.NewSet(`the a an optional optionally absolute relative or local full name of output target destination if set given
		provided str string`)
	pathWords       = lexicon.NewSet(pathNouns)
	placeWords      = lexicon.NewSet(pathNouns + ` where`)
	singleFileWords = lexicon.NewSet(`file`)
	passiveWords    = lexicon.NewSet(`be`)
	indefiniteWords = lexicon.NewSet(`a an`)
	fileParts       = lexicon.NewSet(`content contents data text format type extension encoding mode id permissions`)
	localWords      = lexicon.NewSet(`where which local`)
	captureWords    = lexicon.NewSet(`screenshot screencast capture take`)
)

// Words in a tool's name or description.
var (
	runWords       = lexicon.NewSet(`run runs exec execute executes query sql shell bash sh zsh terminal command cmd process`)
	sqlWords       = lexicon.NewSet(`sql sqlite postgres postgresql psql pg mysql mssql mariadb duckdb clickhouse snowflake bigquery redshift trino`)
	databaseWords  = lexicon.NewSet(`database db table warehouse`)
	fileWords      = lexicon.NewSet(`file files folder folders directory directories path paths`)
	gitWords       = lexicon.NewSet(`git branch branches`)
	shellWords     = lexicon.NewSet(`shell bash sh zsh terminal`)
	httpWords      = lexicon.NewSet(`http https rest request fetch curl url endpoint`)
	otherLanguages = lexicon.NewSet(`powershell pwsh applescript graphql mongodb cypher promql redis natural english`)
	// windowsShells quote differently from the posixShells that we parse.
	windowsShells = []string{"powershell", "pwsh", "cmdlet", "cmd.exe", "command prompt", "windows", "batch file"}
	posixShells   = lexicon.NewSet(`bash sh zsh posix wsl`)
	httpMethods   = lexicon.NewSet(`get head options post put patch delete trace connect`)
)

// What shows that a tool runs git, and which command.
var (
	gitNames      = lexicon.NewSet(`git`)
	pushWords     = lexicon.NewSet(`push`)
	checkoutWords = lexicon.NewSet(`checkout`)
	resetWords    = lexicon.NewSet(`reset`)
	// repositoryNames name a repository in any tool, and RepositoryFolders in one that runs git.
	repositoryNames   = lexicon.NewSet(repositories)
	RepositoryFolders = lexicon.NewSet(repositories + ` repo repository path dir directory folder cwd workdir workingdir workingdirectory projectpath`)
)

// What shows that an argument names a branch, tag or commit.
var (
	refWords    = lexicon.NewSet(`branch branches ref refs tag tags commit commits commitish treeish revision revisions rev sha`)
	refSuffixes = lexicon.NewSet(`name names`)
	gitRefNames = lexicon.NewSet(`startpoint upstream onto`)
	// operandNames need the tool or their description to say so.
	operandNames   = lexicon.NewSet(`target source object base head from to range name`)
	newBranchFlags = lexicon.NewSet(`create createbranch createnew newbranch orphan`)
)

// clientKeys are added to calls by some client, with a harmless kind of value.
var clientKeys = [...]struct {
	key      string
	harmless func(wire.JSON) bool
}{
	{`wait_for_previous`, isBoolean}, // Gemini CLI
	{`toolCallId`, isWord},           // n8n
	{`random_string`, isWord},        // Cursor, for a tool without arguments
}

// emptyValues, as a default, say no more than the argument's absence.
var emptyValues = lexicon.NewSet(`null false 0 "" [] {}`)

// defaultedKinds are inspected also where the value is the schema's default.
var defaultedKinds = []Kind{SQL, GraphQL, Mongo, Redis, Shell, Scripts, Args, Workdir, Path, URL, Method, Route, Subject, Condition, Recipient, Host, Connection, Table}

const repositories = `repopath repositorypath repodir reporoot gitdir`

// Words in the value of an action, or in a route.
var (
	// plainReadVerbs cannot be taken for a level of access or a kind of post, as "view" and "status" can.
	plainReadVerbs = lexicon.NewSet(`list get describe`)
	listingVerbs   = lexicon.NewSet(`list`)
	bulkWords      = lexicon.NewSet(`bulk batch`)
	// reportWords make one of analysingVerbs a read; by itself it rewrites a database's statistics.
	analysingVerbs = lexicon.NewSet(`analyze analyse`)
	reportWords    = lexicon.NewSet(`usage health performance size`)
	// gentleResets leave the working files alone.
	gentleResets    = lexicon.NewSet(`soft mixed`)
	queryActions    = lexicon.NewSet(`select exists explain query`)
	countingActions = lexicon.NewSet(`count`)
	// One of nounVerbs before one of recordWords names things, not an act.
	nounVerbs   = lexicon.NewSet(`merge archive deploy run update edit start trigger refund payout charge pay`)
	recordWords = lexicon.NewSet(`requests request settings history status logs events reports`)
	// narrowingNames are the query parameters whose values select no act.
	narrowingNames = lexicon.NewSet(`q search term text keyword keywords jql filter title name label labels tag tags sort sortby order orderby
		start startat startdate starttime startindex startcursor cursor branch ref fields expand project projectkey projectkeys projectkeyorid`)
)

// A write below one of these steps of a route moves money, changes who has access, or administers a system.
var classesBySegment = Meanings[annotations.Class]{
	{annotations.Financial, lexicon.NewSet(`refunds charges payments paymentintents payouts transfers withdrawals adjustments creditnotes`)},
	{annotations.IdentityAccess, lexicon.NewSet(`members memberships collaborators permissions permission permissionscheme roles role
		invitations invites acl security`)},
	{annotations.PrivilegedAdmin, lexicon.NewSet(`_cluster _nodes _ilm _snapshot _block protection applicationproperties`)},
}

// Methods gives the class of an HTTP method.
var Methods = Meanings[annotations.Class]{
	{annotations.ReadOnly, lexicon.NewSet(`get head options`)},
	{annotations.WriteInternal, lexicon.NewSet(`post put patch`)},
	{annotations.Destructive, lexicon.NewSet(`delete`)},
}

// The first row that matches stands.
var classesByAction = []struct {
	action lexicon.Action
	class  annotations.Class
}{
	{lexicon.Destroy, annotations.Destructive}, {lexicon.Administer, annotations.PrivilegedAdmin}, {lexicon.Grant, annotations.IdentityAccess},
	{lexicon.Pay, annotations.Financial}, {lexicon.Execute, annotations.ProcessExecution}, {lexicon.Send, annotations.Communication},
	{lexicon.Publish, annotations.WriteExternal}, {lexicon.Change, annotations.WriteInternal},
}

// Flags that, when true, change what a call does.
var (
	elevatingFlags  = lexicon.NewSet(`sudo usesudo asroot runasroot privileged elevated`)
	discardingFlags = lexicon.NewSet(`delete harddelete purge hard permanent permanently deleteextra deleteextraneous discardchanges
		dropexisting dropifexists dropfirst droptable droptarget`)
	DeletingFlags    = lexicon.NewSet(`delete`) // even in a search, where the others are filters
	dryRunFlags      = lexicon.NewSet(`dryrun`)
	RecursiveFlags   = lexicon.NewSet(`recursive`)
	OverwritingFlags = lexicon.NewSet(`overwrite replace`)
	confirmingFlags  = lexicon.NewSet(`confirm confirmed execute commit`)
	shorteningVerbs  = lexicon.NewSet(`truncate prune`) // a result, in a read
	// emptyingVerbs open the name of a flag that empties a table before a write.
	emptyingVerbs = lexicon.NewSet(`truncate wipe`)
	// OverridingFlags set aside a check that keeps a local write ordinary.
	OverridingFlags = lexicon.NewSet(`force forced forcewithlease forceoverwrite amend noverify skipverify nohooks skiphooks bypasshooks
		skipchecks includeignored noignore unsafe allowunsafe`)
	forcingFlags = lexicon.NewSet(`force forcewithlease mirror`)
)

// What is done to files.
var (
	// A search is of content if it has one of contentWords, and else of names if it has one of nameWords or findWords.
	findWords    = lexicon.NewSet(`find`)
	contentWords = lexicon.NewSet(`content contents text code line lines grep ripgrep rg inside containing regex snippets`)
	// grepWords show that it is of files, where nothing else does.
	grepWords = lexicon.NewSet(`grep ripgrep rg regex code codebase hidden glob file`)
	nameWords = lexicon.NewSet(`glob name names filename filenames directories`)
	// A search is told what to read by one of nameChoices beside contentChoices, or by one of contentFlags.
	contentChoices = lexicon.NewSet(`content`)
	nameChoices    = lexicon.NewSet(`files filename filenames name names`)
	contentFlags   = lexicon.NewSet(`contentsearch searchcontent searchcontents`)
	archiveWords   = lexicon.NewSet(`archive zip tar tarball`)
	renameWords    = lexicon.NewSet(`rename`)
	patchWords     = lexicon.NewSet(`patch diff`)
	// baseNames give the folder that the other paths of a call are relative to.
	baseNames = lexicon.NewSet(`directory dir folder root basedir basedirectory basepath rootdir rootpath repopath repodir repositorypath
		projectpath projectdir projectroot workspaceroot workspacepath workspacedir`)
	barePathNames = lexicon.NewSet(`path`) // may give that folder
	// A name that opens with one of patternStems is a filter, if its description has one of globWords.
	patternStems  = lexicon.NewSet(`pattern`)
	globWords     = lexicon.NewSet(`glob wildcard`)
	fileNames     = lexicon.NewSet(`name names basename target item items entry entries`)
	renamingNames = lexicon.NewSet(`old new oldname newname`)
	arrivalWords  = lexicon.NewSet(`new to target into`)
	filterNames   = lexicon.NewSet(`glob globs globpattern include includes includepattern includepatterns includeglob fileglob filepattern
		filepatterns filefilter filemask filenamepattern pathpattern`)
	excludingWords = lexicon.NewSet(`exclude excludes excluded ignore ignored`)
	proseEndings   = lexicon.NewSet(`message description title subject comment note thought`)
	// commonFields are members of a file's entry, where the schema does not say.
	commonFields = lexicon.NewSet(`name type encoding data size sha id edits mimetype permissions old new`)
)

// What a document query may do.
var (
	// AccountCollections hold a database's own logins.
	AccountCollections = lexicon.NewSet(`system.users system.keys admin.system.users admin.system.keys`)
	// accountIndices open the names of the indices that hold Elasticsearch's.
	accountIndices = lexicon.NewSet(`.security .opendistro_security`)
	// structureWords name a tool that shows how a table is built, not its rows.
	structureWords = lexicon.NewSet(`describe exists hexists sismember type ttl schema indexes columns count size stats explain ddl constraints
		fields triggers partitions tables collections indices aliases mappings policies foreign primary`)
	// So does one of summaryWords with one of containerWords.
	summaryWords   = lexicon.NewSet(`info details metadata`)
	containerWords = lexicon.NewSet(`table collection index container key object file column database`)
)

// anyWrite opens the name of a tool that a write to a route is classed as.
const anyWrite = "update_"

// Words in a tool's name or description.
var (
	languages = Meanings[Kind]{
		{GraphQL, lexicon.NewSet(`graphql gql`)},
		{Mongo, lexicon.NewSet(`mongo mongodb mongosh documentdb ferretdb`)},
		{Redis, lexicon.NewSet(`redis valkey keydb dragonfly dragonflydb`)},
	}
	notSQL = lexicon.NewSet(`nosql`)
	// With one of systemWords, a command may be the operating system's, though a database is named.
	systemWords = lexicon.NewSet(`bash sh zsh terminal ssh container pod docker vm os`)
	// A name of findingWords and idleWords alone is of a read.
	findingWords   = lexicon.NewSet(`query aggregate aggregation find count`)
	idleWords      = lexicon.NewSet(`run execute mongo mongodb db database collection documents data pipeline`)
	findingActions = lexicon.NewSet(`find findOne aggregate count countDocuments`)
	manyWords      = lexicon.NewSet(`many all bulk batch multi query where filter matching`)
	singleWords    = lexicon.NewSet(`one document record row view search index alert rule`)
	evalWords      = lexicon.NewSet(`eval evaluate`)
	// A read whose name has one of manualWords, or one of detailNouns with one of apiNouns, explains an operation and does not run it.
	manualWords = lexicon.NewSet(`schema spec docs documentation help`)
	detailNouns = lexicon.NewSet(`describe info details`)
	apiNouns    = lexicon.NewSet(`endpoint operation type method`)
	recordNouns = lexicon.NewSet(`document doc record row item object`)
)

// The names of arguments.
var (
	// graphQLArguments hold GraphQL in any tool, and graphQLNames in one that names it.
	graphQLArguments = lexicon.NewSet(`graphql gql graphqlquery graphqlmutation`)
	graphQLNames     = lexicon.NewSet(`query queries mutation document querystring querytext`)
	variableNames    = lexicon.NewSet(`variables vars variablesjson`)
	redisNames       = lexicon.NewSet(`pipeline rediscommand`)
	RedisLists       = lexicon.NewSet(`commands pipeline`)
	recordArguments  = lexicon.NewSet(`document documents`)
	keyNames         = lexicon.NewSet(`key keys keyname name field fields`)
	// MongoParts are parts of an operation, and mongoNames hold all of one.
	MongoParts = lexicon.NewSet(`filter query projection sort pipeline stages aggregation update operations`)
	mongoNames = lexicon.NewSet(`command cmd commanddocument script code expression eval`)
	// One of mongoOnlyParts beside a collection shows MongoDB, where it is not named.
	mongoOnlyParts  = lexicon.NewSet(`pipeline projection operations`)
	collectionNames = lexicon.NewSet(`collection collectionname`)
	// selectingNames pick the fields of a result, and so do entryNames in a tool that has one of keyValueWords.
	selectingNames = lexicon.NewSet(`projection projectionexpression field fields fieldname select selectfields columns attributes attributestoget
		returnfields outputfields _source sourceincludes docvaluefields storedfields`)
	entryNames    = lexicon.NewSet(`key keys`)
	keyValueWords = lexicon.NewSet(`value values cache kv hash memcached etcd consul`)
	soughtNames   = lexicon.NewSet(`q search term terms keyword keywords question topic label labels tag tags sort sortby orderby owner repo repository
		package packagename library libraryname symbol namespace pod container project team`)
	// languageNames say which of several languages a query is in.
	languageNames = lexicon.NewSet(`engine dialect language dbtype databasetype`)
	// A tool that can do all of an API names the operation by one of operationIDs, or by one of serviceNames beside its action.
	operationIDs = lexicon.NewSet(`operationid endpointname endpointid`)
	serviceNames = lexicon.NewSet(`service servicename resource resourcetype entity`)
	// A read of one of settingWords may return secrets.
	settingWords = lexicon.NewSet(`parameter parameters config configuration settings variables oauth auth webhook webhooks webhooksubscriptions`)
	// expiryNames hold a time to live.
	expiryNames = lexicon.NewSet(`seconds expireseconds ttl`)
	// ReadingParts are the MongoParts of a read.
	ReadingParts    = lexicon.NewSet(`filter query projection sort pipeline stages aggregation`)
	filterArguments = lexicon.NewSet(`filter filters where criteria match conditions filterconditions whereconditions`)
	searchBodies    = lexicon.NewSet(`query querybody searchbody body`)
	manyFlags       = lexicon.NewSet(`multi many multiple updatemany deletemany`)
)

// What shows that a request only searches.
var (
	BodyNames = lexicon.NewSet(`body data json payload requestbody jsonbody`)
	// A POST to a route that ends in one of searchRoutes reads. One of lookupRoutes may also make a list or run SQL,
	// so there the body must have nothing but lookupFields.
	searchRoutes = lexicon.NewSet(`search _search _msearch _count _mget _field_caps _explain _analyze _terms_enum _knn_search _search/scroll
		_search/template _validate/query search/jql search/id search/approximate-count jql/parse jql/match jql/autocompletedata
		bulkfetch batchget batch-get batch/read permissions/check`)
	lookupRoutes = lexicon.NewSet(`query list filter count lookup find`)
	lookupFields = lexicon.NewSet(`filter filters where sort sorts sortby order orderby limit offset page pagesize perpage maxresults startat cursor
		startcursor pagetoken nextpagetoken after before ids fields select expand`)
	// At one of searchRoutes, a key of the body may also end in one of searchEndings.
	searchEndings = lexicon.NewSet(`q query queries jql jqls cql search term terms keyword keywords text filter filters aggs aggregations facets from size
		source field fields highlight hits score sort order limit offset page cursor token after before since until date range id ids key keys
		type types status state properties permissions groups issues docs scroll timeout knn collapse suggest explain analyzer inputs`)
	// After one of storeSegments, the rest of a route is a name that the caller chooses.
	storeSegments = lexicon.NewSet(`_doc _create _update _scripts kv keys values set del contents blobs object saved saved_objects properties
		topics queues hooks settings config preferences`)
	rewritingRoutes = lexicon.NewSet(`_update_by_query`)
	graphQLRoutes   = lexicon.NewSet(`graphql graphql.json gql`)
	GraphQLFields   = lexicon.NewSet(`query variables operationName`)
	// A tool's name gives its HTTP method if only requestWords follow that, and its path is described with one of routeWords.
	requestWords = lexicon.NewSet(`request api`)
	routeWords   = lexicon.NewSet(`endpoint route api`)
	// An owner and a name follow one of repositorySegments, and may spell a verb: /repos/facebook/react.
	repositorySegments = lexicon.NewSet(`repos repositories`)
	// The names of files follow one of fileSegments. A method may follow one of methodSegments, but does not end in one of formatSteps.
	fileSegments   = lexicon.NewSet(`contents`)
	methodSegments = lexicon.NewSet(`api rpc method`)
	formatSteps    = lexicon.NewSet(`json xml yaml csv php`)
	// projectSegments come before a project's key, which may spell a verb: /project/PAY.
	projectSegments = lexicon.NewSet(`project projects space spaces`)
)
