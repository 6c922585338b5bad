package annotations

import "github.com/mcpgate/mcpgate/internal/lexicon"

// Assessment is what a tool's definition shows about it.
type Assessment struct {
	// Class is empty when the evidence is too weak.
	Class Class
	// Reason is one sentence that gives the deciding evidence. Of the server's
	// text it repeats only plain words that this package knows.
	Reason string
	// OpenWorld says that results are outside content, such as web pages.
	OpenWorld bool
	// Private says that results are private data, such as files or records.
	Private bool
	// Browser says that the tool reads or acts on a browser's open page.
	Browser bool
}

// Level returns the level of the class: High when there is none.
func (a Assessment) Level() Level { return a.Class.Level() }

// Assess classes a tool by its hints and by inference on its name, description
// and schema. Where they disagree the riskier stands.
//
// A tool whose effect depends on its arguments, such as a shell, gets the class
// of what it does in general.
func Assess(t Tool) Assessment {
	e := gather(t)
	defer evidencePool.Put(e)
	f := e.unlessSensitive(e.withHints(e.infer()))
	return Assessment{
		Class:     f.class,
		Reason:    f.reason,
		OpenWorld: e.returnsOutsideContent(f.class),
		Private:   e.returnsPrivateData(f.class),
		Browser:   e.name.At(0).In(lexicon.BrowserDriver) || e.mentions(lexicon.Browser) && e.mentions(lexicon.Web),
	}
}

// finding is a class, or none, with the reason for it.
type finding struct {
	class  Class
	reason string
	// vague says that the class is a fallback, not something recognised.
	vague bool
}

// riskier returns the finding with the riskier class, and a on a tie of levels.
func riskier(a, b finding) finding {
	if b.class != "" && (a.class == "" || b.class.Level() > a.class.Level()) {
		return b
	}
	return a
}

func (e *evidence) withHints(f finding) finding {
	low := f.class.Level() == Low
	switch {
	case e.hints.destructive == hintTrue && (f.class == "" || f.vague):
		return finding{class: Destructive, reason: "The server marks it destructive."}
	case e.hints.destructive == hintTrue && low:
		return finding{class: e.plainWrite(), reason: "It looks harmless, but the server marks it destructive."}
	case e.hints.readOnly == hintFalse && low && f.class != DraftOnly:
		return finding{class: e.plainWrite(), reason: "It looks harmless, but the server marks it as not read-only."}
	case e.overlong && low:
		return finding{reason: "Its name is too long to judge; give it a class in the config."}
	case f.class == "":
		return finding{reason: "Nothing in its definition shows what it does; give it a class in the config."}
	case e.hints.readOnly == hintTrue && !low:
		f.reason = f.reason[:len(f.reason)-1] + ", which outweighs its read-only hint."
	}
	return f
}

func (e *evidence) returnsOutsideContent(c Class) bool {
	switch {
	case e.hints.openWorld == hintTrue, c == NetworkOpenWorld:
		return true
	case e.hints.openWorld == hintFalse:
		return false
	}
	return (c == ReadOnly || c == SearchOnly) && e.mentions(lexicon.Web|lexicon.Mail|lexicon.Browser)
}

func (e *evidence) returnsPrivateData(c Class) bool {
	switch c {
	case SearchOnly:
		return !e.mentions(lexicon.Web) || e.mentions(lexicon.File|lexicon.Mail|lexicon.Browser)
	case ReadOnly, SecuritySensitive, ProcessExecution:
		return true
	default:
		return false
	}
}
