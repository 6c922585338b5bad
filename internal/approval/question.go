package approval

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval/place"
	"github.com/mcpgate/mcpgate/internal/approval/preview"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Kind says what a question is about.
type Kind string

// The kinds of question.
const (
	KindCall         Kind = "call"
	KindChangedTools Kind = "changed_tools"
	KindSampling     Kind = "sampling"
	KindConnection   Kind = "connection"
)

// Choice is a person's answer.
type Choice string

// A question offers some of the first four. No is always possible.
const (
	Once    Choice = "once"
	Session Choice = "session"
	Always  Choice = "always"
	Trust   Choice = "trust"
	No      Choice = "no"
)

// Subject is who uses which tool, and where: what answers and grants are bound to.
type Subject struct {
	Principal string `json:"principal"`
	// Session bounds a "session" grant, and must be unique across processes. An approval itself is not bound to it.
	Session      string `json:"session,omitempty"`
	Server       string `json:"server"`
	ServerDigest string `json:"server_digest"`
	// Place is zero for what is about the server's program: trust, and changed tools.
	Place place.Place `json:"place,omitzero"`
	// Tool is the listed name, and Definition the [wire.Digest] of its definition.
	Tool       string `json:"tool,omitempty"`
	Definition string `json:"definition,omitempty"`
}

// Question is what a person is asked. Make one with [NewQuestion] or [Change.Question].
type Question struct {
	// ID, Created and Expires are set by the Service.
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	Subject
	// Groups are the principal's, kept for the release of a draft.
	Groups []string `json:"groups,omitempty"`
	// Client is the name that the client gives itself, and ClientFolder where it started mcpgate, if it did.
	Client       string `json:"client,omitempty"`
	ClientFolder string `json:"client_folder,omitempty"`
	// Config is the file of the config that asked, if it has one.
	Config string `json:"config,omitempty"`
	// Roots are the folders that the client has given to the server.
	Roots []string `json:"roots,omitempty"`

	// ArgumentsDigest is the [wire.Digest] of the exact arguments; Arguments are those shown, with secrets masked.
	ArgumentsDigest string          `json:"arguments_digest"`
	Arguments       json.RawMessage `json:"arguments,omitempty"`

	Decision gate.Decision     `json:"decision,omitempty"`
	Class    annotations.Class `json:"class,omitempty"`
	Level    annotations.Level `json:"level,omitzero"`
	Reason   string            `json:"reason,omitempty"`
	Rule     string            `json:"rule,omitempty"`
	// Basis says why the tool has its class, which is true of all its calls. Reason may start with it.
	Basis string `json:"basis,omitempty"`
	// Page is the one that the call's browser last reported.
	Page string `json:"page,omitempty"`
	// Paths is a digest of where the call's paths lead.
	Paths string `json:"paths,omitempty"`
	// Argument is the top-level argument that raised the risk.
	Argument string          `json:"argument,omitempty"`
	Preview  preview.Preview `json:"preview,omitzero"`
	// Undo says in a sentence whether the call can be undone, and Undoable that its changes to files can.
	Undo     string `json:"undo,omitempty"`
	Undoable bool   `json:"undoable,omitempty"`
	// Change is set for KindChangedTools, and Hosts, each with its port, for KindConnection.
	Change *Change  `json:"change,omitempty"`
	Hosts  []string `json:"hosts,omitempty"`

	// Choices are the ways to approve. Offer is what Session and Always would grant, and TrustTools how many tools
	// Trust would let run unasked.
	Choices    []Choice     `json:"choices"`
	Offer      []gate.Grant `json:"offer,omitempty"`
	TrustTools int          `json:"trust_tools,omitempty"`
	// Unconfirmed means that the place is not certain: the question is a draft, or offers grants, that were stored
	// without one. An approval confirms it.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// Revision counts the times that a draft has been brought up to date.
	Revision int `json:"revision,omitempty"`

	// Typed asks for the tool's listed name, and StrongerAuth for a second factor.
	Typed        bool `json:"typed,omitempty"`
	StrongerAuth bool `json:"stronger_auth,omitempty"`
	// Approvers holds the groups that may approve. If it is empty, the principal may.
	Approvers      []string `json:"approvers,omitempty"`
	NoSelfApproval bool     `json:"no_self_approval,omitempty"`

	// SessionOutlives means that the session may go on when the process that asked has ended.
	SessionOutlives bool `json:"session_outlives,omitempty"`
	// Waiting means that a call waits for the answer, and SessionEnded that "session" is no longer a choice.
	// Both are as of when the question was read.
	Waiting      bool `json:"waiting,omitempty"`
	SessionEnded bool `json:"session_ended,omitempty"`

	Created time.Time `json:"created"`
	Expires time.Time `json:"expires,omitzero"`

	// unasked means that the call would run without a person.
	unasked bool
}

// NewQuestion asks about a call on the terms of its verdict. exact holds the arguments as the server would get them,
// and shown the same with secrets masked. The caller adds Preview and TrustTools, and sets Kind for sampling.
func NewQuestion(s Subject, v gate.Verdict, exact, shown []byte) Question {
	q := Question{
		Kind: KindCall, Subject: s, ArgumentsDigest: wire.Digest(exact), Arguments: shown,
		Decision: v.Decision, Class: v.Class, Level: v.Level, Reason: v.Reason, Argument: v.Argument,
		Choices: []Choice{Once}, Typed: v.Typed, StrongerAuth: v.Decision == gate.RequireStrongerAuth,
		Approvers: v.Approvers, NoSelfApproval: v.NoSelfApproval, Rule: v.Rule, unasked: v.Runs(),
	}
	if len(v.Paths) > 0 {
		q.Paths = digestOf(v.Paths...)
	}
	if len(v.Offer) > 0 && v.Keep >= gate.KeepSession {
		q.Offer = v.Offer
		q.Choices = append(q.Choices, Session)
		if v.Keep >= gate.KeepAlways {
			q.Choices = append(q.Choices, Always)
		}
	}
	if v.OffersTrust {
		q.Choices = append(q.Choices, Trust)
	}
	return q
}

// identity is equal for identical calls. A server's changed tools have one identity, whatever the change.
func (q Question) identity() string {
	arguments := q.ArgumentsDigest
	if q.Kind == KindChangedTools {
		arguments = ""
	}
	return digestOf(string(q.Kind), q.Principal, q.Server, q.ServerDigest, q.Place.Digest, q.Tool, q.Definition, arguments)
}

func (s *Service) questionFrom(row store.Question) (Question, error) {
	var q Question
	err := json.Unmarshal(row.Body, &q)
	attended := s.now().Before(row.Attended)
	q.Session, q.Expires = row.Session, row.Expires // the session is that of the latest call to ask
	q.Waiting = attended && row.Waiters > 0
	if q.Session == "" || !attended && !q.SessionOutlives {
		q.SessionEnded = slices.Contains(q.Choices, Session)
		q.Choices = slices.DeleteFunc(q.Choices, func(c Choice) bool { return c == Session })
	}
	return q, err
}
