package shell

import (
	"net/url"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/sqltext"
)

// sqlClient describes a database's command-line client.
type sqlClient struct {
	commands string
	sql      string // flags whose value is SQL
	opening  string // those of them after which it goes on to run its input
	flags    string // harmless, without a value
	values   string // harmless, with one
	embedded bool   // its operands are a database file and then SQL
}

// judgeClient judges a database client by its SQL. It is low only for reads of a local database.
func (in *inspector) judgeClient(v *invocation, c *sqlClient) {
	a := splitKnowing(v.args, c.sql+" "+c.values, c.flags)
	queries, operands := a.valuesOf(c.sql), a.operands
	if c.embedded && len(operands) > 0 {
		queries, operands = append(queries, operands[1:]...), operands[:1]
		v.Reads = in.paths(v.Reads, Path{Creates: !a.usesExactly("-readonly") && operands[0].text != ":memory:"}, operands[0])
	}
	if text := v.around.input.text; text != nil {
		queries = append(queries, word{text: strings.Join(texts(text), " "), glob: len(text) > 1 || slices.ContainsFunc(text, isUnknown)})
	}
	for _, q := range queries {
		if in.spend(len(q.text) * sqlWork) {
			judgeQuery(v, q)
		}
	}
	for _, host := range a.valuesOf("-h --host -S") {
		v.addHost("//" + host.text)
	}
	v.findHosts(v.args)
	if slices.ContainsFunc(a.valuesOf("-h --host -S"), isOtherHost) || slices.ContainsFunc(v.args, func(w word) bool { return isOtherURL(w) && !slices.Contains(queries, w) }) {
		v.add(annotations.NetworkOpenWorld, v.names[0]+" connects to another machine")
	}
	opaque := func(w word) bool { return w.glob || strings.ContainsAny(w.text, "=?,") }
	remote := c.embedded && len(operands) > 0 && strings.Index(operands[0].text, ":") > 0 // md:name
	if len(queries) == 0 || remote || a.usesExactly(c.opening) || !a.usesOnly(c.sql+" "+c.flags+" "+c.values) ||
		slices.ContainsFunc(operands, opaque) || slices.ContainsFunc(a.valuesOf(c.values), opaque) {
		v.add(annotations.ProcessExecution, v.names[0]+" is given arguments that are not known to only read")
		in.judgeUnknown(v, slices.DeleteFunc(slices.Clone(v.args), func(w word) bool { return slices.Contains(queries, w) }))
	}
	if c.embedded && len(v.Classes) > 0 && len(operands) > 0 {
		v.Writes = in.paths(v.Writes, Path{}, operands[0])
	}
}

// isOtherHost is false only for this machine, by name or by the folder of a socket.
func isOtherHost(w word) bool {
	return !has("localhost 127.0.0.1", w.text) && !strings.HasPrefix(w.text, "/")
}

// isOtherURL is true also for a URL that a client may accept although it is malformed.
func isOtherURL(w word) bool {
	_, rest, isURL := strings.Cut(w.text, "://")
	u, err := url.Parse("//" + rest)
	return isURL && (err != nil || u.Host != "" && isOtherHost(plain(u.Hostname())))
}

func judgeQuery(v *invocation, q word) {
	program, fields := v.names[0], strings.Fields(q.text)
	if q.glob {
		v.distrust("the SQL is only known at run time")
	}
	if len(fields) > 0 && len(fields) <= 2 && has(clientListings, fields[0]) && !strings.ContainsAny(q.text[1:], "\\`\n;|:") {
		return
	}
	// A client acts on its own commands before the database sees the text.
	for line := range strings.Lines(q.text) {
		if line = strings.TrimSpace(line); strings.Contains(line, `\`) || matchesAny(clientCommands, strings.ToLower(line)) {
			v.distrust(program + " may be given a command of its own")
		}
	}
	for _, s := range sqltext.Inspect(q.text).Statements {
		if s.Class != annotations.ReadOnly {
			v.add(s.Class, s.Reason)
			v.add(annotations.ProcessExecution, s.Reason)
		}
	}
}
