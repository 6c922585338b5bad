package console

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/mcpgate/mcpgate/internal/console/pages"
	"github.com/mcpgate/mcpgate/internal/peer"
	"github.com/mcpgate/mcpgate/internal/running"
	"github.com/mcpgate/mcpgate/internal/sessions"
)

// server is the console while this process serves it.
type server struct {
	lock      *flock.Flock
	listeners []net.Listener
	http      *http.Server
	sessions  *sessions.Service
	openPages *openPages
}

// startServer returns nil if another process has the lock. The end of serving ends the pages' requests.
func startServer(ctx, serving context.Context, o Options) (*server, error) {
	if err := os.MkdirAll(o.StateDir, 0o700); err != nil {
		return nil, err
	}
	s := &server{lock: flock.New(filepath.Join(o.StateDir, "console.lock"))}
	if locked, err := s.lock.TryLock(); !locked {
		return nil, err
	}
	s.sessions = sessions.New(sessions.Options{StateDir: o.StateDir, Store: o.Store, Secrets: o.Secrets, Log: o.Log})
	if err := s.start(ctx, serving, o); err != nil {
		s.release()
		return nil, err
	}
	return s, nil
}

func (s *server) start(ctx, serving context.Context, o Options) error {
	key, err := o.Store.Key(ctx, handshakeKey)
	if err != nil {
		return err
	}
	port, listeners, err := listen(o.StateDir)
	if err != nil {
		return err
	}
	s.listeners = listeners
	s.openPages = newOpenPages(o.StateDir)
	watching := func() {
		s.openPages.seen()
		if err := running.NotePage(o.StateDir); err != nil {
			o.Log.Debug("other processes may not be up to date in the console", "error", err)
		}
	}
	configs := &savedConfigs{Options: o}
	site, err := pages.New(ctx, pages.Options{
		URL: urlOf(port), Listener: rand.Text(), Store: o.Store, Approvals: o.Approvals, Log: o.Log, Release: o.Release,
		Watching: watching, SameUser: fromSameUser, Sessions: s.sessions, Configs: configs.inUse, Processes: configs.processes,
	})
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(o.StateDir, portFile), []byte(strconv.Itoa(port)), 0o600); err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/", site)
	mux.Handle("POST "+handshakePath, handshakeHandler{key: key, port: port, openPages: s.openPages})
	s.serve(serving, mux, o.Log)
	o.Log.Debug("serving the console", "url", urlOf(port))
	return nil
}

// fromSameUser checks who uses a link that was on a command line, which other users can read. Root passes, as WSL's relay
// brings the browser's connections, and so does everybody where the system cannot tell.
func fromSameUser(r *http.Request) bool {
	user := peer.Of(r)
	return user == peer.Self || user == peer.Root || runtime.GOOS != "linux"
}

func (s *server) serve(serving context.Context, handler http.Handler, log *slog.Logger) {
	s.http = &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return serving },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
	for _, listener := range s.listeners {
		go func() {
			if err := s.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				log.Warn("the console stopped listening", "error", err)
			}
		}()
	}
}

// stop lets a reply that is on its way get out: the answer that it confirms may be why this process is ending.
func (s *server) stop() {
	ctx, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond)
	defer cancel()
	_ = s.http.Shutdown(ctx)
	_ = s.http.Close()
	s.openPages.handOver()
	s.release()
}

// release frees the port before the lock, so that the next process gets the same one.
func (s *server) release() {
	for _, listener := range s.listeners {
		_ = listener.Close()
	}
	_ = s.lock.Unlock()
	_ = s.sessions.Close()
}
