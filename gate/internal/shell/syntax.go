package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcpgate/mcpgate/annotations"
)

func (in *inspector) list(stmts []*syntax.Stmt, around inherited) {
	if len(stmts) > 1 {
		around.input = around.input.rough()
	}
	for i, stmt := range stmts {
		if i > 0 {
			in.folders = in.visited
		}
		in.statement(stmt, around)
	}
}

// branch inspects statements that may not run, or that run after others which may have failed.
func (in *inspector) branch(stmts []*syntax.Stmt, around inherited) {
	before := len(in.visited)
	around.certain = false
	in.list(stmts, around)
	if len(in.visited) > before {
		in.folders = in.visited
	}
}

// subshell returns what is known of the output of a lone statement.
func (in *inspector) subshell(stmts []*syntax.Stmt, around inherited) (output input) {
	folders, visited := in.folders, in.visited
	in.visited, around.certain = folders, false
	if len(stmts) == 1 {
		output = in.statement(stmts[0], around)
	} else {
		in.list(stmts, around)
	}
	in.folders, in.visited = folders, visited
	return output
}

// statement inspects a statement, and returns what is known of its output.
func (in *inspector) statement(stmt *syntax.Stmt, around inherited) (output input) {
	in.depth++
	defer func() { in.depth-- }()
	if stmt == nil || !in.spend(wordWork) {
		return input{}
	}
	around.certain = around.certain && !stmt.Background && len(stmt.Redirs) == 0
	first := len(in.commands)
	for _, r := range stmt.Redirs {
		in.redirect(r, stmt, &around)
	}
	redirections := in.commands[first:]
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		output = in.call(cmd, around)
	case *syntax.BinaryCmd:
		output = in.binary(cmd, around)
	default:
		around.input = around.input.rough()
		in.compound(cmd, around)
	}
	if len(redirections) > 0 {
		noteOutput(stmt, redirections, output)
	}
	if slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool { return r.Op != syntax.Hdoc && r.Op != syntax.DashHdoc }) {
		output = output.rough()
	}
	if stmt.Negated {
		in.folders = in.visited
	}
	if slices.ContainsFunc(stmt.Redirs, mayMixOutput) {
		output = input{text: output.text}
	}
	return output
}

// mayMixOutput says whether error messages, which can quote any text, may join the output.
func mayMixOutput(r *syntax.Redirect) bool {
	return r.Op != syntax.Hdoc && r.Op != syntax.DashHdoc && r.Op != syntax.WordHdoc && r.Word.Lit() != "/dev/null"
}

func (in *inspector) binary(cmd *syntax.BinaryCmd, around inherited) input {
	right := around
	right.certain = false
	if cmd.Op == syntax.AndStmt || cmd.Op == syntax.OrStmt {
		right.input = right.input.rough()
	}
	switch cmd.Op {
	case syntax.AndStmt:
		in.statement(cmd.X, around)
		right.certain = around.certain && alwaysSucceeds(cmd.X)
		in.statement(cmd.Y, right)
	case syntax.OrStmt:
		in.statement(cmd.X, around)
		in.folders = in.visited
		in.statement(cmd.Y, right)
		in.folders = in.visited
	default:
		folders, first := in.folders, len(in.commands)
		if right.input = in.statement(cmd.X, right); cmd.Op == syntax.PipeAll {
			right.input = input{text: right.input.text}
		}
		in.folders, right.fed = folders, true
		output := in.statement(cmd.Y, right)
		if len(cmd.X.Redirs) == 0 {
			noteFilter(in.commands[first:])
		}
		in.folders = in.union(folders, in.folders) // zsh runs the last part in its own process
		return output
	}
	return input{}
}

func alwaysSucceeds(stmt *syntax.Stmt) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && !stmt.Negated && len(stmt.Redirs) == 0 && len(call.Args) == 0 &&
		len(call.Assigns) == 1 && call.Assigns[0].Value != nil && call.Assigns[0].Value.Lit() != ""
}

func (in *inspector) compound(cmd syntax.Command, around inherited) {
	switch cmd := cmd.(type) {
	case *syntax.Block:
		in.branch(cmd.Stmts, around)
	case *syntax.Subshell:
		in.subshell(cmd.Stmts, around)
	case *syntax.TimeClause:
		around.certain = false
		in.statement(cmd.Stmt, around)
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			in.branch(cmd.Cond, around)
			in.branch(cmd.Then, around)
		}
	case *syntax.CaseClause:
		in.expand(around, cmd.Word)
		for _, item := range cmd.Items {
			in.expand(around, item.Patterns...)
			in.branch(item.Stmts, around)
		}
	case *syntax.ForClause:
		in.forLoop(cmd, around)
	case *syntax.TestClause:
		in.test(cmd, around)
	case *syntax.DeclClause:
		in.declare(cmd, around)
	case *syntax.WhileClause:
		in.whileLoop(cmd, around)
	case *syntax.FuncDecl:
		in.opaque(cmd, around, "the script defines a function")
	default:
		in.opaque(cmd, around, "arithmetic and coprocesses can run hidden commands")
	}
}

