package preview

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// maxEdits bounds the passes over files.
	maxEdits = 1000
	// maxDepth allows for a list of files, each with a list of edits.
	maxDepth = 2
)

var (
	errNoText  = errors.New("the arguments carry no text for it")
	errOpaque  = errors.New("the arguments do not say exactly what it would hold")
	errTooMany = errors.New("there are more than 1,000 edits")
)

// A request is one object among the arguments: its values by role, with the schema's defaults.
type request map[role]wire.JSON

// A parser turns a call into edits. It fails closed: every argument must be one whose effect is known.
type parser struct {
	tool   string // normalized
	schema wire.JSON
	writes map[string]bool // the paths that the gate found, as the call spells them
	edits  []edit
}

// parse returns the edits of a call in order, or errNoText for a call that carries no text, such as a move.
func parse(call Call) ([]edit, error) {
	if !carriesText(call.Arguments, maxDepth) {
		return nil, errNoText
	}
	p := parser{tool: lexicon.Normalize(call.Tool), schema: call.Schema, writes: map[string]bool{}}
	for _, w := range call.Writes {
		p.writes[w.Text] = true
	}
	if lexicon.PartialWrites.Match(p.tool, strings.Contains) {
		return nil, errOpaque
	}
	if err := p.add(call.Arguments, call.Schema, "", maxDepth); err != nil {
		return nil, err
	}
	return p.edits, nil
}

func carriesText(object wire.JSON, depth int) bool {
	for key, value := range object.Members() {
		switch role, _ := roleOf(key); role {
		case lexicon.ContentNames, lexicon.OldTextNames, lexicon.NewTextNames:
			return true
		case lexicon.EditListNames:
			for entry := range value.Elements() {
				if depth > 0 && carriesText(entry, depth-1) {
					return true
				}
			}
		}
	}
	return false
}

// add reads one object. path is set if an outer one has named the file.
func (p *parser) add(object, schema wire.JSON, path string, depth int) error {
	r, listSchema, err := p.read(object, p.resolve(schema).Get("properties"))
	if err != nil {
		return err
	}
	inherited := path != ""
	if r[lexicon.FileNames] != nil {
		if path = r[lexicon.FileNames].Text(); inherited {
			return errOpaque // the server may follow either
		}
	}
	if r[lexicon.EditListNames] == nil {
		switch {
		case !p.writes[path]:
			return errOpaque
		case len(p.edits) == maxEdits:
			return errTooMany
		}
		e, err := p.edit(r, inherited)
		e.path = path
		p.edits = append(p.edits, e)
		return err
	}
	if inherited || !r.hasOnly(lexicon.FileNames, lexicon.EditListNames) || depth == 0 {
		return errOpaque
	}
	entrySchema := p.resolve(listSchema).Get("items")
	for entry := range r[lexicon.EditListNames].Elements() {
		if err := p.add(entry, entrySchema, path, depth-1); err != nil {
			return err
		}
	}
	return nil
}

// edit reads a request that has no list. One in a file's list of edits can only be a replacement.
func (p *parser) edit(r request, inherited bool) (edit, error) {
	mode := r[lexicon.ModeNames].Text()
	if r[lexicon.OldTextNames].Kind() == '"' {
		if r[lexicon.NewTextNames] == nil {
			r[lexicon.NewTextNames], r[lexicon.ContentNames] = r[lexicon.ContentNames], nil // old_content goes with new_content
		}
		if r[lexicon.NewTextNames].Kind() != '"' || !slices.Contains(replaceModes, mode) || lexicon.AppendVerbs.Match(p.tool, strings.Contains) ||
			!r.hasOnly(lexicon.FileNames, lexicon.OldTextNames, lexicon.NewTextNames, lexicon.ReplaceAllNames, lexicon.CountNames, lexicon.ModeNames) {
			return edit{}, errOpaque
		}
		count, _ := r[lexicon.CountNames].Int()
		return edit{kind: replace, old: r[lexicon.OldTextNames].Text(), text: r[lexicon.NewTextNames].Text(), every: r[lexicon.ReplaceAllNames].IsTrue(), count: int(count)}, nil
	}
	appends := r[lexicon.AppendNames].IsTrue() || lexicon.AppendVerbs.Match(p.tool, strings.Contains)
	switch {
	case inherited, r[lexicon.ContentNames].Kind() != '"', !r.hasOnly(lexicon.FileNames, lexicon.ContentNames, lexicon.AppendNames, lexicon.ModeNames):
	case slices.Contains(appendModes, mode), mode == "" && appends:
		return edit{kind: appendTo, text: r[lexicon.ContentNames].Text()}, nil
	case slices.Contains(overwriteModes, mode) && !appends, mode == "" && lexicon.OverwriteVerbs.Match(p.tool, strings.Contains):
		return edit{kind: overwrite, text: r[lexicon.ContentNames].Text()}, nil
	}
	return edit{}, errOpaque
}

