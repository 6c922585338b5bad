package mongo

import (
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/query"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// IsScript reports whether text opens as a call of the shell does.
func IsScript(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "db.") || printers.Match(text, strings.HasPrefix) || clusterReports.Has(text)
}

// script judges calls such as db.orders.find({paid: true}).limit(5). A server may run
// them as JavaScript, so nothing but known methods with literal arguments is understood.
func (r *Report) script(text string) {
	if r.Whole = true; clusterReports.Has(strings.TrimSpace(text)) {
		r.Add(annotations.ReadOnly, "The call only reads.", "")
		return
	}
	p := parser{rest: text, failed: len(text) > query.MaxInput}
	for !p.failed && !p.atEnd() {
		printed := printers.Match(p.rest, func(_, call string) bool { return p.take(call) })
		p.failed = p.name() != "db"
		r.chain(&p)
		p.failed = p.failed || printed && !p.take(")")
		p.take(";")
	}
	if p.failed {
		r.unparsed(text)
	}
}

// chain judges what follows db: a collection, a method, and the methods of its cursor.
func (r *Report) chain(p *parser) {
	var database, collection []string
	called := false
	for !p.failed && p.take(".") {
		name := p.name()
		if !p.take("(") {
			collection, p.failed = append(collection, name), p.failed || called
			continue
		}
		switch args := p.arguments(); {
		case p.failed:
		case called:
			p.failed = !cursorMethods.Has(name)
			r.member(name, args.at(0), 0)
		case name == "getSiblingDB" && collection == nil:
			database = []string{args.at(0).Text()}
		case name == "getCollection" && collection == nil:
			collection = []string{args.at(0).Text()}
		case name == "explain" && collection != nil: // the method after it is judged as if it ran
		default:
			called = true
			r.method(name, strings.Join(append(database, collection...), "."), args)
		}
	}
	p.failed = p.failed || !called
}

func (r *Report) method(name, collection string, args arguments) {
	switch name {
	case "runCommand", "adminCommand":
		if args.at(0).Kind() == '"' {
			args = arguments{wire.Object(args.at(0).Text(), wire.Number(1))}
		}
		r.command(args.at(0))
		return
	case "aggregate":
		r.stages(args.at(0))
	case "find", "findOne":
		r.projection(args.at(1))
	case "distinct":
		r.Show(args.at(0).Text())
	case "renameCollection":
		r.option("dropTarget", args.at(1))
	case "update":
		if name = "updateOne"; isOn(args.at(2).Get("multi")) || isOn(args.at(3)) {
			name = "updateMany"
		}
	}
	r.operation(name, collection, args.at(0))
	for _, arg := range args {
		r.member("", arg, 0)
		r.option("showCredentials", arg.Get("showCredentials"))
	}
}
