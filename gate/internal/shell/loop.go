package shell

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"mvdan.cc/sh/v3/syntax"
)

func (in *inspector) forLoop(cmd *syntax.ForClause, around inherited) {
	iter, ok := cmd.Loop.(*syntax.WordIter)
	if !ok || cmd.Select || len(iter.Items) == 0 || !in.canBind(iter.Name.Value) {
		in.opaque(cmd, around, "the loop cannot be followed")
		return
	}
	in.repeat(cmd.Do, iter.Name.Value, in.expand(around, iter.Items...), around)
}

// whileLoop follows `while read name`, which is a for loop over the lines of its input.
func (in *inspector) whileLoop(cmd *syntax.WhileClause, around inherited) {
	var words []string
	if len(cmd.Cond) == 1 && !cmd.Until {
		words = strings.Split(strings.TrimRight(in.sourceOf(cmd.Cond[0]), "; "), " ")
	}
	last := len(words) - 1
	if last < 0 || !slices.Contains(lineReads, strings.Join(words[:last], " ")) || !syntax.ValidName(words[last]) || !in.canBind(words[last]) {
		in.opaque(cmd, around, "the loop cannot be followed")
		return
	}
	lines := slices.Clone(around.input.files)
	for i := range lines {
		lines[i].glob = true
	}
	around.input = input{}
	in.repeat(cmd.Do, words[last], lines, around)
}

// repeat inspects a loop's body once for each item.
func (in *inspector) repeat(body []*syntax.Stmt, name string, items []word, around inherited) {
	if len(items) == 0 || len(items) > maxExpansions {
		items = []word{unknown("$" + name)}
	}
	for _, item := range items {
		in.bind(name, item)
		visited := len(in.visited)
		if in.branch(body, around); len(in.visited) > visited && item.glob {
			in.note(annotations.ProcessExecution, "the loop changes folder an unknown number of times")
		}
	}
	delete(in.variables, name)
}
