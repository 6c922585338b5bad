// Package certfiles serves TLS from a pair of files that may be renewed at any time.
package certfiles

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

// rereadAfter is the least time between two readings of the files.
const rereadAfter = 5 * time.Second

type pair struct {
	certFile, keyFile string
	log               *slog.Logger

	mu      sync.Mutex
	current *tls.Certificate
	read    time.Time
}

// Config reads the files now, and again when a connection comes a while later. While they do not make a pair, as in
// the middle of a renewal, the last good certificate stays.
func Config(certFile, keyFile string, log *slog.Logger) (*tls.Config, error) {
	p := &pair{certFile: certFile, keyFile: keyFile, log: log}
	if err := p.load(); err != nil {
		return nil, err
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: p.certificate}, nil
}

func (p *pair) load() error {
	p.read = time.Now()
	loaded, err := tls.LoadX509KeyPair(p.certFile, p.keyFile)
	if err != nil {
		return fmt.Errorf("cannot serve TLS from %s and %s: %w; tls.cert and tls.key must be a certificate and its key, in PEM", p.certFile, p.keyFile, err)
	}
	p.current = &loaded
	return nil
}

func (p *pair) certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.read) >= rereadAfter {
		if err := p.load(); err != nil {
			p.log.Warn("keeping the last good certificate", "error", err)
		}
	}
	return p.current, nil
}
