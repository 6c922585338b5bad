package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// addJSONFlag gives a command the --json flag that its printer follows.
func addJSONFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("json", false, "print one JSON object a line")
}

// printer writes a command's data to stdout: a table that fits the terminal, or with --json
// one object a line. Whatever text it is given is safe on a terminal.
type printer struct {
	// json is whether --json was given.
	json bool

	cmd   *cobra.Command
	out   *bufio.Writer
	table table
	err   error
}

// newPrinter starts a table. The header is printed with the first row.
func newPrinter(cmd *cobra.Command, header ...string) *printer {
	asJSON, _ := cmd.Flags().GetBool("json") // a command without the flag prints tables
	out := bufio.NewWriter(cmd.OutOrStdout())
	return &printer{json: asJSON, cmd: cmd, out: out, table: table{header: header, width: outputWidth(cmd.OutOrStdout())}}
}

// row prints the cells, or with --json the object. Errors wait for flush.
func (p *printer) row(object any, cells ...string) {
	switch {
	case p.err != nil:
	case p.json:
		p.err = p.writeObject(object)
	case p.table.header != nil:
		p.table.add(cellsOf(cells...))
	case len(cells) > 0:
		p.linef("%s", strings.Join(cells, "  "))
	}
}

func cellsOf(texts ...string) []cell {
	cells := make([]cell, len(texts))
	for i, text := range texts {
		cells[i].text = wire.Visible(text)
	}
	return cells
}

// block prints text of any number of lines after a label, and wraps them to the terminal.
func (p *printer) block(label, text string) {
	for line := range strings.Lines(text) {
		line = visibleWithTabs(strings.TrimSuffix(line, "\n"))
		if p.table.width > 0 {
			line = strings.ReplaceAll(line, "\t", "    ")
		}
		p.writeLines(hanging(label, line, p.table.width))
	}
}

func (p *printer) writeLines(lines []string) {
	for _, line := range lines {
		_, _ = fmt.Fprintln(p.out, line) // flush reports it
	}
}

// linef prints a line that is no part of a table, unless the output is JSON.
func (p *printer) linef(format string, args ...any) {
	if !p.json {
		_, _ = fmt.Fprintln(p.out, wire.Visible(fmt.Sprintf(format, args...))) // flush reports it
	}
}

// verdict flushes the report of a check, and fails the command unless it passed.
func (p *printer) verdict(passed bool) error {
	if err := p.flush(); err != nil || passed {
		return err
	}
	return errReported
}

// flushOr is flush that says on stderr if the table has no rows.
func (p *printer) flushOr(empty string) error {
	if !p.json && p.table.header != nil && p.table.natural == nil {
		p.cmd.PrintErrln(empty)
	}
	return p.flush()
}

// flush ends the table and returns the first error.
func (p *printer) flush() error {
	p.writeLines(p.table.take())
	return cmp.Or(p.err, p.out.Flush())
}

func (p *printer) writeObject(object any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(object); err != nil {
		return err
	}
	_, err := p.out.Write(escapeInvisible(encoded.String()))
	return err
}

// escapeInvisible writes as \uXXXX the control and direction characters that
// JSON allows raw, which leaves the value the same.
func escapeInvisible(encoded string) []byte {
	out := make([]byte, 0, len(encoded))
	for _, r := range encoded {
		if r < unicode.MaxASCII || !unicode.In(r, unicode.Cc, unicode.Cf) {
			out = append(out, string(r)...)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}

// visibleWithTabs is [wire.Visible] for a line that keeps its tabs.
func visibleWithTabs(line string) string {
	cells := strings.Split(line, "\t")
	for i, cell := range cells {
		cells[i] = wire.Visible(cell)
	}
	return strings.Join(cells, "\t")
}
