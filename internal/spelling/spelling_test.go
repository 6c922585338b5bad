package spelling

import "testing"

func TestHint(t *testing.T) {
	names := []string{"files__read_file", "files__write_file", "db__query"}
	for wrong, want := range map[string]string{
		"files__wirte_file":  `did you mean "files__write_file"?`,
		"file__read_file":    `did you mean "files__read_file"?`,
		"Read_File":          `did you mean "files__read_file"?`,
		"db.query":           `did you mean "db__query"?`,
		"files__delete_file": "no hint",
		"":                   "no hint",
	} {
		if got := Hint(wrong, names, "no hint"); got != want {
			t.Errorf("%q gives %s, want %s", wrong, got, want)
		}
	}
}
