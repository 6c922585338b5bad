package store

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

func isolateFromPostgresSettings(t *testing.T) (home string) {
	home = t.TempDir()
	for name, value := range map[string]string{"HOME": home, "USERPROFILE": home, "PGSSLMODE": "", "PGSSLROOTCERT": "", "PGSERVICE": "", "PGSERVICEFILE": "", "PGHOST": ""} {
		t.Setenv(name, value)
	}
	return home
}

func TestOtherHostsAreVerifiedUnlessAModeIsChosen(t *testing.T) {
	const verified, preferred = "db.test:verified", "db.test:unverified db.test:plain"
	for _, c := range []struct{ url, env, want string }{
		{"u@db.test/d", "", verified},
		{"u:p?sslmode=disable@db.test/d?application_name=sslmode", "", verified},
		{"u@db.test/d?sslmode=", "PGSSLMODE=disable", verified},
		{"u@db.test/d?ssl=true", "", verified},
		{"u@db.test/d?sslnegotiation=direct", "", verified},
		{"u@db.test/d?sslsni=0", "", verified},
		{"u@localhost/d?host=db.test", "", verified},
		{"u@/d", "PGHOST=db.test", verified},
		{"u@/d?service=bare", "", verified},
		{"u@db.test,[::1],192.0.2.1/d", "", verified + " ::1:unverified ::1:plain 192.0.2.1:verified"},
		{"u@localhost,db.test/d", "", "localhost:unverified localhost:plain " + verified},
		{"u@/d?host=/run/postgresql,db.test", "", "/run/postgresql:plain " + verified},
		{"u@db.test/d?sslmode=disable", "", "db.test:plain"},
		{"u@db.test/d?sslmode=require", "", "db.test:unverified"},
		{"u@db.test/d?ssl%6dode=prefer", "", preferred},
		{"u@db.test/d", "PGSSLMODE=prefer", preferred},
		{"u@/d?service=lax", "", preferred},
		{"u@/d", "PGSERVICE=lax", preferred},
	} {
		t.Run(c.url, func(t *testing.T) {
			services := filepath.Join(isolateFromPostgresSettings(t), ".pg_service.conf")
			if err := os.WriteFile(services, []byte("[bare]\nhost=db.test\n[lax]\nhost=db.test\nsslmode=prefer\n"), 0o600); err != nil {
				t.Fatal(err)
			}
			if name, value, ok := strings.Cut(c.env, "="); ok {
				t.Setenv(name, value)
			}
			config, _, err := parseVerified("postgres://" + c.url)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, h := range append([]*pgconn.FallbackConfig{{Host: config.Host, TLSConfig: config.TLSConfig}}, config.Fallbacks...) {
				switch {
				case h.TLSConfig == nil:
					got = append(got, h.Host+":plain")
				case !h.TLSConfig.InsecureSkipVerify && h.TLSConfig.ServerName == h.Host:
					got = append(got, h.Host+":verified")
				default:
					got = append(got, h.Host+":unverified")
				}
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("tries %q, want %q", got, c.want)
			}
		})
	}
}

// greetAsPostgres answers the request for TLS, and lets in whoever gets as far as naming a user.
func greetAsPostgres(conn net.Conn, config *tls.Config) {
	defer func() { _ = conn.Close() }()
	message := make([]byte, 1024)
	_, _ = io.ReadFull(conn, message[:8])
	var stream io.ReadWriter = conn
	if config == nil {
		_, _ = conn.Write([]byte("N"))
	} else {
		_, _ = conn.Write([]byte("S"))
		stream = tls.Server(conn, config)
	}
	if _, err := stream.Read(message); err == nil {
		_, _ = stream.Write([]byte("R\x00\x00\x00\x08\x00\x00\x00\x00Z\x00\x00\x00\x05I"))
		_, _ = io.Copy(io.Discard, stream)
	}
}

func TestOnlyAValidCertificateIsAccepted(t *testing.T) {
	signer := httptest.NewTLSServer(nil) // for its certificate, which names example.com
	defer signer.Close()
	authority := filepath.Join(isolateFromPostgresSettings(t), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signer.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	offered := &tls.Config{Certificates: signer.TLS.Certificates}
	for _, c := range []struct {
		host, query string
		server      *tls.Config
		connects    bool
	}{
		{"example.com", "sslrootcert=" + authority, offered, true},
		{"example.com", "sslmode=require", offered, true},
		{"example.com", "", offered, false},
		{"other.test", "sslrootcert=" + authority, offered, false},
		{"example.com", "sslrootcert=" + authority, nil, false},
	} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				go greetAsPostgres(conn, c.server)
			}
		}()
		config, _, err := parseVerified(fmt.Sprintf("postgres://u@%s:%d/d?%s", c.host, listener.Addr().(*net.TCPAddr).Port, c.query))
		if err != nil {
			t.Fatal(err)
		}
		config.LookupFunc = func(context.Context, string) ([]string, error) { return []string{"127.0.0.1"}, nil }
		conn, err := pgconn.ConnectConfig(t.Context(), &config.Config)
		if err == nil {
			_ = conn.Close(t.Context())
		}
		if (err == nil) != c.connects || err != nil && !strings.Contains(explainTLS(err).Error(), "sslrootcert=FILE") {
			t.Errorf("%s?%s, TLS offered %t: %v", c.host, c.query, c.server != nil, err)
		}
		_ = listener.Close()
	}
}
