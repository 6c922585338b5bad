package main

import (
	"encoding/csv"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/account"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// jsonTime is the layout of a time in UTC, of one width so that it sorts as text.
const jsonTime = "2006-01-02T15:04:05.000000Z"

const (
	whatWidth = 200
	// widthForWhy is the width from which the table also says why a call was stopped.
	widthForWhy = 200
)

// auditRecord is a record as --json prints it.
type auditRecord struct {
	ID        int64   `json:"id"`
	Time      string  `json:"time"`
	Principal string  `json:"principal"`
	Session   string  `json:"session"`
	Server    string  `json:"server"`
	Tool      string  `json:"tool"`
	Class     string  `json:"class"`
	Level     string  `json:"level"`
	Decision  string  `json:"decision"`
	Rule      string  `json:"rule"`
	Reason    string  `json:"reason"`
	Approver  string  `json:"approver"`
	Outcome   string  `json:"outcome"`
	Millis    float64 `json:"duration_ms"`
	// Arguments are as they were sent, or a string if they were cut or are not JSON.
	Arguments json.RawMessage `json:"arguments"`
	CutFrom   int64           `json:"arguments_cut_from,omitempty"`
	// What says the call in words, in at most whatWidth columns.
	What     string         `json:"what"`
	Handling store.Handling `json:"handling"`
	Error    string         `json:"error"`
	Client   string         `json:"client"`
	Folder   string         `json:"folder"`
}

var auditColumns = []string{
	"id", "time", "principal", "session", "server", "tool", "class", "level", "decision",
	"rule", "reason", "approver", "outcome", "duration_ms", "arguments", "arguments_cut_from",
	"what", "handling", "error", "client", "folder",
}

// auditPrinter adds CSV to the table and JSON of a printer.
type auditPrinter struct {
	*printer
	csv     *csv.Writer
	printed int
}

func newAuditPrinter(cmd *cobra.Command) *auditPrinter {
	p := &auditPrinter{printer: newPrinter(cmd, "ID", "TIME", "FOLDER", "WHAT", "OUTCOME", "TOOL", "LEVEL", "WHY")}
	if t := &p.table; t.narrow() {
		t.header = t.header[:5]
	} else if t.width > 0 && t.width < widthForWhy {
		t.header = t.header[:7]
	}
	if asCSV, _ := cmd.Flags().GetBool("csv"); asCSV {
		p.csv = csv.NewWriter(p.out)
		p.err = p.csv.Write(auditColumns)
	}
	return p
}

func (p *auditPrinter) exports() bool { return p.json || p.csv != nil }

func (p *auditPrinter) print(e store.Entry) error {
	p.printed++
	switch {
	case p.csv != nil:
		return p.csv.Write(auditCSVRow(e))
	case p.json:
		p.row(newAuditRecord(e))
	default:
		p.table.add(p.cells(e))
		// A table is held in memory until it is flushed.
		if p.printed%store.MaxPage == 0 {
			return p.flush()
		}
	}
	return p.err
}

func (p *auditPrinter) cells(e store.Entry) []cell {
	why, what := e.Reason, account.Of(e)
	if e.Handling == store.Allowed || e.Handling == "" {
		why = ""
	}
	outcome := outcomeCell(e)
	if p.table.narrow() { // what was done needs the room more than where it was answered
		outcome, _, _ = strings.Cut(outcome, " in the ")
		outcome = strings.Replace(outcome, "by "+store.ByEarlierNo, "again", 1)
	}
	folder := e.From.Folder[strings.LastIndexAny(e.From.Folder, `/\`)+1:]
	cells := cellsOf(strconv.FormatInt(e.ID, 10), p.table.time(e.Time), folder, "", outcome, e.Tool, e.Level, why)
	cells[3] = cell{what.String(), what.Fit}
	return cells[:len(p.table.header)]
}

func outcomeCell(e store.Entry) string {
	answer := account.Answer(e, approval.LocalPrincipal)
	if who, ok := strings.CutPrefix(answer, "refused "); ok || e.Approver == store.ByEarlierNo {
		return e.Outcome + " " + who
	}
	return joinKnown(e.Outcome, answer)
}

// joinKnown lists those of the texts that are not empty.
func joinKnown(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), ", ")
}

func (p *auditPrinter) flush() error {
	if p.csv != nil {
		p.csv.Flush()
	}
	return p.printer.flush()
}

func newAuditRecord(e store.Entry) auditRecord {
	r := auditRecord{
		ID: e.ID, Time: e.Time.UTC().Format(jsonTime), Principal: e.Principal, Session: e.Session,
		Server: e.Server, Tool: e.Tool, Class: e.Class, Level: e.Level, Decision: e.Decision, Rule: e.Rule, Reason: e.Reason,
		Approver: e.Approver, Outcome: e.Outcome, Millis: float64(e.Duration.Microseconds()) / 1000, CutFrom: e.CutFrom,
		What: account.Of(e).Fit(whatWidth), Handling: e.Handling, Error: e.Error, Client: e.From.Client, Folder: e.From.Folder,
	}
	switch {
	case len(e.Arguments) == 0:
	case e.CutFrom == 0 && json.Valid(e.Arguments):
		r.Arguments = e.Arguments
	default:
		r.Arguments = json.RawMessage(wire.Quote(string(e.Arguments)))
	}
	return r
}

func auditCSVRow(e store.Entry) []string {
	r := newAuditRecord(e)
	cells := []string{
		strconv.FormatInt(r.ID, 10), r.Time, r.Principal, r.Session, r.Server, r.Tool, r.Class, r.Level, r.Decision, r.Rule,
		r.Reason, r.Approver, r.Outcome, strconv.FormatFloat(r.Millis, 'f', -1, 64), string(e.Arguments), strconv.FormatInt(r.CutFrom, 10),
		r.What, string(r.Handling), r.Error, r.Client, r.Folder,
	}
	for i, cell := range cells {
		cells[i] = spreadsheetText(cell)
	}
	return cells
}

// spreadsheetText keeps a cell from being run as a formula, or from acting on a terminal.
func spreadsheetText(cell string) string {
	cell = wire.Visible(cell)
	if first, _ := utf8.DecodeRuneInString(strings.TrimSpace(cell)); strings.ContainsRune("=+-@＝＋－＠", first) {
		return "'" + cell
	}
	return cell
}
