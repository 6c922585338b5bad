package desktop

import "syscall"

// detached keeps a Ctrl-C in our console from reaching the program.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
