package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgate/mcpgate/internal/testing/bench/load"
)

const module = "github.com/mcpgate/mcpgate"

const (
	floorName = "floor"
	gateName  = "mcpgate"
	typedName = "typed"
)

// A contender is a proxy under measurement. Its command and URL may hold placeholders.
type contender struct {
	name    string
	command []string
	url     string // "" for stdio
}

// bench is one run, with its binaries and state in a scratch folder.
type bench struct {
	*options
	dir string
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) build(ctx context.Context) error {
	args := []string{"build", "-o", b.dir}
	for _, name := range []string{"relay", "upstream", "typed"} {
		args = append(args, module+"/internal/testing/bench/"+name)
	}
	if b.mcpgate == "" {
		args, b.mcpgate = append(args, module+"/cmd/mcpgate"), b.path("mcpgate")
	}
	if out, err := exec.CommandContext(ctx, "go", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
}

// contenders returns those that serve the given front. Ratios are to the first.
func (b *bench) contenders(http bool) []contender {
	floor := contender{name: floorName, command: []string{b.path("relay"), "{upstream}"}}
	var url string
	var listen []string
	if http {
		url, listen = "http://{addr}/mcp", []string{"--http", "{addr}"}
		floor = contender{floorName, append([]string{"{upstream}"}, listen...), url}
	}
	build := func(name, path string) contender {
		return contender{name, slices.Concat([]string{path, "serve", "--trust"}, listen, []string{"--", "{upstream}"}), url}
	}
	var all []contender
	for _, path := range b.against {
		all = append(all, build(path, path))
	}
	if all = append(all, build(gateName, b.mcpgate)); len(b.against) == 0 {
		all = []contender{floor, all[0], {typedName, slices.Concat([]string{b.path("typed")}, listen, []string{"{upstream}"}), url}}
	}
	return slices.DeleteFunc(append(all, b.peers...), func(c contender) bool { return (c.url != "") != http })
}

// with starts c before an upstream of so many tools, and returns what measure does.
func (b *bench) with(ctx context.Context, c contender, tools int, measure func(*load.Process) (float64, error)) (figure float64, err error) {
	target, err := b.target(c, tools)
	if err != nil {
		return 0, err
	}
	if target.Log, err = os.Create(b.path("log")); err != nil {
		return 0, err
	}
	defer func() { _ = target.Log.Close() }()
	p, err := load.Start(ctx, target)
	if err == nil {
		figure, err = measure(p)
		p.Stop()
	}
	if err != nil {
		log, _ := os.ReadFile(b.path("log"))
		return 0, fmt.Errorf("%s: %w\n%s", c.name, err, log[max(len(log)-1000, 0):])
	}
	return figure, nil
}

func (b *bench) target(c contender, tools int) (load.Target, error) {
	addr, err := freeAddress()
	// The user's own policy and store stay out of it, and builds do not share a store: its schema may differ.
	state := b.path(fmt.Sprintf("state-%x", crc32.ChecksumIEEE([]byte(c.name))))
	target := load.Target{
		URL: strings.ReplaceAll(c.url, "{addr}", addr), Tools: tools,
		Env: []string{"HOME=" + b.path("home"), "MCPGATE_STATE_DIR=" + state, "XDG_CONFIG_HOME=" + b.path("settings")},
	}
	for _, word := range c.command {
		if word == "{upstream}" {
			target.Command = append(target.Command, b.path("upstream"), "-tools", strconv.Itoa(tools))
		} else {
			target.Command = append(target.Command, strings.ReplaceAll(word, "{addr}", addr))
		}
	}
	return target, err
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
