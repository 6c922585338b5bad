package console

import (
	"context"
	"os"
	"slices"
	"sync"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/running"
)

// savedConfigs gives the pages the user's configs as they are now. It loads a file again only
// once that has changed, since pages ask every second and a load may open the keyring.
type savedConfigs struct {
	Options

	mu     sync.Mutex
	byPath map[string]savedConfig
}

type savedConfig struct {
	file os.FileInfo
	cfg  *config.Config
}

// load returns nil for a config that does not load here.
func (s *savedConfigs) load(path string) *config.Config {
	file, err := os.Stat(path)
	if err != nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	last, known := s.byPath[path]
	if !known || !os.SameFile(file, last.file) || file.Size() != last.file.Size() || !file.ModTime().Equal(last.file.ModTime()) {
		if last.file = file; s.byPath == nil {
			s.byPath = map[string]savedConfig{}
		}
		if last.cfg, err = config.Load(path); err != nil {
			last.cfg = nil
			s.Log.Debug("the console leaves out a config that does not load", "error", err)
		}
		s.byPath[path] = last
	}
	return last.cfg
}

// processes lists those that run, and the configs that none does.
func (s *savedConfigs) processes(ctx context.Context, _ approval.Person, withTools bool) (all []running.Process, err error) {
	if withTools {
		all, err = running.WithTools(ctx, s.StateDir)
	} else {
		all, err = running.List(s.StateDir)
	}
	if err != nil {
		return nil, err
	}
	for _, path := range s.ConfigFiles {
		cfg := s.load(path)
		if cfg == nil || slices.ContainsFunc(all, func(p running.Process) bool { return p.Config == cfg.Path }) {
			continue
		}
		idle := running.ProcessOf(cfg, "")
		if idle.Idle = true; withTools {
			if idle.Servers, err = catalog.DescribeIdle(ctx, s.Store, s.Approvals, cfg); err != nil {
				return nil, err
			}
		}
		all = append(all, idle)
	}
	return all, nil
}

// inUse lists the configs of those processes, each once.
func (s *savedConfigs) inUse(ctx context.Context) (all []*config.Config, err error) {
	processes, err := s.processes(ctx, approval.Owner(), false)
	for _, p := range processes {
		if cfg := s.load(p.Config); cfg != nil && !slices.Contains(all, cfg) {
			all = append(all, cfg)
		}
	}
	return all, err
}
