package argument

import (
	"testing"

	"github.com/mcpgate/mcpgate/annotations"
)

func TestClassOfRoute(t *testing.T) {
	for route, want := range map[string]annotations.Class{
		"/repos/4/merge_requests":        "",
		"/find?q=remove the banner":      "",
		"/cards?start=20&page_token=x":   "",
		"/repos/4/merge":                 annotations.WriteInternal,
		"/builds/9/rerun":                annotations.ProcessExecution,
		"/cards/1?do=close":              annotations.WriteInternal,
		"/cards/1?q=x&_method=DELETE":    annotations.Destructive,
		"/cards?q=/../purge":             annotations.Destructive,
		"/cards/delete_requests":         annotations.Destructive,
		"/cards/update/1/remove":         annotations.Destructive,
		"/account/recovery-codes":        annotations.SecuritySensitive,
		"/repos/facebook/react/3add4f":   "",
		"/account/api-keys":              annotations.SecuritySensitive,
		"/repos/4/variables?sort=update": annotations.SecuritySensitive,
	} {
		if got := ClassOfRoute(route); got != want {
			t.Errorf("%s: got %q, want %q", route, got, want)
		}
	}
}

func TestWindowsShellsAreNotRead(t *testing.T) {
	for _, c := range []struct {
		definition, system string
		want               bool
	}{
		{"Run a command.", "linux", false},
		{"Run a command.", "windows", true},
		{"Run a command in Bash.", "windows", false},
		{"Run a command with cmd.exe.", "linux", true},
		{"Run a command in Bash or PowerShell.", "darwin", true},
	} {
		if got := mayUseWindowsShell(c.definition, c.system); got != c.want {
			t.Errorf("%q on %s: got %v", c.definition, c.system, got)
		}
	}
	schema := `{"properties":{"command":{"description":"A PowerShell line."}}}`
	if Describe(annotations.Tool{Name: "run_command", InputSchema: []byte(schema)}, annotations.ProcessExecution).Runs {
		t.Error("a tool whose argument is PowerShell could be lowered")
	}
}

func TestFlagsTurnAReadIntoAChange(t *testing.T) {
	tool := Describe(annotations.Tool{Name: "find_duplicates"}, annotations.SearchOnly)
	for flag, want := range map[string]annotations.Class{
		"markAsRead": annotations.WriteInternal,
		"fix":        annotations.WriteInternal,
		"delete":     annotations.Destructive,
		"recursive":  "",
	} {
		if got := tool.ClassOfFlag(flag); got != want {
			t.Errorf("%s: got %q, want %q", flag, got, want)
		}
	}
}
