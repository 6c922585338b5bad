package store

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgservicefile"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/mcpgate/mcpgate/internal/web"
)

const tlsAdvice = "Postgres on another host must show a valid certificate: if a private authority signed it, add sslrootcert=FILE to the store's URL; " +
	"only on a network that you trust, add sslmode=disable"

// parseVerified is pgx.ParseConfig with verify-full as the default for every host but this machine.
// It reports whether that default applies to any.
func parseVerified(address string) (config *pgx.ConnConfig, byDefault bool, err error) {
	if config, err = pgx.ParseConfig(address); err != nil || choosesSSLMode(address) {
		return config, false, err
	}
	// Under the driver's own default, each host is listed with unverified TLS and then without any.
	hosts := append([]*pgconn.FallbackConfig{{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}}, config.Fallbacks...)
	hosts = slices.DeleteFunc(hosts, func(h *pgconn.FallbackConfig) bool { return h.TLSConfig == nil && !isLocal(h) })
	for _, h := range hosts {
		if !isLocal(h) {
			h.TLSConfig.InsecureSkipVerify, h.TLSConfig.VerifyPeerCertificate, h.TLSConfig.ServerName = false, nil, h.Host
			byDefault = true
		}
	}
	config.Fallbacks = hosts[1:]
	return config, byDefault, nil
}

func isLocal(h *pgconn.FallbackConfig) bool {
	network, _ := pgconn.NetworkAddress(h.Host, h.Port)
	return network == "unix" || web.IsLoopback(net.JoinHostPort(h.Host, "0"))
}

// explainTLS adds the way out to a failure that the default of verify-full has caused.
func explainTLS(err error) error {
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	if unverified || strings.Contains(err.Error(), "server refused TLS connection") { // The driver has no type for it.
		return fmt.Errorf("%w. %s", err, tlsAdvice)
	}
	return err
}

// choosesSSLMode looks where the driver does, and in its order, as the driver does not tell a
// chosen mode from its default.
func choosesSSLMode(address string) bool {
	_, rest, _ := strings.Cut(address, "://")
	if i := strings.IndexAny(rest, "@/"); i >= 0 && rest[i] == '@' { // a password may hold a question mark
		rest = rest[i:]
	}
	_, query, _ := strings.Cut(rest, "?")
	settings := map[string]string{"service": os.Getenv("PGSERVICE"), "servicefile": os.Getenv("PGSERVICEFILE")}
	for pair := range strings.SplitSeq(query, "&") {
		key, value, _ := strings.Cut(pair, "=")
		key, _ = url.PathUnescape(key) // The driver has checked the escapes.
		settings[key], _ = url.PathUnescape(value)
	}
	if mode, ok := settings["sslmode"]; ok {
		return mode != ""
	}
	if mode, ok := serviceSettings(settings["servicefile"], settings["service"])["sslmode"]; ok {
		return mode != ""
	}
	return os.Getenv("PGSSLMODE") != ""
}

// serviceSettings leaves errors to the driver, which has read the same file.
func serviceSettings(path, name string) map[string]string {
	if name == "" {
		return nil
	}
	home, _ := os.UserHomeDir()
	file, err := pgservicefile.ReadServicefile(cmp.Or(path, filepath.Join(home, ".pg_service.conf")))
	if err != nil {
		return nil
	}
	service, err := file.GetService(name)
	if err != nil {
		return nil
	}
	return service.Settings
}
