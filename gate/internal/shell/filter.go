package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Filter is the name filters of a recursive search. It errs towards reaching a file.
type Filter struct {
	// Only, unless empty, holds patterns of which a file's name must match one, in any case.
	Only []string
	// Except and ExceptFolders hold patterns for the names of what is skipped.
	Except, ExceptFolders []string
	// SkipsHidden says that a name which starts with a dot is skipped, unless Only matches it.
	SkipsHidden bool
}

// Reaches reports whether the search opens a file, or enters a folder, of this name. A nil Filter reaches all.
func (f *Filter) Reaches(name string, folder bool) bool {
	if f == nil {
		return true
	}
	except := f.Except
	if folder {
		except = f.ExceptFolders
	}
	if slices.ContainsFunc(except, func(p string) bool { return doublestar.MatchUnvalidated(p, name) }) {
		return false
	}
	chosen := slices.ContainsFunc(f.Only, func(p string) bool { return doublestar.MatchUnvalidated(strings.ToLower(p), strings.ToLower(name)) })
	return chosen || (folder || len(f.Only) == 0) && (!f.SkipsHidden || !strings.HasPrefix(name, "."))
}

// filterOf returns the filters of grep and its kin, or nil.
func filterOf(v *invocation, a arguments) *Filter {
	const most = 64 // keeps the cost of each name small
	var f Filter
	switch program := v.names[0]; {
	case len(a.values) > most:
		return nil
	case has("grep egrep fgrep", program):
		// Unless the first of them includes, a file that no filter matches is searched.
		first := slices.IndexFunc(a.flags, func(flag string) bool {
			return flag == "--include" || strings.HasPrefix(flag, "--exc") && flag != "--exclude-dir"
		})
		if slices.ContainsFunc(a.flags, func(flag string) bool { return flag != "--include" && abbreviates(flag, "--include") }) {
			return nil
		}
		for _, value := range a.values {
			switch value.flag {
			case "--include":
				f.include(value.word)
			case "--exclude":
				f.Except = appendExcluded(f.Except, value.word, v.args)
			case "--exclude-dir":
				f.ExceptFolders = appendExcluded(f.ExceptFolders, value.word, v.args)
			}
		}
		if first >= 0 && a.flags[first] != "--include" {
			f.Only = nil
		}
	case program == "rg":
		// A type or an ignore file can name hidden files.
		f.SkipsHidden = !a.uses("--hidden -. -u --unrestricted -t --type --ignore-file")
		for _, value := range a.valuesOf("-g --glob --iglob") {
			if excluded, ok := strings.CutPrefix(value.text, "!"); ok {
				value.text = strings.TrimPrefix(excluded, "**/")
				f.Except, f.ExceptFolders = appendExcluded(f.Except, value, v.args), appendExcluded(f.ExceptFolders, value, v.args)
			} else {
				f.ExceptFolders = nil
				f.include(value)
			}
		}
	case program == "ag":
		f.SkipsHidden = !a.uses("--hidden")
	default:
		return nil
	}
	return &f
}

// include adds a pattern, which wins over the exclusions before it.
func (f *Filter) include(w word) {
	pattern := path.Base(w.text)
	const mostBraces = 3 // each multiplies the cost of a match
	if w.dynamic || strings.Count(pattern, "{") > mostBraces || strings.ContainsAny(w.text, `[\`) || strings.Contains(w.text, "{") && pattern != w.text || !doublestar.ValidatePattern(pattern) {
		pattern = "*"
	}
	f.Only, f.Except = append(f.Only, pattern), nil
}

// appendExcluded leaves out a pattern that programs read in different ways, or that the shell expands.
func appendExcluded(patterns []string, w word, args []word) []string {
	if w.dynamic || strings.ContainsAny(w.text, `/[{\`) || w.glob && slices.ContainsFunc(args, func(arg word) bool { return arg.path == w.path }) {
		return patterns
	}
	return append(patterns, w.text)
}
