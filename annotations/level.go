package annotations

import "fmt"

// Level is a coarse measure of risk. Greater is riskier. The zero value is
// invalid, and stands for "not set".
type Level int

// The levels, from least to most risky.
const (
	Low Level = iota + 1
	Medium
	High
	Critical
)

var levelNames = [...]string{Low: "low", Medium: "medium", High: "high", Critical: "critical"}

// ParseLevel returns the level called "low", "medium", "high" or "critical".
func ParseLevel(name string) (Level, error) {
	for l := Low; l <= Critical; l++ {
		if levelNames[l] == name {
			return l, nil
		}
	}
	return 0, fmt.Errorf("unknown level %q: use low, medium, high or critical", name)
}

// Valid reports whether l is one of the four levels.
func (l Level) Valid() bool { return Low <= l && l <= Critical }

// String returns the level's name in lower case, or "Level(n)" if it is invalid.
func (l Level) String() string {
	if !l.Valid() {
		return fmt.Sprintf("Level(%d)", int(l))
	}
	return levelNames[l]
}

// MarshalText returns the level's name. An invalid level is an error, so tag an
// optional field omitempty.
func (l Level) MarshalText() ([]byte, error) {
	if err := l.check(); err != nil {
		return nil, err
	}
	return []byte(levelNames[l]), nil
}

// UnmarshalText sets l as [ParseLevel] would, and leaves it alone on error.
func (l *Level) UnmarshalText(text []byte) error {
	parsed, err := ParseLevel(string(text))
	if err != nil {
		return err
	}
	*l = parsed
	return nil
}

func (l Level) check() error {
	if !l.Valid() {
		return fmt.Errorf("invalid level %d: use Low, Medium, High or Critical", int(l))
	}
	return nil
}

// AutoApprove reports whether risk is at or below threshold. It is false if
// either level is invalid.
func AutoApprove(threshold, risk Level) bool {
	return threshold.Valid() && risk.Valid() && risk <= threshold
}

// WantsDiff reports whether a prompt at this level shows a diff of the change.
// It is true for Medium alone. A write that is raised above that keeps its diff.
func WantsDiff(level Level) bool { return level == Medium }
