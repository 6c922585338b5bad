// Package graphql finds what a GraphQL document would do, by the names of its fields.
package graphql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/query"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

const notGraphQL = "It is not GraphQL that mcpgate can read."

// Inspect judges every operation of a document, since the server chooses which one runs.
func Inspect(text string) query.Report {
	if len(text) > query.MaxInput {
		return query.Report{Unread: "It is over 256 KiB, which is too long to inspect."}
	}
	// Parsers disagree on where a block string ends in a longer run of quotes.
	if strings.Contains(text, `""""`) {
		return query.Report{Unread: notGraphQL}
	}
	document, err := parser.ParseQuery(&ast.Source{Input: text}) // which bounds its own depth
	if err != nil || len(document.Operations) == 0 {
		return query.Report{Unread: notGraphQL}
	}
	w := walk{fragments: map[string]ast.SelectionSet{}, spread: map[spread]bool{}}
	for _, fragment := range document.Fragments {
		w.fragments[fragment.Name] = append(w.fragments[fragment.Name], fragment.SelectionSet...)
	}
	for _, operation := range document.Operations {
		if operation.Operation == ast.Mutation {
			w.selections(operation.SelectionSet, place{root: true, mutates: true})
		} else {
			w.selections(operation.SelectionSet, place{root: true})
		}
	}
	if len(w.Effects) == 0 {
		w.Add(annotations.ReadOnly, "The GraphQL only reads.", "")
	}
	return w.Report
}

// place is what the fields around a field say of it.
type place struct {
	// root means that it is the operation's own field, and mutates that it is a mutation's or in a namespace of them.
	root, mutates bool
	// inNamespace means that it is right below an own field that has no arguments, as in { cache { flush } }.
	inNamespace bool
	// inSecret means that it is part of a credential, and inLogin of an account or a session.
	inSecret, inLogin bool
}

type spread struct {
	fragment string
	place
}

type walk struct {
	query.Report
	fragments map[string]ast.SelectionSet
	// spread keeps the walk linear: a fragment is read once for each kind of place.
	spread map[spread]bool
}

func (w *walk) selections(set ast.SelectionSet, at place) {
	for _, selection := range set {
		switch s := selection.(type) {
		case *ast.Field:
			w.field(s, at)
		case *ast.InlineFragment:
			w.selections(s.SelectionSet, at)
		case *ast.FragmentSpread:
			if fields, defined := w.fragments[s.Name]; !defined {
				w.Unread = "It uses a fragment that it does not define."
			} else if key := (spread{s.Name, at}); !w.spread[key] {
				w.spread[key] = true
				w.selections(fields, at)
			}
		}
	}
}

func (w *walk) field(f *ast.Field, at place) {
	if f.Name == "__typename" || f.Name == "__schema" || f.Name == "__type" {
		return
	}
	words := lexicon.AppendName(make(lexicon.Words, 0, 8), f.Name)
	hasVerb := slices.ContainsFunc(words, func(word lexicon.Word) bool { return word.Action.HasEffects() && !word.Is(lexicon.Inflected) })
	switch {
	case at.mutates && at.root:
		w.mutation(f, words, hasVerb)
	case at.mutates && hasVerb, (at.root || at.inNamespace && len(words) == 1 || len(f.Arguments) > 0) && actsAnyway(f, words), at.root && mayAct(f, words):
		w.mutation(f, words, false)
	}
	below := place{mutates: at.mutates && !hasVerb, inSecret: at.inSecret, inLogin: at.inLogin || words.AnyIn(loginWords)}
	below.inNamespace = at.root && !at.mutates && len(f.Arguments) == 0 && !words.Last().IsPlural() && !words.AnyIn(loginWords) &&
		!words.Has(lexicon.Access) && !words.AnyIn(rightsWords)
	if !at.mutates || !hasVerb { // the name of an act is not that of its result
		below.inSecret = w.show(f, words, at) || at.inSecret
	}
	w.selections(f.SelectionSet, below)
}

// show judges a field as part of the result, and reports whether the fields below it belong to a credential.
func (w *walk) show(f *ast.Field, words lexicon.Words, at place) bool {
	secrecy, leaf := query.SecrecyOf(f.Name), len(f.SelectionSet) == 0
	switch {
	case leaf && (at.inSecret && words.Last().In(valueWords) || at.inLogin && secrecy != query.Plain && words.Last().Is(lexicon.MaybeSecret)):
		w.Add(annotations.SecuritySensitive, "It selects the value of a credential.", "")
	case leaf:
		w.Show(f.Name)
	case secrecy != query.Plain:
		w.MayShowSecret()
	}
	return secrecy != query.Plain
}

