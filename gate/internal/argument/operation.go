package argument

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// operationTraits is what a definition shows of a tool that stands for all the operations of an API.
type operationTraits struct {
	// OperationKey is the argument that names the operation, and ServiceKey, if any, the one that says on what.
	OperationKey, ServiceKey string
	// explains says that it only describes the operation, and namedAPI that its name is of an API or a request.
	explains, namedAPI bool
}

func (t *Traits) describeOperation(name []string, properties wire.JSON) {
	var id, action, service string
	routed, fetches := false, false
	for key, schema := range properties.Members() {
		normal := lexicon.Normalize(key)
		fetches = fetches || lexicon.ParamOf(key)&lexicon.ParamURL != 0
		switch {
		case operationIDs.Match(normal, strings.HasSuffix):
			id = key
		case serviceNames.Has(normal) && (!t.HTTP || !lexicon.RouteNames.Has(normal)):
			service = key
		case lexicon.RouteNames.Has(normal), lexicon.URLArgument.Has(normal):
			routed = true
		case lexicon.ActionArgument.Has(normal) && (len(choices(schema)) == 0 || !isMethod(normal, schema, nil)):
			action = key
		}
	}
	t.namedAPI = requestWords.HasAny(name)
	switch {
	case t.low:
		t.explains = !fetches && (manualWords.HasAny(name) || detailNouns.HasAny(name) && apiNouns.HasAny(name))
	case id != "":
		t.OperationKey = id
	case action != "" && service != "" && !routed && !fetches:
		t.OperationKey, t.ServiceKey = action, service
	}
}

// ClassOfOperation classes the operation that a call names as a tool of that name would be. It returns
// a critical class, ReadOnly for a plain read of one of an API's services, or "".
func (t *Traits) ClassOfOperation(arguments wire.JSON) annotations.Class {
	const longest = 128
	operation, service := arguments.Get(t.OperationKey).Text(), ""
	if t.ServiceKey != "" {
		service = arguments.Get(t.ServiceKey).Text()
	}
	if operation == "" || len(operation)+len(service) > longest {
		return ""
	}
	// A method such as "payment" of "refunds" has no verb, and may do anything to them.
	name := operation + "_" + service
	class := annotations.Assess(annotations.Tool{Name: name}).Class
	if class == "" {
		class = annotations.Assess(annotations.Tool{Name: anyWrite + name}).Class
	}
	words := lexicon.Split(name)
	switch {
	case class != "" && class.Level() == annotations.Critical:
		return class
	case class.Level() == annotations.Low && service != "" && t.namedAPI && ClassOfAction(operation) == annotations.ReadOnly &&
		!slices.ContainsFunc(words, func(w string) bool { return lexicon.MaybeSecretSubjects.Has(w) || settingWords.Has(w) }):
		return annotations.ReadOnly
	}
	return ""
}
