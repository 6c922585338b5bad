package gate

import (
	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/condition"
	"github.com/mcpgate/mcpgate/gate/internal/inspect"
)

type conditionKey struct {
	rule  *rule
	class annotations.Class
	level annotations.Level
}

type conditionResult struct {
	fit fit
	err error
}

func (e *evaluation) fitCondition(r *rule, as inspect.Risk) fit {
	key := conditionKey{r, as.Class, as.Level}
	result, known := e.results[key]
	if known || e.noArguments && r.when.UsesArguments {
		return result.fit
	}
	if e.input == nil {
		e.results = map[conditionKey]conditionResult{}
		e.input = &condition.Input{
			Tool: e.tool.listed, Server: e.tool.server.Name, Arguments: e.call.Arguments, Schema: e.tool.def.InputSchema, Meter: e.meter(),
			Principal: e.call.Principal.Name, Groups: e.call.Principal.Groups, OtherReadings: e.otherReadings(),
		}
	}
	e.input.Class, e.input.Level = string(as.Class), as.Level.String()
	switch holds, err := r.when.Eval(e.input); {
	case err != nil:
		result = conditionResult{partly, err}
		e.step("The condition of %s cannot allow the call: %v.", r.Name, err)
	case len(r.whenGroupTexts) > 0 && e.dependsOnSpelling(r, e.input, holds):
		result.fit = partly
	case holds:
		result.fit = fully
	}
	e.results[key] = result
	return result.fit
}

// conditionNote is a sentence if the rule's condition could not be evaluated.
func (e *evaluation) conditionNote(r *rule, as inspect.Risk) string {
	if err := e.results[conditionKey{r, as.Class, as.Level}].err; err != nil {
		return "Its condition could not be settled, which counts as a match: " + err.Error() + "."
	}
	return ""
}
