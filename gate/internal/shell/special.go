package shell

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
)

// judgeSpecial judges the commands whose arguments no table can describe, and says whether this is one.
func (in *inspector) judgeSpecial(v *invocation) (output input, ok bool) {
	switch program := v.names[0]; {
	case program == "cd", program == "pushd":
		in.judgeCd(v)
	case program == "find":
		output = in.judgeFind(v)
	case program == "printenv":
		in.judgePrintenv(v)
	case program == "set":
		judgeSet(v)
	case program == "printf":
		output = judgePrintf(v)
	case program == "test", program == "[", program == "exit":
		counts := program == "exit" || mentions(v.args, "-eq -ne -lt -le -gt -ge", "") || slices.Contains(v.Words, "-t")
		if slices.ContainsFunc(v.args, isUnknown) || mentions(v.args, "-v -R", "") || counts && slices.ContainsFunc(v.args, isExpression) {
			v.distrust(program + " can evaluate an operand")
		}
	case program == "date":
		in.judgeDate(v)
	case program == "ps":
		judgePs(v)
	case program == "kill":
		if len(v.args) > 0 && has("-1 1", v.args[len(v.args)-1].text) {
			v.add(annotations.PrivilegedAdmin, "kill signals every process, or the first")
		}
		return input{}, false
	case has("tar gtar bsdtar", program):
		return input{}, in.judgeTar(v)
	case program == "dd":
		in.judgeDd(v)
	case v.name() == "gh api":
		return input{}, in.judgeGitHubAPI(v)
	case program == "jq", program == "yq", program == "gojq":
		if slices.ContainsFunc(v.args, filtersEnvironment) {
			v.add(annotations.SecuritySensitive, program+" reads the environment, which holds secrets")
		}
		// After --arg NAME VALUE, the filter is not the first operand.
		filters := v.args
		if program == "yq" && len(filters) > 1 && filters[0].text == "eval" {
			filters = filters[1:]
		}
		if slices.ContainsFunc(filters, func(w word) bool { return !isDataFile(w) && !jqOnlyPrints(w.text) }) {
			v.distrust(program + " is given a filter that opens files")
		}
		return input{}, false
	case has("awk gawk mawk nawk", program):
		if slices.ContainsFunc(v.args, func(w word) bool { return strings.Contains(w.text, "in ENVIRON") }) {
			v.add(annotations.SecuritySensitive, program+" reads the environment, which holds secrets")
		}
		return input{}, false
	case has("python python3 node ruby perl php", program):
		if mentions(v.args, environmentReads, "") && slices.ContainsFunc(v.args, in.namesSecretVariable) {
			hunch := !slices.Contains(v.Classes, annotations.SecuritySensitive) && !slices.ContainsFunc(v.args, in.readsSecretVariable)
			v.add(annotations.SecuritySensitive, program+" uses a variable that is named like a secret")
			v.Hunch = hunch
		}
		return input{}, false
	default:
		return input{}, false
	}
	return output, true
}

func (in *inspector) judgeCd(v *invocation) {
	a := split(v.args, "")
	to := plain("~")
	if len(a.operands) > 0 {
		to = a.operands[0]
	}
	if to.text == "-" || len(a.operands) > 1 || v.names[0] == "pushd" && len(a.operands) == 0 ||
		!a.usesOnly("-L -P") || matchesAny("~-* ~+* +*", to.text) {
		to = unknown("")
	}
	if to.dynamic && to.text != repositoryRoot {
		v.distrust("the folder is only known at run time")
	}
	in.changeFolder(to)
}

func (in *inspector) judgePrintenv(v *invocation) {
	names := split(v.args, "").operands
	if len(names) == 0 || slices.ContainsFunc(names, isUnknown) {
		v.printsEnvironment()
	}
	for _, name := range names {
		if class, reason := variableRisk(name.text); class != "" {
			v.add(class, reason)
		}
	}
}

func judgeSet(v *invocation) {
	if len(v.args) == 0 {
		v.printsEnvironment()
	}
	for _, w := range v.args {
		if w.text != "pipefail" && w.text != "errexit" && w.text != "nounset" && (w.text == "--" || strings.Trim(w.text, "-+euxo") != "" || !matchesAny("-* +*", w.text)) {
			v.distrust("set changes how the shell reads commands")
		}
	}
}

