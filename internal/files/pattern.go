package files

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/bmatcuk/doublestar/v4"
)

// Pattern is the path glob of a rule. A relative one matches at any depth.
type Pattern struct {
	written splitGlob
	// anchored means that it is relative and does not itself start with **.
	anchored bool
	// resolved follows the links in the base, once, when first needed.
	resolved atomic.Pointer[splitGlob]
}

// splitGlob is a glob split into a literal base and the rest.
type splitGlob struct {
	base, rest             string
	foldedBase, foldedRest string
}

// NewPattern compiles a glob. One without wildcards covers what is below it too.
func NewPattern(glob, home string) (*Pattern, error) {
	text := slashed(glob)
	own := text // the part that may hold wildcards: the home folder's name is no pattern
	if expanded := expandHome(text, home); expanded != text {
		_, own, _ = strings.Cut(text, "/")
		text = escapeGlob(strings.TrimSuffix(expanded, own)) + own
	}
	text = clean(text)
	if glob == "" || !doublestar.ValidatePattern(text) {
		return nil, fmt.Errorf("%q is not a glob: it is empty, or a bracket or brace is not closed", glob)
	}
	if !strings.ContainsAny(own, "*?[{") {
		text = strings.TrimSuffix(text, "/") + "/**"
	}
	if !isAbsolute(text) {
		return &Pattern{written: newSplitGlob("", "**/"+strings.TrimPrefix(text, "./")), anchored: !strings.HasPrefix(text, "**")}, nil
	}
	return &Pattern{written: newSplitGlob(doublestar.SplitPattern(text))}, nil
}

// String returns the glob, or the folder if the glob is all that is in one.
func (g *Pattern) String() string {
	return strings.TrimSuffix(path.Join(g.written.base, g.written.rest), "/**")
}

func escapeGlob(text string) string {
	return strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(text)
}

func newSplitGlob(base, rest string) splitGlob {
	return splitGlob{base, rest, Fold(base), foldLetters(rest)}
}

func match(base, rest, p string) bool {
	if base != "" && !Within(base, p) {
		return false
	}
	return rest == "**" || doublestar.MatchUnvalidated(rest, strings.TrimPrefix(p[len(base):], "/"))
}

func (g *Pattern) real(disk Disk) *splitGlob {
	if disk == nil || g.written.base == "" {
		return &g.written
	}
	s := g.resolved.Load()
	if s == nil {
		s = &g.written
		if base := disk.Resolve(filepath.FromSlash(s.base))[0]; slashed(base) != s.base {
			s = new(newSplitGlob(clean(slashed(base)), s.rest))
		}
		g.resolved.Store(s)
	}
	return s
}

// Touches reports whether any form of the place may match, in any case. With
// recursive, so may what is below the place.
func (g *Pattern) Touches(p *Place, recursive bool, disk Disk) bool {
	other := g.real(disk)
	return g.written.touches(p, recursive) || other != &g.written && other.touches(p, recursive)
}

func (s *splitGlob) touches(p *Place, recursive bool) bool {
	return slices.ContainsFunc(p.folded, func(form string) bool { return match(s.foldedBase, s.foldedRest, form) }) ||
		s.base != "" && (recursive && p.Holds(s.foldedBase) || p.Glob && p.Under(s.foldedBase))
}

// MayLieBelow reports whether the pattern can match below a place that it does
// not touch, so that only the place's contents can tell.
func (g *Pattern) MayLieBelow(p *Place, disk Disk) bool {
	return g.written.base == "" || p.Glob || slices.ContainsFunc([]*splitGlob{&g.written, g.real(disk)}, func(s *splitGlob) bool {
		return p.Under(s.foldedBase) || p.Holds(s.foldedBase)
	})
}

// Covers reports whether every form of the place matches exactly. A relative
// pattern covers only what is below one of dirs.
func (g *Pattern) Covers(p *Place, dirs []string, disk Disk) bool {
	other := g.real(disk)
	if g.anchored {
		dirs = Locator{Disk: disk}.Forms(dirs)
	}
	covers := func(form string) bool {
		switch {
		case !g.anchored:
			return match(g.written.base, g.written.rest, form) || match(other.base, other.rest, form)
		case !isAbsolute(form): // the server's folder is not known
			return Within(".", form) && match("", g.written.rest, form)
		}
		return slices.ContainsFunc(dirs, func(dir string) bool { return dir != "." && match(dir, g.written.rest, form) })
	}
	return !p.Glob && !slices.ContainsFunc(p.Forms, func(form string) bool { return !covers(form) })
}
