package condition

import (
	"fmt"
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/mcpgate/mcpgate/internal/work"
)

// No source can spell these names.
const (
	hookName       = "@hook"
	evaluationName = "@evaluation"
)

// A site is a place in an expression at which the evaluation takes over from CEL,
// to meter the work or to try other readings of a value.
type site struct {
	eval func(e *evaluation, s *site, a, b ref.Val) ref.Val
	// operator is that of a site with two operands, and sent says which of them
	// may come from the arguments.
	operator string
	sent     [2]bool
}

// hookFunction is called with the evaluation, the site's index and its operands.
func hookFunction() cel.EnvOption {
	return cel.Function(hookName, cel.Overload(hookName, []*cel.Type{cel.DynType, cel.IntType, cel.DynType, cel.DynType}, cel.DynType,
		cel.FunctionBinding(func(args ...ref.Val) ref.Val {
			e, _ := args[0].(*evaluation)
			index, _ := args[1].(types.Int)
			s := &e.condition.sites[index]
			return s.eval(e, s, args[2], args[3])
		})))
}

// rewriter adds sites to an expression that has been checked.
type rewriter struct {
	*Condition
	ast.ExprFactory
	tree   *ast.AST
	lastID int64
	err    error
}

func (c *Condition) rewrite(tree *ast.AST) error {
	w := &rewriter{Condition: c, ExprFactory: ast.NewExprFactory(), tree: tree, lastID: ast.MaxID(tree)}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(w.visit))
	return w.err
}

func (w *rewriter) visit(e ast.Expr) {
	switch e.Kind() {
	case ast.LiteralKind:
		w.keys[fmt.Sprint(e.AsLiteral().Value())] = true
	case ast.SelectKind:
		w.keys[e.AsSelect().FieldName()] = true
		operand := e.AsSelect().Operand()
		if e.AsSelect().IsTestOnly() || w.tree.GetType(operand.ID()).Kind() == types.OpaqueKind {
			w.wrapSent(operand, (*evaluation).probed)
		} else {
			w.wrapSent(operand, (*evaluation).opened)
		}
	case ast.ComprehensionKind:
		w.wrapSent(e.AsComprehension().IterRange(), (*evaluation).opened)
		w.wrap(e.AsComprehension().LoopCondition(), (*evaluation).goesOn)
	case ast.CallKind:
		w.visitCall(e)
	}
}

func (w *rewriter) visitCall(e ast.Expr) {
	call := e.AsCall()
	args := call.Args()
	if call.IsMemberFunction() {
		args = append([]ast.Expr{call.Target()}, args...)
	}
	switch call.FunctionName() {
	case operators.Index:
		w.wrapSent(args[0], (*evaluation).opened)
	case operators.OptIndex, operators.OptSelect:
		w.wrapSent(args[0], (*evaluation).probed)
	case overloads.Size:
		w.wrapSent(args[0], (*evaluation).measured)
	case overloads.TypeConvertType:
		w.wrapSent(args[0], (*evaluation).typed)
	case operators.Equals, operators.NotEquals:
		w.replaceSent(e, args, (*evaluation).equal)
	case operators.In:
		w.replaceSent(e, args, (*evaluation).contains)
	case operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
		w.replaceSent(e, args, (*evaluation).order)
	case operators.Add:
		if w.tree.GetType(e.ID()).Kind() != types.ListKind { // as in the map and filter macros
			w.replaceSent(e, args, (*evaluation).add)
		}
	case overloads.Contains:
		w.wrap(args[0], (*evaluation).scanned)
	case overloads.Matches:
		if source, constant := args[1].AsLiteral().(types.String); constant && w.err == nil {
			w.patterns[string(source)], w.err = work.CompileRegexp(string(source))
		}
		w.replace(e, site{eval: (*evaluation).matches}, args[0], args[1])
	}
}

// maySend reports whether an expression's value may be or hold one of the arguments.
func (w *rewriter) maySend(e ast.Expr) bool {
	return w.UsesArguments && holdsDyn(w.tree.GetType(e.ID()))
}

func holdsDyn(t *types.Type) bool {
	return t.Kind() == types.DynKind || slices.ContainsFunc(t.Parameters(), holdsDyn)
}

func (w *rewriter) replaceSent(e ast.Expr, args []ast.Expr, eval func(*evaluation, *site, ref.Val, ref.Val) ref.Val) {
	if sent := [2]bool{w.maySend(args[0]), w.maySend(args[1])}; sent[0] || sent[1] {
		w.replace(e, site{eval, e.AsCall().FunctionName(), sent}, args[0], args[1])
	}
}

func (w *rewriter) wrapSent(e ast.Expr, eval func(*evaluation, *site, ref.Val) ref.Val) {
	if w.maySend(e) && w.tree.GetType(e.ID()).Kind() != types.MapKind {
		w.wrap(e, eval)
	}
}

// wrap passes an expression's value through eval.
func (w *rewriter) wrap(e ast.Expr, eval func(*evaluation, *site, ref.Val) ref.Val) {
	inner := w.NewUnspecifiedExpr(w.newID())
	inner.SetKindCase(e)
	w.tree.SetType(inner.ID(), w.tree.GetType(e.ID()))
	if reference := w.tree.ReferenceMap()[e.ID()]; reference != nil {
		w.tree.SetReference(inner.ID(), reference)
	}
	unary := func(e *evaluation, s *site, a, _ ref.Val) ref.Val { return eval(e, s, a) }
	w.replace(e, site{eval: unary}, inner, w.NewLiteral(w.newID(), types.NullValue))
}

func (w *rewriter) replace(e ast.Expr, s site, a, b ast.Expr) {
	state := w.NewIdent(w.newID(), evaluationName)
	w.tree.SetReference(state.ID(), ast.NewIdentReference(evaluationName, nil))
	e.SetKindCase(w.NewCall(e.ID(), hookName, state, w.NewLiteral(w.newID(), types.Int(len(w.sites))), a, b))
	w.tree.SetReference(e.ID(), ast.NewFunctionReference(hookName))
	w.sites = append(w.sites, s)
}

func (w *rewriter) newID() int64 {
	w.lastID++
	return w.lastID
}
