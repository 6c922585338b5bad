package condition

import (
	"slices"

	"cel.dev/cel-go/common/ast"
)

// Groups returns the strings that a valid expression may compare with the caller's groups: all that it has, if it
// reads those.
func Groups(source string) (names []string) {
	env, err := environment()
	if err != nil {
		return nil
	}
	parsed, _ := env.Parse(source)
	var principal, groups bool
	ast.PreOrderVisit(parsed.NativeRep().Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		switch e.Kind() {
		case ast.IdentKind:
			principal = principal || e.AsIdent() == "principal"
		case ast.SelectKind:
			groups = groups || e.AsSelect().FieldName() == "groups"
		case ast.LiteralKind:
			if text, ok := e.AsLiteral().Value().(string); ok {
				names = append(names, text)
			}
		}
	}))
	if !principal || !groups && !slices.Contains(names, "groups") {
		return nil
	}
	return names
}
