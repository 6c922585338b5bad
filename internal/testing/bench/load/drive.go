package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/internal/testing/bench/blob"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// settleTime lets work that a proxy defers, such as a batch of audit records,
// count towards the calls that caused it.
const settleTime = 150 * time.Millisecond

// A Request asks once, checks the reply and returns its latency.
type Request func(context.Context) (time.Duration, error)

// Call returns the request for a text of the given size.
func (p *Process) Call(size int) Request {
	params := fmt.Sprintf(`{"name":%s,"arguments":{"bytes":%d}}`, wire.Quote(p.tool), size)
	want := blob.Text(size)
	return func(ctx context.Context) (time.Duration, error) {
		res, took, err := p.client.request(ctx, "tools/call", params)
		if err == nil && (res.IsError || len(res.Content) != 1 || res.Content[0].Text != want) {
			err = fmt.Errorf("the result is not the text of %d bytes that was asked for: %.200v", size, res.Content)
		}
		return took, err
	}
}

// Cost is what one request took.
type Cost struct {
	// CPU is the process's mean CPU time, and Latency the median wait.
	CPU, Latency time.Duration
}

// Drive keeps inFlight requests going until count are done or limit has passed.
// One wrong reply fails the whole run.
func (p *Process) Drive(ctx context.Context, request Request, inFlight, count int, limit time.Duration) (Cost, error) {
	before, err := cpuTime(p.cmd.Process.Pid)
	if err != nil {
		return Cost{}, err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var wg sync.WaitGroup
	var started atomic.Int64
	deadline, perWorker := time.Now().Add(limit), make([][]time.Duration, inFlight)
	for worker := range perWorker {
		wg.Go(func() {
			for ctx.Err() == nil && started.Add(1) <= int64(count) {
				took, err := request(ctx)
				if err != nil {
					fail(err)
				}
				if perWorker[worker] = append(perWorker[worker], took); time.Now().After(deadline) {
					return
				}
			}
		})
	}
	wg.Wait()
	time.Sleep(settleTime)
	after, err := cpuTime(p.cmd.Process.Pid)
	if err := errors.Join(context.Cause(ctx), err); err != nil {
		return Cost{}, err
	}
	latencies := slices.Concat(perWorker...)
	slices.Sort(latencies)
	return Cost{CPU: (after - before) / time.Duration(len(latencies)), Latency: latencies[len(latencies)/2]}, nil
}
