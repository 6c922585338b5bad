// Package mongo finds what MongoDB's filters, pipelines, commands and shell calls would do.
package mongo

import (
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/query"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// maxDepth is MongoDB's own limit on nesting.
const maxDepth = 100

const notMongo = "It is not a MongoDB query that mcpgate can read."

// Report is what a query does.
type Report struct {
	query.Report
	// Reads holds the collections whose documents it reads.
	Reads []string
	// Whole means that it is all of an operation, not a filter or pipeline that a tool completes.
	Whole bool
}

// Inspect judges the value of an argument, which may be text. The name, in lower case, says which part
// of an operation it is, such as "filter". Without one, an object is a command and a list is a pipeline.
func Inspect(name string, value wire.JSON) Report {
	var r Report
	if value.Kind() == '"' {
		text := value.Text()
		if IsScript(text) {
			r.script(text)
			return r
		}
		if value = Parse(text); value == nil {
			r.unparsed(text)
			return r
		}
	}
	switch {
	case name != "":
		r.member(name, value, 0)
	case value.Kind() == '{':
		r.command(value)
	default:
		r.member("pipeline", value, 0)
	}
	return r
}

// Operator judges a key by itself, wherever it stands.
func (r *Report) Operator(key string) {
	switch key {
	case "$out":
		r.Add(annotations.Destructive, "It has the stage $out, which replaces a collection.", "")
	case "$merge":
		r.Add(annotations.WriteInternal, "It has the stage $merge, which writes a collection.", "")
	case "$where", "$function", "$accumulator":
		r.Add(annotations.ProcessExecution, "It has "+key+", which runs JavaScript on the server.", "")
	}
}

// Operators finds the operators in code that is not parsed.
func (r *Report) Operators(text string) {
	for rest, found := text, true; found; {
		if _, rest, found = strings.Cut(rest, "$"); found {
			end := strings.IndexFunc(rest, func(c rune) bool { return c < 'a' || c > 'z' })
			if end > 0 && strings.HasPrefix(strings.TrimLeft(rest[end:], "\"'`\\] \t\r\n"), ":") {
				r.Operator("$" + rest[:end])
			}
		}
	}
}

// unparsed finds what is plainly critical in text that may do anything.
func (r *Report) unparsed(text string) {
	r.Unread = notMongo
	r.Operators(text)
	for call := range strings.SplitSeq(text, ".") {
		name, args, called := strings.Cut(call, "(")
		if called && deletingMethods.Has(name) { // in a loop, even deleteOne may take every document
			r.Add(annotations.Destructive, "It deletes in code that mcpgate cannot read.", "")
		} else if found := rowsByName()[strings.ToLower(name)]; called && found != nil && (found.class.Level() == annotations.Critical || found.many && strings.HasPrefix(args, "{}")) {
			r.operation(name, "", wire.JSON("{}"))
		}
	}
}

// member judges a value by the key that it is under.
func (r *Report) member(key string, value wire.JSON, depth int) {
	if depth > maxDepth {
		r.Unread = "It is nested deeper than MongoDB allows."
		return
	}
	r.Operator(key)
	switch {
	case joiningStages.Has(key):
		r.join(value)
	case projectionNames.Has(key):
		r.projection(value)
	case storingKeys.Has(key) && depth == 1, key == "expireAfterSeconds": // in a list, $set is a pipeline's stage
		r.store(key, value, depth)
	case key == "$getField": // which names a field without a dollar sign
		r.Show(value.Text() + "," + value.Get("field").Text())
	case bulkNames.Has(key) && value.Kind() == '{':
		r.operation(key, "", value.Get("filter"))
	case pipelineNames.Has(key) && depth == 0:
		r.stages(value)
	}
	switch value.Kind() {
	case '{':
		for key, inner := range value.Members() {
			r.member(key, inner, depth+1)
		}
	case '[':
		for element := range value.Elements() {
			r.member("", element, depth+1)
		}
	case '"':
		if text := value.Text(); strings.HasPrefix(text, "$") { // a field's value, in an expression
			r.Show(text)
		}
	}
}

// store judges the fields that an update gives, and the lists that it adds to.
func (r *Report) store(field string, value wire.JSON, depth int) {
	r.Store(query.Record, field, string(value[:min(len(value), 32)]))
	if depth < maxDepth {
		for name, inner := range value.Members() {
			if name == "$each" {
				name = field
			}
			r.store(name, inner, depth+1)
		}
		for element := range value.Elements() {
			r.store(field, element, depth+1)
		}
	}
}

// stages doubts a stage that is not known, since a later MongoDB may have more that write.
func (r *Report) stages(pipeline wire.JSON) {
	for stage := range pipeline.Elements() {
		for name := range stage.Members() {
			if !knownStages.Has(name) {
				r.Unread = "It has a stage that mcpgate does not know."
			}
		}
		if stage.Kind() != '{' {
			r.Unread = notMongo
		}
	}
}

// join notes the collection that a stage reads, in any of its spellings.
func (r *Report) join(stage wire.JSON) {
	for key, value := range stage.Members() {
		if key == "from" || key == "coll" {
			r.read(value.Text())
			r.read(value.Get("coll").Text())
		}
	}
	r.read(stage.Text())
}

func (r *Report) read(collection string) {
	if collection != "" {
		r.Reads = append(r.Reads, collection)
	}
}

// projection judges the fields that are asked for, and not those that are left out.
func (r *Report) projection(fields wire.JSON) {
	for name, value := range fields.Members() {
		if kind := value.Kind(); kind == 't' || kind == '0' && string(value) != "0" {
			r.Show(name)
		}
	}
	for name := range fields.Elements() {
		r.Show(name.Text())
	}
}
