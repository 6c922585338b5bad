package console

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

const (
	// The ports lie below those that systems hand out to outgoing connections.
	firstPort, portRange = 20000, 12000
	portCount            = 4

	portFile = "console.port"
)

// Addresses lists every host:port at which the console of this state folder may be reached. It does no I/O.
func Addresses(stateDir string) []string {
	var addresses []string
	for _, port := range candidatePorts(stateDir) {
		for _, host := range []string{"localhost", "127.0.0.1", "::1"} {
			addresses = append(addresses, net.JoinHostPort(host, strconv.Itoa(port)))
		}
	}
	return addresses
}

func candidatePorts(stateDir string) []int {
	sum := sha256.Sum256([]byte(filepath.Clean(stateDir)))
	start := int(binary.BigEndian.Uint16(sum[:]))
	ports := make([]int, portCount)
	for i := range ports {
		ports[i] = firstPort + (start+i*portRange/portCount)%portRange
	}
	return ports
}

// urlOf names localhost, as passkeys do not work with an IP address.
func urlOf(port int) string {
	return fmt.Sprintf("http://localhost:%d/", port)
}

func lastPort(stateDir string) (int, error) {
	text, err := os.ReadFile(filepath.Join(stateDir, portFile))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(string(text))
}

// listen prefers the port last used, where an open page will look.
func listen(stateDir string) (int, []net.Listener, error) {
	ports := candidatePorts(stateDir)
	if last, err := lastPort(stateDir); err == nil {
		if i := slices.Index(ports, last); i > 0 {
			ports[0], ports[i] = ports[i], ports[0]
		}
	}
	var failures []error
	for _, port := range ports {
		listeners, err := listenOnLocalhost(port)
		if err == nil {
			return port, listeners, nil
		}
		failures = append(failures, err)
	}
	return 0, nil, fmt.Errorf("the console needs one of these ports to be free: %w", errors.Join(failures...))
}

// listenOnLocalhost takes the port on both loopback addresses, as a browser may bring its sign-in to either.
func listenOnLocalhost(port int) ([]net.Listener, error) {
	v4, err := net.Listen("tcp4", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, err
	}
	v6, err := net.Listen("tcp6", fmt.Sprintf("[::1]:%d", port))
	switch {
	case err == nil:
		return []net.Listener{v4, v6}, nil
	case !hasIPv6():
		return []net.Listener{v4}, nil
	}
	return nil, errors.Join(err, v4.Close())
}

func hasIPv6() bool {
	probe, err := net.Listen("tcp6", "[::1]:0")
	if err == nil {
		_ = probe.Close()
	}
	return err == nil
}
