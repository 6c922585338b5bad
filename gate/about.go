package gate

// Basis is the sentence that says why the tool has its class. A [Verdict]'s Reason may start with it.
func (t *Tool) Basis() string { return t.claimed.Reason }

// Browses reports whether the tool works on the page that a browser has open.
func (t *Tool) Browses() bool { return t.claimed.Browser }
