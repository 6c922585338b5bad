//go:build unix

package desktop

import "syscall"

// detached keeps a signal for our process group, such as Ctrl-C, from closing the person's browser.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
