package pages

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/account"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// maxShort is the longest value that is shown beside its name.
	maxShort = 200
	// maxIndented is the longest JSON to indent, which can square the size of a deep value.
	maxIndented = 4 << 10
)

// card is a question, draft or change as a page shows it. Its text is raw: the page makes unseen characters visible.
type card struct {
	ID     string        `json:"id"`
	Kind   approval.Kind `json:"kind"`
	Title  string        `json:"title"`
	Gist   string        `json:"gist"`
	Server string        `json:"server"`
	Tool   string        `json:"tool"`
	Folder string        `json:"folder"`
	// Page is the one that a browser's action would act on.
	Page   string `json:"page"`
	Client string `json:"client"`
	// Caller is empty for the viewer's own call.
	Caller    string            `json:"caller"`
	Class     annotations.Class `json:"class"`
	Level     annotations.Level `json:"level,omitzero"`
	Reason    string            `json:"reason"`
	Arguments []argument        `json:"arguments,omitempty"`
	Diff      string            `json:"diff"`
	Notes     []string          `json:"notes,omitempty"`
	Undo      string            `json:"undo"`
	Undoable  bool              `json:"undoable"`

	Offers       []offer  `json:"offers,omitempty"`
	Typed        bool     `json:"typed"`
	StrongerAuth bool     `json:"strongerAuth"`
	Approvers    []string `json:"approvers,omitempty"`
	ToConfirm    string   `json:"toConfirm"`
	Revision     int      `json:"revision"`
	// Barred says why the viewer can only refuse.
	Barred string `json:"barred"`

	// Held means that a call waits for the answer. The question does not expire meanwhile.
	Held bool `json:"held"`
	// SessionEnded means that a grant for the session was on offer, and is no longer.
	SessionEnded bool `json:"sessionEnded"`

	Created time.Time `json:"created,omitzero"`
	Expires time.Time `json:"expires,omitzero"`
}

type offer struct {
	Choice  approval.Choice `json:"choice"`
	Meaning string          `json:"meaning"`
}

// argument carries its value as text, since a browser would round a long number.
type argument struct {
	account.Field
	Risky bool `json:"risky"`
	Long  bool `json:"long"`
}

func cardOf(q approval.Question, viewer approval.Person) card {
	c := card{
		ID: q.ID, Kind: q.Kind, Title: q.Title(), Gist: q.Headline(gistWidth), Server: q.Server, Tool: q.Tool, Class: q.Class, Level: q.Level, Reason: q.Reason,
		Arguments: argumentsOf(wire.JSON(q.Arguments), q.Argument), Diff: q.Preview.Diff, Notes: q.Preview.Notes,
		Typed: q.Typed, StrongerAuth: q.StrongerAuth, Approvers: q.Approvers, Created: q.Created, Expires: q.Expires,
		Folder: q.Place.Folder, Page: q.Page, Client: q.ClientLabel(), ToConfirm: q.ToConfirm(), Revision: q.Revision, Undo: q.Undo, Undoable: q.Undoable,
	}
	if c.Held, c.SessionEnded = q.Waiting, q.SessionEnded && len(q.Offer) > 0; c.Held {
		c.Expires = time.Time{}
	}
	if q.Principal != viewer.Name {
		c.Caller = q.Principal
	}
	if q.Change != nil {
		c.Diff = q.Change.Diff()
	}
	if err := viewer.MayApprove(q); err != nil {
		c.Barred = err.Error()
		return c
	}
	for _, choice := range q.Choices {
		c.Offers = append(c.Offers, offer{choice, q.Meaning(choice)})
	}
	return c
}

func argumentsOf(object wire.JSON, risky string) []argument {
	if len(object) > 0 && object.Kind() != '{' {
		return []argument{argumentOf(account.Field{Name: "arguments", Value: string(object), JSON: true}, false)}
	}
	var arguments []argument
	for _, member := range approval.InReadingOrder(object, risky) {
		for _, field := range account.FieldsOf(member.Name, member.Value) {
			arguments = append(arguments, argumentOf(field, member.Name == risky && risky != ""))
		}
	}
	return arguments
}

func argumentOf(field account.Field, risky bool) argument {
	a := argument{Field: field, Risky: risky, Long: len(field.Value) > maxShort || !field.JSON && strings.Contains(field.Value, "\n")}
	var indented bytes.Buffer
	if a.JSON && a.Long && len(a.Value) <= maxIndented && json.Indent(&indented, []byte(a.Value), "", "  ") == nil {
		a.Value = indented.String()
	}
	return a
}
