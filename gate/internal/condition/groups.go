package condition

import (
	"slices"

	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/parser"
)

// GroupUse is what an expression does with the caller's groups.
type GroupUse struct {
	// Reads means that it reads them, and Negates that it may hold for want of one.
	Reads, Negates bool
	// Names holds the strings that it may compare them with: all that it has.
	Names []string
}

// Groups reads a valid expression, or none.
func Groups(source string) (use GroupUse) {
	if source == "" {
		return use
	}
	// This parser leaves macros such as exists as the calls that they are written as.
	p, _ := parser.NewParser(parser.EnableOptionalSyntax(true)) // the option is valid
	tree, _ := p.Parse(common.NewTextSource(source))            // Compile reports the errors
	use.Reads, use.Negates = readsGroups(tree.Expr()), !onlyNeedsGroups(tree.Expr())
	ast.PreOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if text, ok := e.AsLiteral().(types.String); ok && use.Reads {
			use.Names = append(use.Names, string(text))
		}
	}))
	return use
}

// readsGroups counts every use of the principal but that of its name.
func readsGroups(expr ast.Expr) bool {
	uses := 0
	ast.PreOrderVisit(expr, ast.NewExprVisitor(func(e ast.Expr) {
		switch {
		case e.Kind() == ast.IdentKind && e.AsIdent() == "principal":
			uses++
		case e.Kind() == ast.SelectKind && e.AsSelect().FieldName() == "name" && e.AsSelect().Operand().AsIdent() == "principal":
			uses--
		}
	}))
	return uses > 0
}

// onlyNeedsGroups reports whether a caller in fewer groups can only make an expression false.
func onlyNeedsGroups(e ast.Expr) bool {
	if !readsGroups(e) {
		return true
	}
	if e.Kind() != ast.CallKind {
		return false
	}
	call := e.AsCall()
	switch args := call.Args(); call.FunctionName() {
	case operators.LogicalAnd, operators.LogicalOr:
		return !slices.ContainsFunc(args, func(arg ast.Expr) bool { return !onlyNeedsGroups(arg) })
	case operators.In:
		return !readsGroups(args[0]) && args[1].Kind() == ast.SelectKind
	case operators.Exists:
		return call.IsMemberFunction() && len(args) == 2 && onlyNeedsGroups(args[1]) && (call.Target().Kind() == ast.SelectKind || !readsGroups(call.Target()))
	}
	return false
}
