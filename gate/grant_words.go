package gate

import (
	"strconv"

	"github.com/mcpgate/mcpgate/annotations"
)

// classEffects say what a grant of each class lets a tool do.
var classEffects = map[annotations.Class]string{
	annotations.ReadOnly:         " to read",
	annotations.WriteLocal:       " to change files",
	annotations.WriteInternal:    " to change data",
	annotations.WriteExternal:    " to change things on other systems",
	annotations.Communication:    " to send messages",
	annotations.ProcessExecution: " to run programs",
	annotations.NetworkOpenWorld: " to use the network",
}

// String says what the grant lets the agent do, as in "Let the agent …". It names what is left open too,
// since a grant holds no other arguments. A script may need several, so one for a command leaves out the tool.
func (g Grant) String() string {
	switch {
	case g.Tool == ConnectionTool:
		return "connect to " + strconv.Quote(g.Host)
	case g.Programs:
		return "run any programs in this workspace, " + strconv.Quote(g.Folder) + ", with no sandbox, so with all of your files and your network"
	}
	text, rest := "use "+strconv.Quote(g.Tool)+classEffects[g.Class], ", with any arguments"
	if g.Command != "" {
		text = "run " + strconv.Quote(g.Command)
	}
	if g.Class != "" && g.Class.Level() == annotations.Critical {
		text += " (" + string(g.Class) + ")"
	}
	if g.Folder != "" {
		text, rest = text+" anywhere in "+strconv.Quote(g.Folder)+" and its subfolders", ""
	}
	if g.Host != "" {
		text, rest = text+", sending anything to "+strconv.Quote(g.Host), ""
	}
	return text + rest
}
