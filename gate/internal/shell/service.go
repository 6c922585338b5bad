package shell

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
)

// judgeService finds what takes a reader beyond the service or registry that it is set up for.
func (v *invocation) judgeService(p *program, a arguments, args []word, risky bool) bool {
	switch {
	case !p.usesService():
		return false
	case p.packages && slices.ContainsFunc(a.operands, func(w word) bool { return !isPackageName(w.text) }):
		v.add(annotations.ProcessExecution, v.names[0]+" is given a file or an address, whose code it may run")
	case p.family.misdirects(args):
		v.add(annotations.NetworkOpenWorld, v.names[0]+" may connect to another host")
	case slices.ContainsFunc(args, func(w word) bool { return mayExpandToAnything(w, risky) }):
		v.add(annotations.ProcessExecution, v.names[0]+" is given a pattern that may expand to any word")
	case p.only != "" && hidesFlag(a):
		v.add(annotations.ProcessExecution, v.names[0]+" is given a value that may be a flag")
	default:
		return false
	}
	return true
}

// mayExpandToAnything finds a pattern with no fixed start. Where some words are risky, that start must be a key=.
func mayExpandToAnything(w word, risky bool) bool {
	wildcard := strings.IndexAny(w.text, "*?[")
	return w.glob && !w.dynamic && (wildcard <= 0 || risky && !strings.Contains(w.text[:wildcard], "="))
}

// hidesFlag says whether a mistake about which flags take a value could hide one.
func hidesFlag(a arguments) bool {
	looksLikeFlag := func(w word) bool { return isFlag(w) && (w.text[1] < '0' || w.text[1] > '9') }
	return slices.ContainsFunc(a.operands, looksLikeFlag) || slices.ContainsFunc(a.values, func(f flagValue) bool { return looksLikeFlag(f.word) })
}

// misdirects says whether an argument could take a command to another host.
func (f *family) misdirects(args []word) bool {
	if slices.ContainsFunc(args, f.namesOtherHost) || f.repositories && slices.ContainsFunc(args, namesHostedRepository) {
		return true
	}
	for label := range strings.FieldsSeq(f.labels) {
		for i := range args {
			if strings.ContainsAny(valueOfLabel(label, args[i:]), `/\#?@:%`) { // which would end the host's name: --region evil.example/
				return true
			}
		}
	}
	return false
}

// valueOfLabel returns what the first word gives a label, if it has that.
func valueOfLabel(label string, args []word) string {
	text := args[0].text
	name, value, attached := strings.Cut(text, "=")
	switch {
	case label[0] != '-':
		_, value, _ = strings.Cut(text, label)
		value, _, _ = strings.Cut(value, "/")
	case len(label) == 2 && len(text) > 2 && text[:2] == label:
		return text[2:]
	case !abbreviates(name, label):
		return ""
	case !attached && len(args) > 1:
		return args[1].text
	}
	return value
}

func (f *family) namesOtherHost(w word) bool {
	before, rest, found := strings.Cut(w.text, "://")
	if !found {
		return false
	}
	if isFlag(w) {
		_, before, _ = strings.Cut(before, "=")
	}
	host, _, _ := strings.Cut(rest, "/")
	for address := range strings.FieldsSeq(f.addresses) {
		scheme, pattern, _ := strings.Cut(address, "://")
		if before == scheme && (pattern == "*" || strings.Count(host, ".") == strings.Count(pattern, ".") && isHostName(host) && matchesGlob(pattern, host)) {
			return strings.Contains(rest, "://")
		}
	}
	return true
}

func isHostName(s string) bool {
	return strings.Trim(s, "abcdefghijklmnopqrstuvwxyz0123456789.-") == ""
}

// namesHostedRepository recognises git@HOST:REPO and HOST/OWNER/REPO.
func namesHostedRepository(w word) bool {
	return !strings.Contains(w.text, "://") && (strings.Contains(w.text, "git@") || strings.Count(w.text, "/") >= 2 && !strings.HasPrefix(w.text, "github.com/"))
}

// isPackageName tells name, name@1.2 and @scope/name from a file, a folder or a repository.
func isPackageName(s string) bool {
	if scoped, ok := strings.CutPrefix(s, "@"); ok {
		s = strings.Replace(scoped, "/", "-", 1)
	}
	return !strings.ContainsAny(s, `/\:`) && !strings.Contains(s, "@.") && !strings.Contains(s, "@~") && !matchesAny(packageFiles, strings.ToLower(s))
}
