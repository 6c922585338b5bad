//go:build linux

package soak

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func setting[T any](t *testing.T, name, standard string, parse func(string) (T, error)) T {
	value, err := parse(cmp.Or(os.Getenv("MCPGATE_SOAK_"+name), standard))
	must(t, err)
	return value
}

// outage is a time throughout which the store was down.
type outage struct{ from, until time.Time }

func (o outage) holds(from, until time.Time) bool { return from.After(o.from) && until.Before(o.until) }

func TestSoak(t *testing.T) {
	names := make([]string, setting(t, "CLIENTS", "24", strconv.Atoi))
	length, think := setting(t, "TIME", "6s", time.ParseDuration), setting(t, "THINK", "150ms", time.ParseDuration)
	for i := range names {
		names[i] = fmt.Sprint("c", i)
	}
	w := newWorld(t, names)

	ctx, stop := context.WithCancel(t.Context())
	var working sync.WaitGroup
	defer working.Wait()
	defer stop()
	working.Go(func() { w.approve(ctx) })
	for i, name := range names {
		c := &client{world: w, name: name, modern: i%4 != 0, random: rand.New(rand.NewPCG(1, uint64(i)))}
		working.Go(func() { c.work(ctx, think) })
	}
	outages := w.disturb(length)
	stop()
	working.Wait()
	for _, r := range w.replicas {
		must(t, r.stop(syscall.SIGTERM))
	}

	w.checkRuns()
	w.checkOutages(outages)
	verified, err := w.store.Verify(t.Context(), store.Head{})
	must(t, err)
	t.Logf("the chain of %d records verifies", verified.Records)
}

// disturb kills one replica, drains another and crashes Postgres, over and over. The first replica is left running,
// so that its memory tells of the whole run.
func (w *world) disturb(length time.Duration) (outages []outage) {
	step, began := min(length/6, 5*time.Second), time.Now()
	for round := 0; time.Since(began) < length; round++ {
		killed, drained := w.replicas[1+round%2], w.replicas[2-round%2]
		time.Sleep(step)
		_ = killed.stop(syscall.SIGKILL) // the error is that it was killed
		time.Sleep(step / 2)
		killed.start()
		time.Sleep(step)
		must(w.t, drained.stop(syscall.SIGTERM))
		drained.start()
		time.Sleep(step)

		w.pg.crash()
		down := outage{from: time.Now()}
		time.Sleep(step)
		w.awaitReadiness(http.StatusServiceUnavailable)
		w.await("a read runs without the store", down.from, toolRead, ran)
		w.await("a write is refused without the store", down.from, toolWrite, "denied")
		down.until = time.Now()
		outages = append(outages, down)
		w.pg.start()
		time.Sleep(2 * step)
		w.awaitReadiness(http.StatusOK)
		w.reportMemory(time.Since(began))
	}
	w.await("a write runs", began, toolWrite, ran)
	w.await("a deploy runs", began, toolDeploy, ran)
	return outages
}

// await waits for a call that was sent after since to end with this status, as a run without one proves nothing.
func (w *world) await(what string, since time.Time, tool, status string) {
	mcptest.Eventually(w.t, what, func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		return slices.ContainsFunc(w.attempts, func(a attempt) bool { return a.tool == tool && a.status == status && a.sent.After(since) })
	})
}

func (w *world) awaitReadiness(want int) {
	mcptest.Eventually(w.t, fmt.Sprint("/readyz is ", want), func() bool {
		status, _ := w.get("/readyz")
		return status == want
	})
}

func (w *world) get(path string) (status int, body []byte) {
	request, err := http.NewRequest(http.MethodGet, *w.replicas[0].url.Load()+path, nil)
	must(w.t, err)
	request.Header.Set("Authorization", "Bearer "+metricsToken)
	response, err := w.web.Do(request)
	must(w.t, err)
	defer func() { _ = response.Body.Close() }()
	body, err = io.ReadAll(response.Body)
	must(w.t, err)
	return response.StatusCode, body
}

func (w *world) reportMemory(after time.Duration) {
	_, metrics := w.get("/metrics")
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", w.replicas[0].cmd.Process.Pid))
	must(w.t, err)
	figure := func(text []byte, name string) float64 {
		value, err := strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + name + `\s+(\S+)`).FindSubmatch(text)[1]), 64)
		must(w.t, err)
		return value
	}
	w.t.Logf("after %v the first replica has %.1f MiB resident, %.1f MiB of live heap, %.0f goroutines and %.0f sessions", after.Round(time.Second),
		figure(status, "VmRSS:")/(1<<10), figure(metrics, "go_gc_heap_live_bytes")/(1<<20), figure(metrics, "go_goroutines"), figure(metrics, "mcpgate_sessions"))
}

// checkRuns holds what the server got against the record, the approvals and what clients were told.
func (w *world) checkRuns() {
	recorded := map[string]bool{}
	must(w.t, w.store.Each(w.t.Context(), store.Filter{}, func(e store.Entry) error {
		id := wire.JSON(e.Arguments).Get("id").Text()
		if e.Principal != principalOf(id) {
			w.t.Errorf("the call %s is on record as %s's, with the outcome %s", id, e.Principal, e.Outcome)
		}
		forwarded := e.Outcome == store.OutcomeOK || e.Outcome == store.OutcomeUnknown || e.Outcome == store.OutcomeCancelled
		recorded[id] = recorded[id] || forwarded && (e.Tool != toolDeploy || strings.HasPrefix(e.Approver, "user:lead"))
		return nil
	}))
	for id, times := range w.runs {
		if len(times) > 1 || !recorded[id] {
			w.t.Errorf("the call %s ran %d times; on record as forwarded: %t", id, len(times), recorded[id])
		}
	}
	counts := map[string]int{}
	for _, a := range w.attempts {
		counts[a.tool+" "+a.status]++
		switch reached := len(w.runs[a.id]) > 0; {
		case a.tool == toolDeploy && reached && !w.approved[a.id]:
			w.t.Errorf("the call %s ran without a yes", a.id)
		case a.tool == toolWrite && a.status == "denied" && reached:
			w.t.Errorf("the call %s ran, and its client was told that it did not", a.id)
		}
	}
	w.t.Logf("%d calls, of which %d above low ran: %v", len(w.attempts), len(w.runs), counts)
}

// checkOutages leaves out calls sent before an outage: they may be on record already.
func (w *world) checkOutages(outages []outage) {
	var reads, refused int
	for _, a := range w.attempts {
		for _, down := range outages {
			if a.tool != toolRead && down.holds(a.sent, a.ended) {
				refused++
			}
			if a.tool == toolRead && a.status == ran && down.holds(a.sent, a.ended) {
				reads++
			}
			toldSo := a.tool != toolRead && a.status == ran && down.holds(a.sent, a.ended)
			if toldSo || a.tool == toolWrite && len(w.runs[a.id]) > 0 && down.holds(a.sent, w.runs[a.id][0]) {
				w.t.Errorf("the call %s was begun while the store was down", a.id)
			}
		}
	}
	w.t.Logf("in %d outages of the store, %d reads ran and %d calls above low did not", len(outages), reads, refused)
}
