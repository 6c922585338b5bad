package views

import (
	"bytes"
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
)

// serverTag ends a URI that several servers offer. Every other URI passes as it is.
const serverTag = "#mcpgate-server="

func tagged(uri, server string) string { return uri + serverTag + url.QueryEscape(server) }

// FindResource returns the server to read a URI from, or nil, and its own spelling of it.
// A URI is never offered to a server that has no claim to it.
func (w *Viewer) FindResource(wait Waiter, uri string) (*Source, string) {
	v := w.Settled(wait, servers.ListWait)
	if i := strings.LastIndex(uri, serverTag); i >= 0 {
		return v.Source(func(src *Source) bool { return tagged(uri[:i], src.Name) == uri }), uri[:i]
	}
	linked := w.links.Get(uri)
	if src := cmp.Or(v.soleLister(uri), v.Source(func(src *Source) bool { return linked != "" && src.Name == linked })); src != nil {
		return src, uri
	}
	if len(v.Sources) == 1 {
		return v.Sources[0], uri
	}
	if offering := slices.DeleteFunc(slices.Clone(v.Sources), func(src *Source) bool { return !src.Listing.Has("resources") }); len(offering) == 1 {
		return offering[0], uri
	}
	for _, t := range v.Catalog.Tools {
		if strings.HasPrefix(uri, "ui://") && appOf(t.Definition.Raw) == uri {
			return v.tools[t.Name].From, uri
		}
	}
	if src, score := w.fetch(wait, true, servers.Resources, servers.Templates).bestClaim(uri); score >= claimByTemplate {
		return src, uri
	}
	src, _ := w.fetch(wait, false, servers.Resources, servers.Templates).bestClaim(uri)
	return src, uri
}

// soleLister returns the one server whose list, as last fetched, has the URI.
func (v *View) soleLister(uri string) (lister *Source) {
	for _, src := range v.Sources {
		items, _ := src.Instance.Items(servers.Resources)
		if slices.ContainsFunc(items, func(it servers.Item) bool { return it.ID == uri }) {
			if lister != nil {
				return nil
			}
			lister = src
		}
	}
	return lister
}

// The strengths of a server's claim to a URI. Below these, it is the length of the
// start that the URI shares with one of the server's.
const (
	claimByTemplate = 1 << 20
	claimByList     = 1 << 30
)

// bestClaim returns the server with the best claim to a URI. A mere likeness
// counts only if it covers the scheme and no other server has as much.
func (v *View) bestClaim(uri string) (best *Source, score int) {
	tied := false
	for _, src := range v.Sources {
		if claim := src.claim(uri); claim > score {
			best, score, tied = src, claim, false
		} else if claim == score {
			tied = true
		}
	}
	if score < claimByTemplate && (tied || !strings.Contains(uri[:score], ":")) {
		return nil, 0
	}
	return best, score
}

func (s *Source) claim(uri string) (score int) {
	for _, list := range []*servers.List{servers.Resources, servers.Templates} {
		items, _ := s.Instance.Items(list)
		for _, it := range items {
			if it.ID == uri {
				return claimByList
			}
			shared := 0
			for shared < min(len(uri), len(it.ID), claimByTemplate-1) && uri[shared] == it.ID[shared] {
				shared++
			}
			if list == servers.Templates && fitsTemplate(uri, it.ID) {
				shared += claimByTemplate
			}
			score = max(score, shared)
		}
	}
	return score
}

func fitsTemplate(uri, template string) bool {
	parsed, err := uritemplate.New(template)
	return err == nil && parsed.Regexp().MatchString(uri)
}

// NoteLinks remembers who handed out the URIs in a result, so that they can be
// read back although no list has them. A link to what only another server lists
// gets a tag, since that URI is taken.
func (w *Viewer) NoteLinks(in *servers.Instance, result wire.JSON) wire.JSON {
	v := w.last.Load()
	if v == nil || len(v.Sources) < 2 || !bytes.Contains(result, []byte(`uri"`)) && !bytes.Contains(result, []byte(`"ui:`)) {
		return result
	}
	eachLink(result, 0, func(uri string) { w.links.Put(uri, in.Name) })
	contents, changed := slices.Collect(result.Get("content").Elements()), false
	for i, content := range contents {
		if !content.Get("type").Is("resource_link") {
			continue
		}
		uri := content.Get("uri").Text()
		if owner := v.soleLister(uri); owner != nil && owner.Instance.Pool != in.Pool {
			contents[i], changed = content.With("uri", wire.Quote(tagged(uri, in.Name))), true
		}
	}
	if !changed {
		return result
	}
	return result.With("content", wire.Array(contents...))
}

func eachLink(value wire.JSON, depth int, visit func(uri string)) {
	const maxDepth, maxURI = 8, 4 << 10
	if depth > maxDepth {
		return
	}
	for key, member := range value.Members() {
		if member.Kind() != '"' {
			eachLink(member, depth+1, visit)
		} else if len(member) <= maxURI && (key == "uri" || bytes.HasPrefix(member, []byte(`"ui:`))) {
			visit(member.Text())
		}
	}
	for element := range value.Elements() {
		eachLink(element, depth+1, visit)
	}
}
