package need

import (
	"os"
	"testing"
)

// recorder notes how a test would have ended.
type recorder struct {
	testing.TB
	ended string
}

func (r *recorder) Fatalf(string, ...any) { r.ended = "failed" }
func (r *recorder) Skipf(string, ...any)  { r.ended = "skipped" }

func TestWhatIsMissingFailsOnlyInCI(t *testing.T) {
	for ci, want := range map[string]string{"true": "failed", "false": "skipped", "": "skipped"} {
		t.Setenv("CI", ci)
		t.Setenv("MCPGATE_TEST_POSTGRES", "")
		program, database, present := &recorder{TB: t}, &recorder{TB: t}, &recorder{TB: t}
		Programs(program, os.Args[0], "no-such-program")
		Postgres(database)
		t.Setenv("MCPGATE_TEST_POSTGRES", "postgres://db")
		Programs(present, os.Args[0])
		if url := Postgres(present); url != "postgres://db" || present.ended != "" {
			t.Errorf("with CI=%q and nothing missing, got %q and the test %s", ci, url, present.ended)
		}
		if program.ended != want || database.ended != want {
			t.Errorf("with CI=%q, a missing program %s and a missing database %s; want %s", ci, program.ended, database.ended, want)
		}
	}
}
