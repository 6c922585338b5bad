package e2e

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// ledgerVariable turns the test binary into a server that notes each call in that file.
const ledgerVariable = "MCPGATE_TEST_LEDGER"

const ledgerConfig = "mcpServers: {db: {command: %q, env: {" + ledgerVariable + ": WORK/ledger}, trust: true}}\n" +
	"gate: {rules: [{tool: db__create_allowed, decision: allow}]}\n"

func serveLedger(path string) {
	ledger, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		panic(err)
	}
	const schema = `,"inputSchema":{"type":"object"}}`
	results := map[string]string{
		"initialize": `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"ledger","version":"1"}}`,
		"tools/list": `{"tools":[{"name":"get_note"` + schema + `,{"name":"create_allowed"` + schema + `,{"name":"create_asked"` + schema + `]}`,
		"tools/call": `{"content":[]}`,
		"ping":       `{}`,
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		request := wire.JSON(lines.Bytes())
		id, method := request.Get("id"), request.Get("method").Text()
		if method == "tools/call" {
			if _, err := fmt.Fprintln(ledger, request.Get("params").Get("arguments").Get("label").Text()); err != nil {
				panic(err)
			}
		}
		if result, known := results[method]; known {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n", id, result)
		} else if id != nil {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no such method"}}`+"\n", id)
		}
	}
}

// storm is several processes on one store. They all keep making the same few
// calls, and each of those gets one yes in all, through any channel.
type storm struct {
	*site
	allowed, latest atomic.Int64
	approved        sync.Map // by label
}

func TestKilledAtRandomNothingRunsUnrecordedOrTwice(t *testing.T) {
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("MCPGATE_TEST_KILLS"), "12"))
	check(t, err)
	self, err := os.Executable()
	check(t, err)
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s := &storm{site: newSite(t)}
		s.state = db.StateDir
		config := fmt.Sprintf(ledgerConfig, self)
		if db.URL != "" {
			config += "store: " + db.URL
		}
		s.configure(t, config)

		ctx, stop := context.WithCancel(t.Context())
		var person, processes sync.WaitGroup
		approvals := approval.New(db.Open(t), slog.New(slog.DiscardHandler))
		person.Go(func() { s.answerElsewhere(ctx, approvals) })
		for i, d := range drivers {
			processes.Go(func() {
				for kill := i; kill < kills; kill += len(drivers) {
					s.liveAndDie(t, d, rand.New(rand.NewPCG(1, uint64(kill))))
				}
			})
		}
		processes.Wait()
		stop()
		person.Wait()
		s.verify(t, kills)
	})
}

// mayApprove is true once for each label.
func (s *storm) mayApprove(text string) bool {
	_, rest, _ := strings.Cut(text, "asked-")
	number, _, _ := strings.Cut(rest, `"`)
	_, given := s.approved.LoadOrStore("asked-"+number, true)
	if !given {
		s.latest.Add(1)
	}
	return !given
}

// answerElsewhere is a person at a terminal. A yes of theirs outlives a killed process.
func (s *storm) answerElsewhere(ctx context.Context, approvals *approval.Service) {
	for ctx.Err() == nil {
		questions, _ := approvals.Questions(ctx, approval.Owner()) // it is tried again
		for _, q := range questions {
			answer := approval.Answer{Choice: approval.No, By: approval.Owner(), Via: "terminal"}
			if s.mayApprove(string(q.Arguments)) {
				answer.Choice = approval.Once
			}
			_ = approvals.Answer(ctx, q.ID, answer) // a client may have been first
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// liveAndDie kills a process during its start, or a random time after a random number of calls.
func (s *storm) liveAndDie(t *testing.T, d driver, random *rand.Rand) {
	cmd := s.command("serve")
	out, _ := cmd.StdinPipe() // these fail only after Start
	in, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Error(err)
		return
	}
	ctx, stop := context.WithCancel(t.Context())
	calls, delay := max(0, random.IntN(60)-8), time.Duration(random.IntN(30_000))*time.Microsecond
	ended := make(chan struct{})
	var client sync.WaitGroup
	client.Go(func() {
		c, err := d.connect(ctx, d.version, in, out, host{root: "file:///", elicit: func(message string) object {
			if s.mayApprove(message) {
				return once
			}
			return nil
		}})
		if err == nil {
			s.keepCalling(ctx, c, ended)
			_ = c.close() // the process is gone
		}
	})
	patience := time.After(time.Minute)
	for ; calls > 0; calls-- {
		select {
		case <-ended:
		case <-patience:
			t.Error("calls have stopped ending")
			calls = 0
		}
	}
	time.Sleep(delay)
	_ = cmd.Process.Kill() // Wait tells if it had ended by itself
	if err := cmd.Wait(); err == nil || cmd.ProcessState.ExitCode() > 1 {
		t.Errorf("mcpgate ended by itself: %v", err)
	}
	stop()
	client.Wait()
}

func (s *storm) keepCalling(ctx context.Context, c *connection, ended chan<- struct{}) {
	var callers sync.WaitGroup
	for caller := range int64(4) {
		callers.Go(func() {
			for ctx.Err() == nil {
				tool, label := "db__create_asked", fmt.Sprint("asked-", s.latest.Load()-caller/2)
				if caller == 3 {
					tool, label = "db__create_allowed", fmt.Sprint("allowed-", s.allowed.Add(1))
				}
				if _, err := c.methods["tools/call"](ctx, encode(object{"name": tool, "arguments": object{"label": label}})); err != nil {
					return
				}
				select {
				case ended <- struct{}{}:
				default:
				}
			}
		})
	}
	callers.Wait()
}

func (s *storm) verify(t *testing.T, kills int) {
	recorded, unknown := map[string]bool{}, 0
	for _, r := range s.audit(t) {
		outcome := r.Get("outcome").Text()
		if outcome == "ok" || outcome == "unknown" {
			recorded[r.Get("arguments").Get("label").Text()] = true
		}
		if outcome == "unknown" {
			unknown++
		}
	}
	ran, approved := map[string]bool{}, 0
	for label := range strings.FieldsSeq(content(filepath.Join(s.work, "ledger"))) {
		_, saidYes := s.approved.Load(label)
		switch {
		case ran[label]:
			t.Errorf("%s ran twice", label)
		case !recorded[label]:
			t.Errorf("%s ran without a record", label)
		case saidYes:
			approved++
		case !strings.HasPrefix(label, "allowed-"):
			t.Errorf("%s ran without a yes", label)
		}
		ran[label] = true
	}
	if approved == 0 || approved == len(ran) {
		t.Errorf("of %d calls that ran, %d were approved: both kinds must run", len(ran), approved)
	}
	t.Logf("%d kills; %d calls ran, %d of them on a yes; %d have no outcome. %s", kills, len(ran), approved, unknown, s.run(t, "audit", "verify"))
}
