package gate

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/address"
	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/gate/internal/files"
	"github.com/mcpgate/mcpgate/gate/internal/sqltext"
)

func (in *inspection) sql(text string, role argument.Role) {
	report := sqltext.Inspect(text)
	if role.Kind == argument.MaybeSQL && !report.Understood {
		// It may be another language, but a plain DROP in it still counts.
		in.unexplained = true
		report.Statements = slices.DeleteFunc(report.Statements, func(s sqltext.Statement) bool { return s.Class.Level() < annotations.Critical })
	} else if !report.Understood {
		in.notUnderstood("It is not SQL that mcpgate can read.")
	}
	in.unexplained = in.unexplained || !in.tool.traits.Runs && !role.Configured
	for _, statement := range report.Statements {
		in.addExact(part{risk: classRisk(statement.Class, finding(statement.Reason))})
	}
}

// judgeConditions finds what is critical in the statements that a server would
// build around WHERE clauses. It never lowers, as the rest of them is not known.
func (in *inspection) judgeConditions() {
	head := "SELECT 1 FROM t WHERE "
	if in.rewrites || in.tool.traits.Rewrites {
		head = "UPDATE t SET c = 1 WHERE "
	}
	for _, condition := range in.conditions {
		in.argument = condition.argument
		for _, statement := range sqltext.Inspect(head + condition.value.Text()).Statements {
			if statement.Class.Level() == annotations.Critical {
				in.raise(statement.Class, finding(statement.Reason))
			}
		}
	}
}

func (in *inspection) url(text string, role argument.Role, dirs []string) {
	cleaned := address.Clean(text)
	scheme := address.Scheme(cleaned)
	switch {
	case scheme == "javascript":
		in.raise(annotations.ProcessExecution, "The URL is a script.")
		if in.tool.gate.guard.mentionsConsole(text) {
			in.forbid(reachesConsole)
		}
	case scheme == "" && in.tool.traits.HTTP && strings.HasPrefix(cleaned, "/") && !strings.HasPrefix(cleaned, "//"):
		in.route(cleaned, role, dirs)
	case files.IsURL(cleaned) || files.LooksLikePath(cleaned) && !strings.HasPrefix(cleaned, "//"):
		role.Source = role.Source || in.tool.own.class == annotations.NetworkOpenWorld
		in.path(cleaned, role, dirs, false)
	default:
		in.unexplained = true
		hosts := address.Parse(cleaned)
		web := scheme == "http" || scheme == "https" || role.Configured
		if in.contact(hosts, &in.targets); web && len(hosts) > 0 {
			in.raiseFetch(hosts)
		}
	}
}

// raiseFetch keeps a tool that follows a URL from passing as a plain read. One
// that only stores or parses the URL contacts nothing.
func (in *inspection) raiseFetch(hosts []address.Address) {
	own := in.tool.own
	switch {
	case own.class == annotations.ComputeOnly || own.class == annotations.DraftOnly:
	case slices.ContainsFunc(hosts, address.Address.Private):
		in.raise(annotations.NetworkOpenWorld, "It reaches a private address, on this machine or its network.")
	case in.tool.overridden():
	case own.level == annotations.Low, own.class == "", own.class == annotations.WriteLocal:
		in.raise(annotations.NetworkOpenWorld, "It names an address to contact.")
	}
}

// contact guards hosts, and adds them to targets.
func (in *inspection) contact(hosts []address.Address, targets *[]string) {
	for _, host := range hosts {
		if in.tool.gate.guard.isConsole(host) {
			in.forbid(reachesConsole)
		}
		if host.Metadata() {
			in.raise(annotations.SecuritySensitive, "It reaches a cloud's metadata service, which hands out credentials.")
		}
		in.addTarget(host.Host, targets)
	}
}

func (in *inspection) addTarget(target string, targets *[]string) {
	const longest = 320 // a mail address
	if len(target) > longest {
		in.notUnderstood("It is too long to be a host or recipient.")
	} else if in.places <= maxPlaces && !slices.Contains(*targets, target) && in.admit() {
		*targets = append(*targets, target)
	}
}

func (in *inspection) recipient(text string, role argument.Role, dirs []string) {
	in.unexplained = true
	switch own := (part{risk: in.tool.own}); {
	case files.LooksLikePath(text):
		in.path(text, role, dirs, true)
	case own.outbound() || own.class == "" || own.level == annotations.Critical:
		for _, recipient := range address.Recipients(text) {
			in.addTarget(recipient, &in.targets)
		}
	}
}

func (in *inspection) method(text string) {
	switch class := argument.Requests(text); class {
	case "":
		in.notUnderstood("It is not an HTTP method that mcpgate knows.")
	case annotations.ReadOnly:
		in.byMethod = true
		in.addExact(part{risk: classRisk(class, "The HTTP method only reads.")})
	case annotations.Destructive:
		in.unexplained = true
		in.raise(class, "The HTTP method deletes.")
	default:
		in.unexplained, in.sends = true, true
		if in.tool.own.level == annotations.Low {
			in.raise(annotations.WriteExternal, "The HTTP method writes.")
		}
	}
}

// route reads the path of a request to the server's own API.
func (in *inspection) route(text string, role argument.Role, dirs []string) {
	cleaned := strings.ReplaceAll(address.Clean(text), `\`, "/")
	first, _, _ := strings.Cut(cleaned, "/")
	// Joined to a base URL, these would name another host.
	if strings.HasPrefix(cleaned, "//") || strings.ContainsAny(first, ":@.") {
		in.unexplained = true
		in.url(strings.TrimPrefix(cleaned, "@"), role, dirs)
		return
	}
	decoded, err := url.QueryUnescape(cleaned)
	in.routed, in.unexplained = true, in.unexplained || err != nil
	in.alters = cmp.Or(in.alters, argument.Alters(decoded))
	if class := argument.Routes(decoded); class != "" {
		in.unexplained = true
		if class.Level() == annotations.Critical {
			in.raise(class, "The route names such an act.")
		}
	}
}

// action reads an argument that selects what the tool does.
func (in *inspection) action(text string, role argument.Role, depth int) {
	const longest = 64 // more is prose, not a selector
	class := annotations.Class("")
	if len(text) <= longest && (!in.tool.traits.Filters || role.Configured) {
		class = argument.Selects(text)
		in.rewrites = in.rewrites || argument.Rewrites(text)
	}
	// A read stands for the whole call only among choices that do something else.
	selects := role.Configured || depth == 0 && slices.Contains(role.Choices, text)
	switch {
	case depth == 0 && in.tool.traits.LeavesToSQL(text, role):
		return
	case selects && in.tool.traits.KeepsFiles(text, role):
		in.addExact(part{risk: classRisk(annotations.WriteLocal, "It selects "+quote(text)+", which can move the branch but keeps the files."), forced: true})
		return
	case class == annotations.ReadOnly && selects && in.tool.traits.OnlyLooks(text, role, in.tool.own.class):
		in.chosen = in.chosen || !role.Configured
		in.addExact(part{risk: classRisk(class, "The chosen action only reads.")})
		return
	case class.Level() == annotations.Critical && class != "", class != "" && class.Level() > in.tool.own.level:
		in.raise(class, "It selects "+quote(text)+".")
	}
	in.unexplained = true
}
