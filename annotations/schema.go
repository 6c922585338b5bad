package annotations

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/mcpgate/mcpgate/annotations/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// param is a set of kinds of argument.
type param uint32

const (
	paramURL  param = 1 << iota
	paramLink       // may be a URL
	paramCommand
	paramCode
	paramSQL
	paramQuery
	paramMethod
	paramRoute
	paramPath
	paramOutput
	paramRemote
	paramRecipient
	paramAmount
	paramReveal
	paramSelector
	paramCommit
	paramEffect  // switches a change on or off
	paramID      // names something that is stored
	paramWrapper // holds the real arguments
)

// paramNames gives the kinds that an argument's name suggests. Names are in
// lower case, without separators.
var paramNames = [...]struct {
	kind  param
	names string
}{
	{paramURL, "url urls targeturl pageurl starturl starturls websiteurl website weburl href feedurl imageurl fileurl sourceurl"},
	{paramLink, "uri uris link links site source sources target address host hostname domain endpoint page pages input"},
	{paramCommand, "command commands cmd commandline shellcommand shellcmd bashcommand clicommand argv"},
	{paramCode, "script code javascript js function"},
	{paramSQL, "sql sqlquery sqlstatement sqlcommand sqltext sqlstring rawsql querysql cypher cypherquery ddl"},
	{paramQuery, "query statement queries statements"},
	{paramMethod, "method httpmethod verb"},
	{paramRoute, "path endpoint route apipath"},
	{paramPath, "path paths filepath filename file directory dir source destination repopath relativepath absolutepath"},
	{paramOutput, "outputpath outputfile outputdir outputdirectory outputfilepath savepath saveto savedir outfile downloadpath destinationpath"},
	{paramRemote, "owner repo bucket bucketname projectid taskid issueid pageid documentid fileid folderid driveid siteid channelid workspaceid accountid parentid"},
	{paramRecipient, "to recipient recipients cc bcc phonenumber tonumber toemail emailaddresses channel channelid chatid"},
	{paramAmount, "amount price currency"},
	{paramReveal, "decrypt withdecryption reveal showsecrets includesecrets revealsecrets showpassword includecredentials unmask"},
	{paramCommit, "branch commitmessage"},
	{paramEffect, "fix autofix apply applyfixes write inplace overwrite delete remove repair dryrun markread markasread markseen " +
		"markasseen acknowledge autocreate createifmissing createifnotexists"},
	{paramWrapper, "params parameters args arguments input request"},
	{paramSelector, "action operation op method mode command subcommand"},
}

var paramKinds = sync.OnceValue(func() map[string]param {
	kinds := make(map[string]param)
	for _, row := range paramNames {
		for name := range strings.FieldsSeq(row.names) {
			kinds[name] |= row.kind
		}
	}
	return kinds
})

// params is what the schema says about the arguments.
type params struct {
	kinds param
	// choice is the riskiest verb that an argument such as "action" can select.
	choice lexicon.Word
}

func (p params) has(kind param) bool { return p.kinds&kind != 0 }

func (e *evidence) readSchema(schema wire.JSON) {
	wrapper := e.readArguments(schema)
	if wrapper == nil {
		return
	}
	if name, ok := strings.CutPrefix(wrapper.Get("$ref").Text(), "#/$defs/"); ok {
		wrapper = schema.Get("$defs").Get(name)
	}
	e.readArguments(wrapper)
}

// readArguments reads one object's properties, and returns any that wraps more.
func (e *evidence) readArguments(object wire.JSON) (wrapper wire.JSON) {
	for name, property := range object.Get("properties").Members() {
		kind := kindOfName(name)
		if kind&paramWrapper != 0 {
			wrapper = property
		}
		if strings.HasSuffix(name, "Id") || strings.HasSuffix(name, "_id") {
			e.params.kinds |= paramID
		}
		if kind == 0 && !bytes.Contains(property, []byte(`"uri"`)) {
			continue
		}
		e.params.kinds |= e.readProperty(kind&^paramWrapper, property)
	}
	return wrapper
}

func kindOfName(name string) param {
	var buf [32]byte
	key := buf[:0]
	for _, c := range []byte(clip(name, len(buf))) {
		if c |= 'a' - 'A'; 'a' <= c && c <= 'z' {
			key = append(key, c)
		}
	}
	kind := paramKinds()[string(key)]
	if bytes.HasSuffix(bytes.TrimSuffix(key, []byte("s")), []byte("url")) {
		kind |= paramLink
	}
	return kind
}

// readProperty corrects the kinds that a name suggests by the property's schema.
func (e *evidence) readProperty(kind param, property wire.JSON) param {
	const freeText = paramURL | paramLink | paramCommand | paramCode | paramSQL | paramQuery | paramOutput
	closed := false
	for key, value := range property.Members() {
		switch {
		case key == "format" && value.Text() == "uri" && kind&^paramLink == 0:
			kind |= paramURL
		case key == "type":
			closed = closed || slices.Contains([]string{"boolean", "number", "integer"}, value.Text())
		case key == "enum":
			closed = true
			if kind&paramSelector != 0 {
				e.readChoices(value)
			}
		case key == "description" && kind&paramQuery != 0:
			e.scratch = lexicon.AppendProse(e.scratch[:0], clip(value.Text(), maxName))
			if sentence(e.scratch).Has(lexicon.Query) {
				kind |= paramSQL
			}
		}
	}
	if closed {
		return kind &^ freeText
	}
	return kind
}

func (e *evidence) readChoices(enum wire.JSON) {
	for value := range enum.Elements() {
		if strings.EqualFold(value.Text(), "select") && e.mentions(lexicon.Query|lexicon.Database) {
			continue // the SQL keyword, not a choice from a menu
		}
		e.scratch = lexicon.AppendName(e.scratch[:0], clip(value.Text(), maxName))
		if i := firstVerb(e.scratch); i >= 0 && e.scratch[i].Action > e.params.choice.Action && !e.scratch[i].Is(lexicon.Report) {
			e.params.choice = e.scratch[i]
		}
	}
}