// opaque inspects the commands inside syntax that is itself never low.
func (in *inspector) opaque(node syntax.Node, around inherited, reason string) {
	in.note(annotations.ProcessExecution, reason)
	around.certain = false
	in.walk(node, func(child syntax.Node) bool {
		switch child := child.(type) {
		case *syntax.Stmt:
			in.statement(child, around)
			in.folders = in.visited
		case *syntax.Word:
			in.expand(around, child)
		default:
			return true
		}
		return false
	})
}

// walk is syntax.Walk within the limits on depth and work.
func (in *inspector) walk(node syntax.Node, visit func(syntax.Node) bool) {
	syntax.Walk(node, func(child syntax.Node) bool {
		if child == nil {
			in.depth--
			return true
		}
		if !in.spend(1) || !visit(child) {
			return false
		}
		in.depth++
		return true
	})
}

// test inspects [[ ]], whose arithmetic and -v evaluate their operands, and which sh reads as a list.
func (in *inspector) test(cmd *syntax.TestClause, around inherited) {
	c := Command{Words: []string{"[["}, Literal: true}
	harmless := !strings.Contains(in.sourceOf(cmd), "\n")
	in.walk(cmd, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.UnaryTest:
			harmless = harmless && node.Op != syntax.TsVarSet && node.Op != syntax.TsRefVar
		case *syntax.BinaryTest:
			harmless = harmless && slices.Contains([]string{"==", "=", "!=", "&&"}, node.Op.String())
		case *syntax.Word:
			in.expand(around, node)
			return false
		}
		return true
	})
	if !harmless {
		c.distrust("this test can evaluate its operands")
	}
	in.emit(c)
}

func (in *inspector) redirect(r *syntax.Redirect, stmt *syntax.Stmt, around *inherited) {
	writes := r.Op == syntax.RdrOut || r.Op == syntax.DplOut || r.Op == syntax.AppOut
	if r.N != nil && !isNumber(r.N.Value) {
		in.note(annotations.ProcessExecution, "a redirection sets a variable")
	} else if r.N != nil && r.N.Value != "0" && !writes {
		// It is not the command's input, and as /dev/stdout it could be written.
		in.note(annotations.ProcessExecution, "a redirection opens input on another descriptor")
	}
	if (r.Op == syntax.RdrAll || r.Op == syntax.AppAll) && stmt.Cmd != nil && stmt.Cmd.End().After(r.Pos()) {
		in.note(annotations.ProcessExecution, "sh runs the words after &> as a command")
	}
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		around.input = documentInput(r, in.document(r, *around))
		around.input.known = around.input.known && !around.fed
	case syntax.WordHdoc:
		around.input = input{text: in.expand(*around, r.Word)}
	default:
		targets := in.expand(*around, r.Word)
		for _, target := range targets {
			in.redirectTo(r.Op, target, *around)
		}
		if r.Op == syntax.RdrIn && r.N == nil && len(targets) == 1 {
			around.input = in.inputFrom(targets[0])
		} else if !writes {
			around.input = input{}
		}
	}
	around.fed = around.fed || strings.HasPrefix(r.Op.String(), "<")
}

func (in *inspector) redirectTo(op syntax.RedirOperator, target word, around inherited) {
	duplicates := (op == syntax.DplIn || op == syntax.DplOut) && has("1 2 -", target.text)
	if !target.dynamic && (duplicates || has(streams, target.text) || op == syntax.RdrIn && target.text == "/dev/stdin") {
		return
	}
	c := Command{Literal: !target.dynamic}
	if op == syntax.RdrIn || op == syntax.RdrInOut {
		c.Reads = in.paths(nil, Path{}, target)
	}
	if op != syntax.RdrIn {
		c.Writes = in.paths(nil, Path{}, target)
		c.add(annotations.ProcessExecution, "a redirection writes a file")
	}
	if op != syntax.RdrIn && !around.elsewhere {
		// Shells differ on a pattern here, and on a word after >&.
		c.Edit = &Edit{Complete: around.doubt == "" && !target.glob && op != syntax.DplOut && op != syntax.DplIn}
		in.addChanges(c.Edit, Change{Kind: Alter}, target)
	}
	if target.dynamic {
		c.distrust("a redirection's file is only known at run time")
	}
	in.judgeDevices(&c)
	in.emit(c)
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
