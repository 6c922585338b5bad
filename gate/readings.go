package gate

import (
	"bytes"
	"slices"

	"github.com/mcpgate/mcpgate/gate/internal/inspect"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// inspectReadings validates the arguments, and appends the parts of every reading of them to parts.
// From here on the call's arguments are the likeliest reading.
func (e *evaluation) inspectReadings(parts []inspect.Part) []inspect.Part {
	inspector := e.tool.inspectorAt(e.risk)
	e.call.Arguments = inspector.Traits.WithoutClientKeys(e.call.Arguments)
	if e.readings, e.invalid = e.tool.schema.Validate(e.call.Arguments, e.meter()); len(e.readings.All) == 0 {
		parts, e.found = inspector.Call(parts, e.call.Arguments, e.disk())
		return parts
	}
	e.call.Arguments = e.readings.All[0]
	e.step("A server may read the arguments in %d ways, and each is judged.", len(e.readings.All))
	parts, e.found = inspector.CallAsAny(parts, e.readings.All, e.readings.Unlisted, e.disk())
	return parts
}

// otherReadings returns what a condition has to hold for, besides the call's arguments.
func (e *evaluation) otherReadings() []wire.JSON {
	others := slices.Clip(e.readings.All[min(1, len(e.readings.All)):])
	if traits := e.tool.inspector.Traits; traits != nil {
		for _, reading := range append([]wire.JSON{e.call.Arguments}, others...) {
			if full := traits.WithAllDefaults(reading); !bytes.Equal(full, reading) {
				others = append(others, full)
			}
		}
	}
	return others
}