func judgePrintf(v *invocation) input {
	if len(v.args) == 0 {
		return input{}
	}
	format := v.args[0]
	if format.glob || strings.HasPrefix(format.text, "-v") || format.text == "--" || hasDirective(format.text, "n") {
		v.distrust("printf can set a variable")
	}
	if hasDirective(format.text, "diouxXeEfFgGaA*") && slices.ContainsFunc(v.args[1:], isExpression) {
		v.distrust("printf can evaluate an operand")
	}
	text := slices.Clone(v.args)
	text[0].text = strings.NewReplacer(`\n`, "\n", "%s", "").Replace(format.text)
	text[0].glob = true // the formatting is only roughly followed
	content, known := formatted(v.args)
	return input{text: text, content: content, known: known}
}

// hasDirective says whether a format converts with one of the letters. A * is the width from an operand.
func hasDirective(format, letters string) bool {
	_, rest, _ := strings.Cut(format, "%")
	for directive := range strings.SplitSeq(rest, "%") {
		letter := len(directive) - len(strings.TrimLeft(directive, "0123456789#+-.*$' hjlLtz"))
		if strings.ContainsAny(directive[:min(letter+1, len(directive))], letters) {
			return true
		}
	}
	return false
}

// isExpression says whether zsh or ksh, which do arithmetic on a word that should be a number,
// could assign a variable or run a command in a subscript.
func isExpression(w word) bool { return w.dynamic || strings.ContainsAny(w.text, "[=") }

func (in *inspector) judgeDate(v *invocation) {
	const valued = "-d --date -r -v"
	a := splitKnowing(v.args, valued, dateFlags)
	sets := slices.ContainsFunc(a.operands, func(w word) bool { return !strings.HasPrefix(w.text, "+") })
	if sets || !a.usesOnly(valued+" "+dateFlags) || slices.ContainsFunc(v.args, isUnknown) || mentions(v.args, "-s --set -f --file", valued+" -I") {
		v.Literal = false
		in.judgeUnknown(v, v.args)
	}
}

func judgePs(v *invocation) {
	a := split(v.args, "-o -O -p -u -U -C -g -G -t --sort --format --pid --ppid --user")
	// With -x, also as in -aux, Linux's ps reads every flag as BSD's, where e is the environment.
	bsd := mentions(v.args, "-x", "-o -O -C") && mentions(v.args, "-e", "-o -O -C")
	if bsd || a.uses("-E") || slices.ContainsFunc(a.operands, func(w word) bool { return strings.Contains(w.text, "e") }) ||
		slices.ContainsFunc(a.values, func(f flagValue) bool { return strings.Contains(f.text, "env") }) {
		v.add(annotations.SecuritySensitive, "ps prints the environment of processes")
	}
	if slices.ContainsFunc(v.args, isUnknown) {
		v.distrust("an argument of ps is only known at run time")
	}
}

// judgeTar recognises the listing of a local archive.
func (in *inspector) judgeTar(v *invocation) bool {
	args := slices.Clone(v.args)
	if len(args) > 0 && !isFlag(args[0]) && strings.TrimLeft(args[0].text, "tvzjJ") == "f" {
		args[0] = plain("-" + args[0].text)
	}
	a := split(args, "-f --file")
	if !a.usesExactly("-t --list") || !a.usesOnly("-t --list -v --verbose -z -j -J --gzip --bzip2 --xz --zstd -f --file") || len(a.values) != 1 ||
		len(a.operands) > 0 && !isFlag(args[0]) || mentions(a.operands, "@*", "") ||
		slices.ContainsFunc(args, isUnknown) || strings.Contains(a.values[0].text, ":") {
		return false
	}
	v.Reads = in.paths(v.Reads, Path{}, a.values[0].word)
	return true
}

func (in *inspector) judgeDd(v *invocation) {
	v.add(annotations.ProcessExecution, "dd copies raw data")
	for _, w := range v.args {
		if strings.HasPrefix(w.text, "if=") {
			v.Reads = in.paths(v.Reads, Path{}, w.after("="))
		} else if strings.HasPrefix(w.text, "of=") && w.text != "of=/dev/null" {
			v.Writes = in.paths(v.Writes, Path{}, w.after("="))
			v.addLocal(annotations.Destructive, "dd overwrites a file or disk")
		}
	}
}

func filtersEnvironment(w word) bool {
	return !isDataFile(w) && usesWord(w.text, "env ENV strenv envsubst")
}

// isDataFile says whether a word names a file, and is of no use as a filter.
func isDataFile(w word) bool {
	return matchesAny("*.json *.yaml *.yml", w.text) && !strings.ContainsAny(w.text, " \t\n,|#()[$?+=") && !matchesAny("*//* *env** *ENV**", w.text)
}
