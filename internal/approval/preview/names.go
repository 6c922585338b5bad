package preview

// What servers call the arguments of a file write, in lower case and without '_' or '-'.
var (
	pathKeys     = []string{"path", "filepath", "file", "filename", "relativepath", "targetfile", "absolutepath"}
	contentKeys  = []string{"content", "contents", "filetext", "filecontent", "newcontent", "text", "data"}
	oldKeys      = []string{"oldtext", "oldstring", "oldstr", "oldcontent", "old", "search", "find"}
	newKeys      = []string{"newtext", "newstring", "newstr", "newcontent", "new", "replace", "replacement"}
	editListKeys = []string{"edits", "replacements", "changes"}
	everyKeys    = []string{"replaceall", "alloccurrences", "global"}
	countKeys    = []string{"expectedreplacements"}
	appendKeys   = []string{"append"}
	modeKeys     = []string{"mode", "command", "operation", "action"}
	encodingKeys = []string{"encoding"}

	// With one of these the text goes somewhere that we cannot work out.
	opaqueKeys = []string{
		"line", "linenumber", "startline", "endline", "insertline", "offset", "position", "range",
		"regex", "isregex", "useregex",
	}
)

// Words in a tool's name or mode that say what becomes of its content.
var (
	appendWords = []string{"append"}
	opaqueWords = []string{"insert", "prepend", "patch", "regex", "symbol", "cell"}
)

// plainEncodings are those in which the content is the file's text.
var plainEncodings = []string{"", "utf8", "text"}
