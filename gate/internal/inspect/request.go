package inspect

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/address"
	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/gate/internal/query"
	"github.com/mcpgate/mcpgate/internal/files"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

func (in *inspection) url(text string, role argument.Role, dirs []string) {
	cleaned := address.Clean(text)
	scheme := address.Scheme(cleaned)
	switch {
	case scheme == "javascript":
		in.raise(annotations.ProcessExecution, "The URL is a script.")
		if in.tool.Guard.mentionsConsole(text) {
			in.forbid(reachesConsole)
		}
	case scheme == "" && in.tool.Traits.HTTP && strings.HasPrefix(cleaned, "/") && !strings.HasPrefix(cleaned, "//"):
		in.route(cleaned, role, dirs)
	case files.IsURL(cleaned) || files.LooksLikePath(cleaned) && !strings.HasPrefix(cleaned, "//"):
		role.Source = role.Source || in.tool.Own.Class == annotations.NetworkOpenWorld
		in.path(cleaned, role, dirs, false)
	default:
		in.unexplained = true
		hosts := address.Parse(cleaned)
		web := scheme == "http" || scheme == "https" || role.Configured
		if in.contact(hosts, &in.targets); web && len(hosts) > 0 && text != role.Default {
			in.raiseFetch(hosts)
		}
		// A tool that takes a file or a URL opens what is no URL.
		if !web && (scheme == "" || strings.Contains(cleaned, "/../")) && in.mayNameFile(cleaned, role, dirs, true) {
			role.Source = role.Source || in.tool.Own.Class == annotations.NetworkOpenWorld
			in.path(cleaned, role, dirs, true)
		}
	}
}

// raiseFetch keeps a tool that follows a URL from passing as a plain read. One
// that only stores or parses the URL contacts nothing.
func (in *inspection) raiseFetch(hosts []address.Address) {
	own := in.tool.Own
	switch {
	case own.Class == annotations.ComputeOnly || own.Class == annotations.DraftOnly:
	case slices.ContainsFunc(hosts, address.Address.Private):
		in.raise(annotations.NetworkOpenWorld, "It reaches a private address, on this machine or its network.")
	case in.tool.Overridden:
	case own.Level == annotations.Low, own.Class == "", own.Class == annotations.WriteLocal:
		in.raise(annotations.NetworkOpenWorld, "It names an address to contact.")
	}
}

// contact guards hosts, and adds them to targets.
func (in *inspection) contact(hosts []address.Address, targets *[]string) {
	for _, host := range hosts {
		if in.tool.Guard.isConsole(host) {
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
	} else if in.places <= maxPlaces && !slices.Contains(*targets, target) && in.countPlace() {
		*targets = append(*targets, target)
	}
}

func (in *inspection) recipient(text string, role argument.Role, dirs []string) {
	in.unexplained = true
	switch own := in.tool.Own; {
	case files.LooksLikePath(text):
		in.path(text, role, dirs, true)
	case own.Outbound() || own.Class == "" || own.Level == annotations.Critical:
		for _, recipient := range address.Recipients(text) {
			in.addTarget(recipient, &in.targets)
		}
	}
}

func (in *inspection) method(text string) {
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "post" && in.post.explained {
		in.byMethod = true
		in.addExact(Part{Risk: ClassRisk(annotations.ReadOnly, "The request only searches.")})
		return
	}
	switch class := argument.Methods.Find(text); class {
	case "":
		in.notUnderstood("It is not an HTTP method that mcpgate knows.")
	case annotations.ReadOnly:
		in.byMethod = true
		in.addExact(Part{Risk: ClassRisk(class, "The HTTP method only reads.")})
	case annotations.Destructive:
		in.unexplained = true
		in.raise(class, "The HTTP method deletes.")
	default:
		in.unexplained, in.sends, in.rewrites = true, true, in.rewrites || text != "post"
		if in.tool.Own.Level == annotations.Low {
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
	var shown query.Report
	_, parameters, _ := strings.Cut(cleaned, "?")
	for pair := range strings.SplitSeq(parameters, "&") {
		if decoded, err := url.QueryUnescape(pair); err == nil {
			if key, fields, _ := strings.Cut(decoded, "="); argument.SelectsFields(key) {
				shown.Show(fields)
			}
		}
	}
	in.raiseByQuery(shown)
	if in.tool.Own.Level == annotations.Low && in.tool.Traits.Method != "" {
		cleaned = argument.WithoutValues(cleaned) // the tool is for reads, so they are filters
	}
	decoded, err := url.QueryUnescape(cleaned)
	in.routed, in.unexplained = true, in.unexplained || err != nil
	in.alters = cmp.Or(in.alters, argument.ClassOfWriteTo(decoded))
	if class := argument.ClassOfRoute(decoded); class != "" {
		in.unexplained = true
		if class.Level() == annotations.Critical || in.tool.Own.Level == annotations.Low {
			in.raise(class, "The route names such an act.")
		}
	}
}

// action reads an argument that selects what the tool does.
func (in *inspection) action(text string, role argument.Role, depth int) {
	const longest = 64 // more is prose, not a selector
	class := annotations.Class("")
	if len(text) <= longest && (!in.tool.Traits.Filters || role.Configured) {
		class = argument.ClassOfAction(text)
		in.rewrites = in.rewrites || lexicon.RewriteVerbs.HasAny(lexicon.Split(text))
		in.rewritesMany = in.rewritesMany || argument.SelectsMany(text)
	}
	// A read stands for the whole call only among choices that do something else.
	selects := role.Configured || depth == 0 && slices.Contains(role.Choices, text)
	switch {
	case depth == 0 && in.tool.Traits.LeavesToSQL(text, role):
		return
	case selects && in.tool.Traits.FindsDocuments(text):
		in.addExact(Part{Risk: ClassRisk(annotations.ReadOnly, "The chosen action only reads.")})
		return
	case selects && in.tool.Traits.KeepsFiles(text, role):
		in.addExact(Part{Risk: ClassRisk(annotations.WriteLocal, "It selects "+Quote(text)+", which can move the branch but keeps the files."), Forced: true, Effect: in.gitEffect(annotations.WriteLocal)})
		return
	case class == annotations.ReadOnly && selects && in.tool.Traits.OnlyReads(text, role, in.tool.Own.Class):
		in.byAction = in.byAction || !role.Configured
		in.addExact(Part{Risk: ClassRisk(class, "The chosen action only reads.")})
		return
	case class.Level() == annotations.Critical && class != "", class != "" && class.Level() > in.tool.Own.Level:
		in.raise(class, "It selects "+Quote(text)+".")
	}
	in.unexplained = true
}