// actsAnyway finds a field that is named as an act, though it is not a mutation's.
func actsAnyway(f *ast.Field, words lexicon.Words) bool {
	first := words.At(0)
	return first.Action.HasEffects() && !first.Is(lexicon.AlsoNoun|lexicon.Inflected|lexicon.Loose) || first.In(actingNouns) ||
		words.AnyIn(codeWords) && len(f.Arguments) > 0 ||
		words.AnyIn(fetchWords) && slices.ContainsFunc(f.Arguments, func(a *ast.Argument) bool { return lexicon.ParamOf(a.Name)&lexicon.ParamURL != 0 })
}

// mayAct doubts an operation's own field that is not plainly a lookup: by a verb that comes last, as in userDelete,
// or is also a noun, as in refundOrder, or, whatever its name, by a result that holds no data.
func mayAct(f *ast.Field, words lexicon.Words) bool {
	first, last := words.At(0), words.Last()
	if first.Action.OnlyReads() || words.AnyIn(lookupWords) || first.In(questionWords) {
		return false
	}
	hasData := slices.ContainsFunc(f.SelectionSet, func(s ast.Selection) bool {
		field, ok := s.(*ast.Field)
		return !ok || !outcomeFields.Has(field.Name)
	})
	isRecord := last.Is(lexicon.Report) || last.IsPlural() && !last.Is(lexicon.Money)
	switch {
	case len(f.Arguments) == 0:
		return !hasData && len(f.SelectionSet) > 0 && !isRecord
	case isRecord:
		return len(words) > 1 && !hasData && first.Action.HasEffects() && !last.Is(lexicon.Report)
	}
	takes := func(names *lexicon.Set) bool {
		return slices.ContainsFunc(f.Arguments, func(a *ast.Argument) bool { return names.Has(a.Name) })
	}
	return !hasData || len(words) > 1 && (first.In(leadingVerbs) || takes(proofNames) || takes(contentNames) && (first.Action.HasEffects() || last.Action.HasEffects())) ||
		last.Action.HasEffects() && !last.Is(lexicon.AlsoNoun|lexicon.Inflected|lexicon.Loose) && !last.In(recordVerbs)
}

// mutation classes a field as a tool of that name would be, and at least as a write.
func (w *walk) mutation(f *ast.Field, words lexicon.Words, grantable bool) {
	class := annotations.Assess(annotations.Tool{Name: f.Name}).Class
	switch {
	case class == "":
		class = annotations.WriteExternal
	case class.Level() <= annotations.Medium:
		class = annotations.WriteInternal
	}
	subject, grant := "It has a field that ", ""
	if query.IsPlainName(f.Name) {
		subject, grant = "The GraphQL field "+f.Name+" ", "mutation "+f.Name
	}
	filter := slices.IndexFunc(f.Arguments, func(a *ast.Argument) bool { return filterNames.Has(a.Name) })
	updates, at := words.AnyIn(lexicon.RewriteVerbs), query.Record
	if updates {
		at = query.Revision
	}
	for _, a := range f.Arguments {
		w.store(at, a.Name, a.Value)
	}
	switch {
	case updates && filter >= 0 && isEmpty(f.Arguments[filter].Value):
		w.Add(annotations.Destructive, subject+"has an empty filter, so it changes every record.", "")
	case updates && filter >= 0 && f.Arguments[filter].Value.Kind == ast.Variable:
		grantable = false // the next call's filter may be empty
	}
	if !grantable || class == annotations.ProcessExecution {
		grant = ""
	}
	w.Add(class, subject+query.Consequence(class), grant)
}

// store judges what a mutation is given, at any depth: updateUser(data: {posts: {deleteMany: {}}}).
func (w *walk) store(at query.Write, name string, value *ast.Value) {
	if filterNames.Has(name) {
		return
	}
	given := value.Raw
	if value.Kind == ast.ObjectValue || len(value.Children) > 0 {
		given = "something"
	}
	w.Store(at, name, given)
	for _, child := range value.Children {
		w.store(at, cmp.Or(child.Name, name), child.Value)
	}
}

// isEmpty reports whether a filter compares nothing, as {} and {_and: [{id: {}}]} do.
func isEmpty(value *ast.Value) bool {
	return value.Kind == ast.NullValue || (value.Kind == ast.ObjectValue || value.Kind == ast.ListValue) &&
		!slices.ContainsFunc(value.Children, func(c *ast.ChildValue) bool { return !isEmpty(c.Value) })
}
