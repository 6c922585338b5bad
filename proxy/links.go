package proxy

import (
	"bytes"
	"slices"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// noteLinks remembers who handed out the URIs in a result, so that they can be
// read back although no list has them. A link to what only another server lists
// gets a tag, since that URI is taken.
func (s *session) noteLinks(in *instance, modern bool, result wire.JSON) wire.JSON {
	v := s.views[eraIndex(modern)].Load()
	if v == nil || len(v.sources) < 2 || !bytes.Contains(result, []byte(`uri"`)) && !bytes.Contains(result, []byte(`"ui:`)) {
		return result
	}
	s.mu.Lock()
	eachLink(result, 0, func(uri string) { s.links.put(uri, in) })
	s.mu.Unlock()
	contents, changed := slices.Collect(result.Get("content").Elements()), false
	for i, content := range contents {
		if !content.Get("type").Is("resource_link") {
			continue
		}
		uri := content.Get("uri").Text()
		if owner := v.soleLister(uri); owner != nil && owner.pool != in.pool {
			contents[i], changed = content.With("uri", wire.Quote(tagged(uri, in.pool.server.Name))), true
		}
	}
	if !changed {
		return result
	}
	return result.With("content", wire.Array(contents...))
}

// soleLister returns the one server whose list, as last fetched, has the URI.
func (c *catalogue) soleLister(uri string) (lister *source) {
	for _, src := range c.sources {
		items, _ := src.instance.items(resources)
		if slices.ContainsFunc(items, func(it item) bool { return it.id == uri }) {
			if lister != nil {
				return nil
			}
			lister = src
		}
	}
	return lister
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
