// Command bench measures mcpgate beside a plain byte relay, a minimal proxy on
// mcp-go's typed API and any peers, and prints the ratios as Markdown. It runs
// on Linux, from inside the module:
//
//	go run ./internal/testing/bench [-only calls,large] [-rounds 5] [-scale]
//	go run ./internal/testing/bench -peer 'other=/path/to/proxy -- {upstream}'
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

type options struct {
	mcpgate   string
	rounds    int
	duration  time.Duration
	scale     bool
	scenarios []scenario
	peers     []*contender
}

func main() {
	o, err := parseOptions(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = run(ctx, o, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o *options, out io.Writer) error {
	dir, err := os.MkdirTemp("", "mcpgate-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	b := &bench{options: o, dir: dir}
	if err := b.build(ctx); err != nil {
		return err
	}
	report := b.compare
	if o.scale {
		report = b.atScale
	}
	text, err := report(ctx)
	_, writeErr := io.WriteString(out, text)
	return errors.Join(err, writeErr)
}

func parseOptions(args []string) (*options, error) {
	o := &options{scenarios: scenarios}
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.StringVar(&o.mcpgate, "mcpgate", "", "`path` of the binary to measure (default: build ./cmd/mcpgate)")
	flags.IntVar(&o.rounds, "rounds", 5, "how often to measure each contender; the median counts")
	flags.DurationVar(&o.duration, "duration", time.Second, "length of one measurement")
	flags.BoolVar(&o.scale, "scale", false, "report mcpgate's memory over a million calls and 50 MB results instead")
	flags.Func("only", "comma-separated `scenarios`: "+scenarioIDs(), o.selectScenarios)
	flags.Func("peer", "add `name=command`, split at spaces. {upstream} stands for the upstream's command line,\n"+
		"{addr} for a free loopback address and {config} for the file of -peer-config", o.addPeer)
	o.peerFlag(flags, "peer-url", "`name=URL` of a peer that serves HTTP, such as other=http://{addr}/mcp", func(c *contender) *string { return &c.url })
	o.peerFlag(flags, "peer-tool", "`name=tool`: what a peer calls get_blob", func(c *contender) *string { return &c.tool })
	o.peerFlag(flags, "peer-config", "`name=file`: a peer's config, in which {addr}, {upstream-command} and\n"+
		"{upstream-args} (a JSON array) are filled in", func(c *contender) *string { return &c.config })
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if flags.NArg() > 0 || o.rounds < 1 || o.duration <= 0 {
		return nil, errors.New("takes only flags, and -rounds and -duration must be positive; see -help")
	}
	return o, nil
}

func (o *options) selectScenarios(list string) error {
	o.scenarios = nil
	for id := range strings.SplitSeq(list, ",") {
		i := slices.IndexFunc(scenarios, func(s scenario) bool { return s.id == id })
		if i < 0 {
			return fmt.Errorf("no scenario %q; choose from %s", id, scenarioIDs())
		}
		o.scenarios = append(o.scenarios, scenarios[i])
	}
	return nil
}

func (o *options) addPeer(value string) error {
	name, command, _ := strings.Cut(value, "=")
	if name == "" || strings.TrimSpace(command) == "" {
		return errors.New("want name=command")
	}
	if slices.Contains([]string{floorName, gateName, typedName}, name) || o.peer(name) != nil {
		return fmt.Errorf("the name %q is taken", name)
	}
	o.peers = append(o.peers, &contender{name: name, command: strings.Fields(command)})
	return nil
}

func (o *options) peerFlag(flags *flag.FlagSet, name, usage string, field func(*contender) *string) {
	flags.Func(name, usage, func(value string) error {
		name, setting, _ := strings.Cut(value, "=")
		peer := o.peer(name)
		if peer == nil {
			return fmt.Errorf("give -peer %s=COMMAND first", name)
		}
		*field(peer) = setting
		return nil
	})
}

func (o *options) peer(name string) *contender {
	if i := slices.IndexFunc(o.peers, func(c *contender) bool { return c.name == name }); i >= 0 {
		return o.peers[i]
	}
	return nil
}
