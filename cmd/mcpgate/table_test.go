package main

import (
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/account"
)

func tableAt(width int, header []string, rows ...[]string) []string {
	t := table{header: header, width: width}
	for _, row := range rows {
		t.add(cellsOf(row...))
	}
	return t.take()
}

func TestATableFitsAnyWidthAndCutsOnlyPaths(t *testing.T) {
	header := []string{"ID", "FOLDER", "TOOL", "STATE", "WHY"}
	row := []string{"ABCDEFGHIJKLMNOPQRSTUVWXYZ", "/home/someone/プロジェクト/a/long/way/down/店", "mail__send", "waiting", strings.Repeat("長い理由 😀 and why ", 9) + "last"}
	for width := 36; width < 300; width++ {
		lines := tableAt(width, header, row, []string{"B", "", "x", "", ""})
		for _, line := range lines {
			if account.Width(line) > width {
				t.Fatalf("at %d: %q", width, line)
			}
		}
		all := strings.Join(lines, "\n")
		for part, want := range map[string]int{row[0]: 1, "/店": 1, "mail__send": 1, "理": 9, "😀": 9, "last": 1} {
			if got := strings.Count(all, part); got != want {
				t.Fatalf("at %d, %q is there %d times:\n%s", width, part, got, all)
			}
		}
	}
	if all := tableAt(0, header, row); len(all) != 2 || !strings.HasSuffix(all[1], strings.Join(row[1:], "  ")) {
		t.Errorf("without a width: %q", all)
	}
}

func TestColumnsLineUpPastWideCharacters(t *testing.T) {
	got := tableAt(24, []string{"NAME", "WHY"}, []string{"価格表", "one two three"}, []string{"b", ""})
	if want := "NAME    WHY\n価格表  one two three\nb       -"; strings.Join(got, "\n") != want {
		t.Errorf("got %q", got)
	}
}

func TestOnlyANarrowTableLeavesColumnsOut(t *testing.T) {
	for width, want := range map[int]string{80: "A  C\n1  3", roomy: "A  B  C  D\n1  2  3  4", 0: "A  B  C  D\n1  2  3  4"} {
		list := table{header: []string{"A", "B", "C", "D"}, width: width}
		list.leaveOutIfNarrow("B", "D")
		list.add(cellsOf("1", "2", "3", "4"))
		if got := strings.Join(list.take(), "\n"); got != want {
			t.Errorf("at %d: got %q", width, got)
		}
	}
}
