// Package pipe reads and writes pipes and sockets with as few
// system calls and thread wake-ups as the system allows.
package pipe
