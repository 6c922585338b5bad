package sqltext

import "strings"

// quirk is a set of the ways in which databases disagree on where strings, names and comments end.
type quirk uint32

const (
	backslashInSingle   quirk = 1 << iota // '\''
	backslashInDouble                     // "\""
	backslashInBacktick                   // `\``
	escapeStrings                         // E'\''
	rawStrings                            // r'\'
	tripleQuotes                          // '''...'''
	oracleQuotes                          // q'[...]'
	dollarQuotes                          // $$...$$
	dollarTags                            // $tag$...$tag$
	backticks                             // `name`
	brackets                              // [name]
	doubledBrackets                       // [a]]b]
	hashComments                          // # comment
	slashComments                         // // comment
	dashesNeedSpace                       // 1--1 is a sum
	returnEndsComment                     // a lone carriage return ends a line
	continuedComments                     // a backslash carries a comment over to the next line
	nestedComments                        // /* /* */ */
	runsComments                          // /*! code */
	tclVariables                          // $name(anything)
	vagueBackticks                        // they are no error, though they do not quote
	loneHashFails                         // a # between spaces is neither a name nor an operator
	hashNames                             // #name, which as a statement calls a procedure

	backslashes = backslashInSingle | backslashInDouble | backslashInBacktick
	postgres    = escapeStrings | dollarQuotes | dollarTags | nestedComments | returnEndsComment
	mysql       = backticks | hashComments | dashesNeedSpace | runsComments
	sqlServer   = brackets | doubledBrackets | nestedComments | hashNames
)

var dialects = [...]quirk{
	postgres,                     // and DuckDB
	postgres | backslashInSingle, // Redshift, and standard_conforming_strings off
	mysql | backslashInSingle | backslashInDouble,
	mysql | backslashInSingle, // ANSI_QUOTES
	mysql,                     // NO_BACKSLASH_ESCAPES
	mysql&^runsComments | backslashInSingle | backslashInDouble, // older than a comment's version
	backticks | brackets | tclVariables | loneHashFails,         // SQLite
	sqlServer,
	sqlServer | returnEndsComment,
	oracleQuotes,
	returnEndsComment | loneHashFails, // Trino
	backslashInSingle | dollarQuotes | slashComments | returnEndsComment | vagueBackticks | loneHashFails,                                   // Snowflake
	backslashes | backticks | tripleQuotes | hashComments | returnEndsComment,                                                               // BigQuery
	backslashes | backticks | dollarQuotes | dollarTags | hashComments | slashComments | nestedComments,                                     // ClickHouse
	backslashInSingle | backslashInDouble | backticks | rawStrings | nestedComments | continuedComments | returnEndsComment | loneHashFails, // Spark
}

// triggers gives the text without which a quirk makes no difference.
var triggers = [...]struct {
	text   string
	quirks quirk
}{
	{`\`, backslashes | escapeStrings | rawStrings | continuedComments},
	{`'''`, tripleQuotes}, {`"""`, tripleQuotes},
	{`q'`, oracleQuotes}, {`Q'`, oracleQuotes},
	{"$", dollarQuotes | dollarTags | tclVariables},
	{"@", tclVariables}, {":", tclVariables},
	{"#", hashComments | tclVariables | loneHashFails | hashNames},
	{"`", backticks | vagueBackticks},
	{"[", brackets}, {"]]", doubledBrackets},
	{"//", slashComments},
	{"--", dashesNeedSpace},
	{"\r", returnEndsComment},
	{"/*", nestedComments | runsComments},
}

func quirksIn(sql string) (present quirk) {
	for _, t := range triggers {
		if strings.Contains(sql, t.text) {
			present |= t.quirks
		}
	}
	return present
}
