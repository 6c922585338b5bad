package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/mcpgate/mcpgate/internal/testing/bench/load"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const module = "github.com/mcpgate/mcpgate"

const (
	floorName = "floor"
	gateName  = "mcpgate"
	typedName = "typed"
)

// A contender is a command, with placeholders, that stands before the upstream.
type contender struct {
	name    string
	command []string
	url     string // "" for stdio
	tool    string // "" for get_blob
	config  string // a template's path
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

// contenders returns those that serve the given front, the floor first.
func (b *bench) contenders(http bool) []*contender {
	all := []*contender{
		{name: floorName, command: []string{b.path("relay"), "{upstream}"}},
		{name: gateName, command: []string{b.mcpgate, "serve", "--trust", "--", "{upstream}"}},
		{name: typedName, command: []string{b.path("typed"), "{upstream}"}},
	}
	if http {
		const url = "http://{addr}/mcp"
		all = []*contender{
			{name: floorName, url: url, command: []string{"{upstream}", "-http", "{addr}"}},
			{name: gateName, url: url, command: []string{b.mcpgate, "serve", "--http", "{addr}", "--trust", "--", "{upstream}"}},
			{name: typedName, url: url, command: []string{b.path("typed"), "-http", "{addr}", "{upstream}"}},
		}
	}
	for _, peer := range b.peers {
		if (peer.url != "") == http {
			all = append(all, peer)
		}
	}
	return all
}

// with starts c before an upstream of so many tools, and runs use on it.
func (b *bench) with(ctx context.Context, c *contender, tools int, use func(*load.Process) error) error {
	target, err := b.target(c, tools)
	if err != nil {
		return err
	}
	if target.Log, err = os.Create(b.path("log")); err != nil {
		return err
	}
	defer func() { _ = target.Log.Close() }()
	p, err := load.Start(ctx, target)
	if err == nil {
		err = use(p)
		p.Stop()
	}
	if err != nil {
		log, _ := os.ReadFile(b.path("log"))
		return fmt.Errorf("%s: %w\n%s", c.name, err, log[max(len(log)-1000, 0):])
	}
	return nil
}

func (b *bench) target(c *contender, tools int) (load.Target, error) {
	addr, err := freeAddress()
	if err != nil {
		return load.Target{}, err
	}
	upstream := []string{b.path("upstream"), "-tools", strconv.Itoa(tools)}
	config := b.path("config-" + filepath.Base(c.config))
	fill := strings.NewReplacer("{addr}", addr, "{config}", config, "{upstream-command}", upstream[0],
		"{upstream-args}", string(wire.Array(wire.Quote(upstream[1]), wire.Quote(upstream[2])))).Replace
	target := load.Target{
		URL: fill(c.url), Tool: cmp.Or(c.tool, "get_blob"), Tools: tools,
		// The user's own policy and store stay out of it.
		Env: []string{"HOME=" + b.path("home"), "MCPGATE_STATE_DIR=" + b.path("state"), "XDG_CONFIG_HOME=" + b.path("settings")},
	}
	for _, word := range c.command {
		if word == "{upstream}" {
			target.Command = append(target.Command, upstream...)
		} else {
			target.Command = append(target.Command, fill(word))
		}
	}
	if c.config == "" {
		return target, nil
	}
	template, err := os.ReadFile(c.config)
	if err != nil {
		return target, err
	}
	return target, os.WriteFile(config, []byte(fill(string(template))), 0o600)
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
