package gate_test

import (
	"testing"

	a "github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

// described returns a tool with one string argument.
func described(name, aboutTool, key, about string) a.Tool {
	property := map[string]any{key: map[string]string{"type": "string", "description": about}}
	return a.Tool{Name: name, Description: aboutTool, InputSchema: object("properties", property)}
}

func withScope() gate.Server {
	s := trusted
	s.Scope = of("/home/u/work")
	return s
}

func TestAnOutputPathIsAWrite(t *testing.T) {
	for _, row := range [][4]string{
		{"get_report", "", "filename", "Save the report to a file instead of returning it."},
		{"get_report", "", "filename", "File name to save the result to."},
		{"get_report", "", "filePath", "The path where the report will be stored."},
		{"get_report", "", "path", "Where the results are written."},
		{"get_report", "", "file", "Name of the exported file."},
		{"get_report", "", "dir", "Directory to download into."},
		{"get_report", "", "local_path", "Local path to download"},
		{"get_report", "", "log", "Optional file to write the log to."},
		{"get_report", "", "jsonFile", "File to dump the JSON in."},
		{"get_report", "", "outputPath", ""},
		{"get_report", "", "json_output_path", ""},
		{"get_report", "", "downloadsDir", ""},
		{"get_report", "", "saveTo", ""},
		{"get_report", "", "outfile", ""},
		{"get_report", "", "output", ""},
		{"get_report", "Get a report.\nArgs:\n  path (str): where to save it\n", "path", ""},
		{"get_report", "Get a report. If path is given, saves it there.", "path", ""},
		{"get_screenshot", "", "path", "Optional file name."},
	} {
		def, key := described(row[0], row[1], row[2], row[3]), row[2]
		asRead := func(p gate.Policy, s gate.Server) *gate.Tool {
			return newGate(t, p).Bind("s__tool", def, s, gate.Override{Class: a.ReadOnly})
		}
		expect(t, row, bind(t, gate.Policy{}, def, trusted).Decide(call(key, "a.txt")), gate.AskUser)
		tool, scoped := asRead(gate.Policy{}, trusted), asRead(gate.Policy{}, withScope())
		expect(t, row, tool.Decide(call()), gate.Allow)
		expect(t, row, tool.Decide(call(key, "a.txt")), gate.AskUser)
		expect(t, row, scoped.Decide(call(key, "a.txt")), gate.Allow)
		expect(t, row, scoped.Decide(call(key, "../a.txt")), gate.AskUser)
		expect(t, row, scoped.Decide(call(key, ".git/hooks/pre-commit")), gate.ApprovalRequired)
		expect(t, row, scoped.Decide(call(key, ".mcp.json")), gate.Deny)
		expect(t, row, asRead(gate.Policy{Mode: gate.Plan}, withScope()).Decide(call(key, "a.txt")), gate.Deny)
	}
}

func TestAnInputPathStaysARead(t *testing.T) {
	for _, row := range [][4]string{
		{"get_report", "", "path", "The file where the report was saved."},
		{"get_report", "", "path", "Path to a saved report."},
		{"get_report", "", "path", "A previously exported file."},
		{"get_report", "", "path", "Path of the heap dump to analyze."},
		{"get_report", "", "path", "Remote path of the file to download."},
		{"get_report", "", "dir", "Folder to search, where reports are stored."},
		{"get_report", "", "template_path", "Template used to write the report."},
		{"get_report", "", "data", "Data to write to the file."},
		{"get_report", "", "kindOf", "File format to export."},
		{"get_report", "", "jsonPath", "JSONPath of the output."},
		{"get_report", "Get the report at path. Use another tool to save it.", "path", ""},
		{"read_screenshot", "", "path", ""},
	} {
		expect(t, row, bind(t, gate.Policy{}, described(row[0], row[1], row[2], row[3]), trusted).Decide(call(row[2], "a.txt")), gate.Allow)
	}
	formatted := bind(t, gate.Policy{}, described("get_pods", "", "output", ""), trusted)
	for _, format := range of("wide", "jsonpath={.items}") {
		expect(t, format, formatted.Decide(call("output", format)), gate.Allow)
	}
}

func TestOutputsOfOtherShapes(t *testing.T) {
	nested := a.Tool{Name: "get_report", InputSchema: []byte(`{"properties":{"output":{},"options":{"anyOf":[{"properties":{
		"file":{"description":"File to save to."}}}]}}}`)}
	tool := bind(t, gate.Policy{}, nested, trusted)
	expect(t, "described", tool.Decide(call("options", map[string]string{"file": "a"})), gate.AskUser)
	expect(t, "inherited", tool.Decide(call("output", map[string]string{"path": "a"})), gate.AskUser)

	browse := gate.Policy{Matrix: map[a.Class]gate.Decision{a.NetworkOpenWorld: gate.Allow}}
	tool = bind(t, browse, described("fetch", fetch.Description, "file", "File to save the page to."), trusted)
	expect(t, "no file", tool.Decide(call()), gate.Allow)
	expect(t, "above low", tool.Decide(call("file", "a")), gate.AskUser)
}
