package condition

import (
	"slices"

	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/parser"
)

// Groups returns the strings that a valid expression may compare with the caller's groups: all that it has, if it
// reads those.
func Groups(source string) (names []string) {
	expr := parsed(source)
	if !readsGroups(expr) {
		return nil
	}
	ast.PreOrderVisit(expr, ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() == ast.LiteralKind {
			if text, ok := e.AsLiteral().Value().(string); ok {
				names = append(names, text)
			}
		}
	}))
	return names
}

// GroupUse reports whether an expression reads the caller's groups, and whether it may hold for want of one.
func GroupUse(source string) (reads, negates bool) {
	expr := parsed(source)
	return readsGroups(expr), !onlyNeedsGroups(expr)
}

// parsed leaves macros such as exists as the calls that they are written as.
func parsed(source string) ast.Expr {
	if source == "" {
		return ast.NewExprFactory().NewUnspecifiedExpr(0)
	}
	p, _ := parser.NewParser(parser.EnableOptionalSyntax(true)) // the option is valid
	tree, _ := p.Parse(common.NewTextSource(source))            // Compile reports the errors
	return tree.Expr()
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