// read sorts an object's members by role, and also returns the schema of its list.
func (p *parser) read(object, properties wire.JSON) (r request, listSchema wire.JSON, err error) {
	r = request{}
	schemas := maps.Collect(properties.Members())
	values := maps.Collect(object.Members())
	for key, schema := range schemas {
		role, isOption := roleOf(key)
		if fallback := schema.Get("default"); (values[key] == nil || values[key].Kind() == 'n') && fallback != nil && role != nil && isOption {
			values[key] = fallback
		}
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value, schema := values[key], schemas[key]
		role, isOption := roleOf(key)
		if role == nil && p.writes[value.Text()] {
			role, isOption = lexicon.FileNames, false
		}
		switch {
		case role == lexicon.NeutralNames, value.Kind() == 'n',
			schema == nil && role == lexicon.ReplaceAllNames: // heeded or not, a single match is replaced
		case schema == nil && (isOption || len(schemas) > 0):
			return r, nil, fmt.Errorf("the tool's schema lacks the argument %s, so the result depends on whether the server heeds it", key)
		case role == nil && string(value) == string(schema.Get("default")),
			role != nil && isOption && value.Kind() == 'f',
			role == lexicon.EncodingNames && value.Kind() == '"' && slices.Contains(plainEncodings, lexicon.Normalize(value.Text())):
		case !fits(role, value), r[role] != nil: // of two with one role, the server may read either
			return r, nil, fmt.Errorf("the result depends on what the server does with the argument %s", key)
		default:
			if r[role] = value; role == lexicon.EditListNames {
				listSchema = schema
			}
		}
	}
	return r, listSchema, nil
}

// fits reports whether a value has the type that every server reads alike in its role.
func fits(role role, value wire.JSON) bool {
	switch role {
	case lexicon.FileNames, lexicon.ContentNames, lexicon.OldTextNames, lexicon.NewTextNames, lexicon.ModeNames:
		return value.Kind() == '"'
	case lexicon.EditListNames:
		return value.Kind() == '['
	case lexicon.ReplaceAllNames, lexicon.AppendNames:
		return value.IsTrue()
	case lexicon.CountNames:
		count, _ := value.Int()
		return count > 0
	}
	return false
}

func (r request) hasOnly(roles ...role) bool {
	for role, value := range r {
		if value != nil && !slices.Contains(roles, role) {
			return false
		}
	}
	return true
}

// resolve follows a reference to one of the schema's own definitions.
func (p *parser) resolve(schema wire.JSON) wire.JSON {
	if steps := strings.Split(schema.Get("$ref").Text(), "/"); len(steps) == 3 && steps[0] == "#" {
		return p.schema.Get(steps[1]).Get(steps[2])
	}
	return schema
}

// destinations holds where a move or copy, or each of a list of them, ends.
func destinations(arguments wire.JSON) map[string]bool {
	texts := map[string]bool{}
	add := func(object wire.JSON) {
		for key, value := range object.Members() {
			if lexicon.DestinationNames.Has(lexicon.Normalize(key)) {
				texts[value.Text()] = true
			}
		}
	}
	add(arguments)
	for _, value := range arguments.Members() {
		for entry := range value.Elements() {
			add(entry)
		}
	}
	return texts
}
