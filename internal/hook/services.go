package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/admit"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/place"
	"github.com/mcpgate/mcpgate/internal/background"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/checkpoint"
	"github.com/mcpgate/mcpgate/internal/compiled"
	"github.com/mcpgate/mcpgate/internal/console"
	"github.com/mcpgate/mcpgate/internal/machine"
	"github.com/mcpgate/mcpgate/internal/masking"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/userdir"
)

// services are the parts of a proxy that a hook needs too. None starts a server.
type services struct {
	folders  catalog.Folders
	masker   *masking.Masker
	config   *compiled.Config
	parking  parking
	admitter *admit.Admitter
	session  *admit.Session

	tasks       *background.Group
	store       *store.Store
	checkpoints *checkpoint.Store
	console     *console.Console
}

// open must be followed by close, unless it fails. Even then it leaves a masker.
func (h *handler) open(ctx context.Context) error {
	s := &h.services
	s.folders, s.masker = h.findFolders(), masking.NewBrief(h.Log)
	for _, project := range []string{userdir.ProjectAt(h.startFolder()), s.folders.Project} {
		if project != "" {
			s.masker.Cover(project)
		}
	}
	cfg, err := h.Config()
	if err != nil {
		return err
	}
	if s.config, err = compiled.New(cfg, nil); err != nil {
		return err
	}
	s.masker.AddConfig(s.config)
	if s.store, err = store.Open(ctx, cfg.StateDir, cfg.Store); err != nil {
		return err
	}
	s.parking, s.tasks = h.parkingIn(cfg), background.NewGroup()
	approvals := approval.New(s.store, s.masker.Log)
	s.checkpoints = checkpoint.New(cfg.StateDir, s.masker.Log)
	s.console = console.New(console.Options{
		StateDir: cfg.StateDir, Store: s.store, Approvals: approvals, Log: s.masker.Log,
		Secrets:     func() []string { return machine.Secrets(cfg) },
		ConfigFiles: []string{cfg.Path},
		Release: func(context.Context, string, approval.Answer) (json.RawMessage, error) {
			return nil, errors.New("this page is served by a hook, which starts no server; release the draft in `mcpgate console`")
		},
	})
	s.admitter = admit.New(admit.Options{
		Config: func() *compiled.Config { return s.config }, Store: s.store, Approvals: approvals,
		Checkpoints: s.checkpoints, Masker: h.masker, Tasks: s.tasks, Notify: s.console.Notify,
	})
	s.session = s.admitter.NewSession(admit.SessionOptions{
		ID: h.sessionID(), Principal: admit.Local, Parks: true, Folder: place.RealFolder(cmp.Or(h.folders.Project, h.startFolder())),
	})
	return nil
}

// close cannot change the answer: what a call needs is on disk before it is admitted.
func (s *services) close() {
	s.session.Leave()
	s.console.Close()
	s.tasks.Stop()
	s.tasks.Wait()
	s.admitter.Close()
	if err := errors.Join(s.checkpoints.Close(), s.store.Close()); err != nil {
		s.masker.Log.Warn("the record may lack this call's outcome", "error", err)
	}
}

// noteHeard is for an event that needs nothing else of the config.
func (h *handler) noteHeard() {
	if cfg, err := h.Config(); err == nil {
		_ = h.parkingIn(cfg).touch() // `mcpgate check` then says that it was not heard from
	}
}

// parkingIn keeps guests' calls apart, so that they do not pass for the client being heard from.
func (h *handler) parkingIn(cfg *config.Config) parking {
	if h.guest != "" {
		return parkingOf(cfg.StateDir, "guests")
	}
	return parkingOf(cfg.StateDir, h.client)
}
