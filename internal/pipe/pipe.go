// Package pipe reads and writes the pipes of stdio connections with as few
// system calls and thread wake-ups as the system allows.
package pipe
