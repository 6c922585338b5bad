package annotations

import (
	"sync"
	"testing"
)

func TestLevelText(t *testing.T) {
	for level, name := range map[Level]string{Low: "low", Medium: "medium", High: "high", Critical: "critical"} {
		var back Level
		text, err := level.MarshalText()
		if err != nil || string(text) != name || level.String() != name || back.UnmarshalText(text) != nil || back != level {
			t.Errorf("%s: marshalled as %q, %v; read back as %v", name, text, err, back)
		}
	}
	if _, err := Level(0).MarshalText(); err == nil {
		t.Error("the zero level marshals")
	}
	if level := High; level.UnmarshalText([]byte("")) == nil || level != High {
		t.Error("an empty name is taken for a level")
	}
}

func TestAutoApproveAndWantsDiff(t *testing.T) {
	for risk := Level(-1); risk <= 5; risk++ {
		for threshold := Level(-1); threshold <= 5; threshold++ {
			if want := 1 <= risk && risk <= threshold && threshold <= 4; AutoApprove(threshold, risk) != want {
				t.Errorf("AutoApprove(%v, %v) is not %v", threshold, risk, want)
			}
		}
		if WantsDiff(risk) != (risk == Medium) {
			t.Errorf("WantsDiff(%v) is wrong", risk)
		}
	}
}

func TestClasses(t *testing.T) {
	counts := map[Level]int{}
	for _, class := range Classes() {
		counts[class.Level()]++
		if got, err := ParseClass(string(class)); got != class || err != nil {
			t.Errorf("ParseClass(%q) = %q, %v", class, got, err)
		}
	}
	if counts[Low] != 4 || counts[Medium] != 2 || counts[High] != 4 || counts[Critical] != 5 {
		t.Errorf("classes by level: %v", counts)
	}
	if _, err := ParseClass(""); err == nil || Class("").Level() != High {
		t.Error("no class must not parse, and must be High")
	}
}

func TestRegistry(t *testing.T) {
	static := map[string]Level{"a": Medium, "broken": 9}
	r := NewRegistry(static)
	static["a"] = Low
	expect := func(tool string, want Level, wantExplicit bool) {
		t.Helper()
		if got, explicit := r.ClassifyExplicit(tool); got != want || explicit != wantExplicit || r.Classify(tool) != want {
			t.Errorf("%s: got %v, %v; want %v, %v", tool, got, explicit, want, wantExplicit)
		}
	}
	expect("a", Medium, true)
	expect("broken", High, false)
	expect("unknown", High, false)
	for _, level := range []Level{Critical, Low, 0, 5} {
		if err := r.Register("a", level); (err == nil) != level.Valid() {
			t.Errorf("Register(%v): %v", level, err)
		}
	}
	expect("a", Low, true)
	r.Unregister("a")
	expect("a", Medium, true)
}

func TestConcurrentUse(t *testing.T) {
	var r Registry
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for range 200 {
				if err := r.Register("a", Assess(Tool{Name: "delete_note"}).Level()); err != nil {
					t.Error(err)
				}
				if got := r.Classify("a"); got < High {
					t.Errorf("got %v", got)
				}
				r.Unregister("a")
			}
		})
	}
	wg.Wait()
}
