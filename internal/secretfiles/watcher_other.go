//go:build !linux

package secretfiles

// A watcher watches nothing here, so everything is polled.
type watcher struct{}

func newWatcher() *watcher                { return nil }
func (*watcher) add(string, bool) bool    { return false }
func (*watcher) remove(string)            {}
func (*watcher) drain(*tree) (whole bool) { return true }
func (*watcher) close()                   {}
