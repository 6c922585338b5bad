package foreign

import (
	"errors"
	"os"
	"strings"

	"github.com/mcpgate/mcpgate/internal/document"
	"github.com/mcpgate/mcpgate/internal/document/shape"
	"github.com/mcpgate/mcpgate/internal/expand"
)

// readEnvVar reads an item of env_vars: a name, or a map that has one.
func readEnvVar(r *shape.Reader, node *document.Node, name *string) error {
	if node.Kind == document.Map {
		return r.Object(node, []shape.Key{shape.Field("name", name, shape.Word)}, shape.Ignored("source"))
	}
	return shape.Word(r, node, name)
}

// passEnv, like Codex, skips a variable that is not set.
func (e *Entry) passEnv(names []string) {
	for _, name := range names {
		_, given := e.Env[name]
		if value, set := os.LookupEnv(name); set && !given {
			shape.Put(&e.Env, name, value)
		}
	}
}

// addHeadersFromEnv, like Codex, skips a header whose variable is empty.
func (e *Entry) addHeadersFromEnv(variables map[string]string) {
	for header, name := range variables {
		if value := os.Getenv(name); value != "" {
			shape.Put(&e.Headers, header, value)
			e.Secrets.Named(name, value)
		}
	}
}

func (e *Entry) addBearerFromEnv(name string) {
	token, err := expand.Getenv(name)
	if err == nil {
		shape.Put(&e.Headers, "Authorization", "Bearer "+token)
	} else if name != strings.ToUpper(name) { // people paste the token itself here
		err = errors.New("no such variable is set; give the name of one that holds the token")
	}
	e.cannotStart(shape.Within("bearer_token_env_var", err))
}
