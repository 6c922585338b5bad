// Command relay copies bytes between its own stdio and a child's without
// parsing them: the floor for a stdio proxy.
//
//	relay COMMAND [ARG...]
package main

import (
	"errors"
	"io"
	"log"
	"os"
	"os/exec"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: relay COMMAND [ARG...]")
	}
	if err := relay(exec.Command(os.Args[1], os.Args[2:]...)); err != nil {
		log.Fatal(err)
	}
}

func relay(cmd *exec.Cmd) error {
	cmd.Stderr = os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	go func() {
		_ = pump(in, os.Stdin) // the child's exit status tells what went wrong
		_ = in.Close()
	}()
	return errors.Join(pump(os.Stdout, out), out.Close(), cmd.Wait())
}

// pump hides the files' splice fast paths: a real proxy has to see the bytes.
func pump(dst io.Writer, src io.Reader) error {
	_, err := io.CopyBuffer(struct{ io.Writer }{dst}, struct{ io.Reader }{src}, make([]byte, 64<<10))
	return err
}
