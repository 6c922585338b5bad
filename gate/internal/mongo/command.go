package mongo

import (
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/query"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// EveryDocument is the reason for which a write with a filter that [MatchesAll] is critical.
const EveryDocument = "Its filter leaves nothing out, so it changes or deletes every record."

// operation judges a command, or a method of the shell, by its name. They share a table.
func (r *Report) operation(name, collection string, filter wire.JSON) {
	found := rowsByName()[strings.ToLower(name)]
	switch {
	case found == nil:
		r.Unread = "It is not a MongoDB command that mcpgate knows."
	case found.many && MatchesAll(filter):
		r.Add(annotations.Destructive, EveryDocument, "")
	case found.grantable && query.IsPlainName(collection):
		r.Add(found.class, name+" "+found.does+".", name+" "+collection)
	default:
		r.Add(found.class, name+" "+found.does+".", "")
	}
	if found != nil && found.showsDocuments {
		r.read(collection)
	}
}

// command judges a document as runCommand takes it.
func (r *Report) command(document wire.JSON) {
	r.Whole = true
	var name, lower, collection string
	first := true
	for key, value := range document.Members() {
		switch found := rowsByName()[strings.ToLower(key)]; {
		case first:
			name, lower, collection, first = key, strings.ToLower(key), value.Text(), false
		case found != nil && found.class != annotations.ReadOnly && (lower != "findandmodify" || !modifyOptions.Has(key)):
			r.operation(key, "", nil) // a server that reads JSON into a map may put this key first
		}
		r.option(key, value)
		r.member(key, value, 0)
	}
	switch lower {
	case "update", "delete":
		r.statements(lower, collection, document.Get(lower+"s"))
	case "distinct":
		r.Show(document.Get("key").Text())
		fallthrough
	default:
		r.operation(name, collection, nil)
	}
}

// statements judges those of an update or delete command as the methods that they stand for.
func (r *Report) statements(command, collection string, list wire.JSON) {
	none := true
	for statement := range list.Elements() {
		none = false
		method := command + "One"
		if isOn(statement.Get("multi")) || command == "delete" && !isOn(statement.Get("limit")) {
			method = command + "Many"
		}
		r.operation(method, collection, statement.Get("q"))
	}
	if none {
		r.Unread = notMongo
	}
}

// option judges a switch that makes an operation worse.
func (r *Report) option(key string, value wire.JSON) {
	switch {
	case !isOn(value):
	case key == "showCredentials":
		r.Add(annotations.SecuritySensitive, "It asks for the credentials of the database's users.", "")
	case key == "dropTarget":
		r.Add(annotations.Destructive, "It drops the collection that has the new name.", "")
	}
}

func isOn(value wire.JSON) bool {
	kind := value.Kind()
	return kind != 0 && kind != 'f' && kind != 'n' && string(value) != "0"
}
