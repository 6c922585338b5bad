package preview

// A role is what an argument of a file write is for.
type role uint8

const (
	unknownRole role = iota
	pathRole
	contentRole
	oldRole
	newRole
	listRole // of edits, or of files with their changes

	// The roles from here on are options: they count only if the schema lists them.
	everyRole
	countRole
	appendRole
	modeRole
	encodingRole
	opaqueRole // when it is on, the text goes somewhere that we cannot work out
	harmlessRole
)

// keysByRole says what servers call their arguments, in lower case and without '_' or '-'.
var keysByRole = [...][]string{
	pathRole:     {"path", "filepath", "file", "filename", "relativepath", "targetfile", "absolutepath"},
	contentRole:  {"content", "contents", "filetext", "filecontent", "newcontent", "text", "data"},
	oldRole:      {"oldtext", "oldstring", "oldstr", "oldcontent", "old", "search", "find"},
	newRole:      {"newtext", "newstring", "newstr", "new", "replace", "replacement"},
	listRole:     {"edits", "replacements", "changes", "files", "items", "operations"},
	everyRole:    {"replaceall", "alloccurrences", "global"},
	countRole:    {"expectedreplacements"},
	appendRole:   {"append"},
	modeRole:     {"mode", "command", "operation", "action"},
	encodingRole: {"encoding"},
	opaqueRole: {
		"line", "linenumber", "startline", "endline", "insertline", "offset", "position", "range",
		"regex", "isregex", "useregex", "wordboundary", "wholeword", "ignorecase", "fuzzy", "format", "autoformat",
		"dryrun", "preview", "previewonly",
	},
	harmlessRole: {
		"backup", "createbackup", "createdirs", "createdirectories", "createparents", "parents", "overwrite",
		"description", "explanation", "reason", "origin", "waitforprevious",
	},
}

// destinationKeys name where a move or copy ends.
var destinationKeys = []string{
	"destination", "destinationpath", "dest", "destpath", "dst", "to", "topath", "target", "targetpath", "newpath", "newname", "outputpath",
}

// Words in a tool's name that say what becomes of its content.
var (
	overwriteWords = []string{"write", "create", "save", "put", "update", "replace"}
	appendWords    = []string{"append"}
	opaqueWords    = []string{"insert", "prepend", "patch", "regex", "symbol", "cell", "line", "section"}
)

// Values of a mode argument, exactly as servers spell them.
var (
	overwriteModes = []string{"create", "write", "rewrite", "overwrite"}
	appendModes    = []string{"append"}
	replaceModes   = []string{"", "replace", "str_replace", "edit", "literal"}
)

// plainEncodings are those in which the content is the file's text.
var plainEncodings = []string{"", "utf8", "text"}

// convertedExtensions are of files that some servers build from the content, or decode it for.
var convertedExtensions = []string{".xlsx", ".xlsm", ".xls", ".docx", ".pdf", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp"}

// dollarPatterns are what JavaScript's String.replace expands in a replacement.
var dollarPatterns = []string{"$$", "$&", "$`", "$'"}
