// Package peer tells which user of this machine made a TCP connection. Loopback alone proves nothing, as every user
// can connect to it.
package peer

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"os"
	"sync"
)

// maxCached bounds a [Cache], which is not told when a connection ends.
const maxCached = 1024

// ErrUnsupported reports a system on which every connection's user is [Unknown].
var ErrUnsupported = errors.New("this system cannot tell which user makes a connection")

// User is who made a connection.
type User uint8

// The users that are told apart. Root is not [Self]: it often forwards ports for others.
const (
	Unknown User = iota
	Self
	Root
	Other
)

// Supported returns [ErrUnsupported] or nil.
func Supported() error {
	if !supported() {
		return ErrUnsupported
	}
	return nil
}

// Loopback returns the address at which r arrived, or nil unless that is TCP on loopback.
func Loopback(r *http.Request) *net.TCPAddr {
	if local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); local != nil && local.IP.IsLoopback() {
		return local
	}
	return nil
}

// Of asks the system who sent r.
func Of(r *http.Request) User {
	local := Loopback(r)
	client, err := netip.ParseAddrPort(r.RemoteAddr)
	if local == nil || err != nil || !supported() {
		return Unknown
	}
	switch uid, found := owner(unmap(client), unmap(local.AddrPort())); {
	case !found:
		return Unknown
	case uid == uint32(os.Geteuid()):
		return Self
	case uid == 0:
		return Root
	}
	return Other
}

func unmap(a netip.AddrPort) netip.AddrPort { return netip.AddrPortFrom(a.Addr().Unmap(), a.Port()) }

// Cache asks the system once for each connection, under any [http.Server]. Its zero value is ready, and it is safe for
// concurrent use.
type Cache struct {
	mu    sync.RWMutex
	users map[connection]User
}

// connection is not just two addresses, as another user can get the same port later. Package net allocates a local
// address for each connection, so the pointer tells them apart.
type connection struct {
	local  *net.TCPAddr
	remote string
}

// Of returns who sent r.
func (c *Cache) Of(r *http.Request) User {
	key := connection{Loopback(r), r.RemoteAddr}
	c.mu.RLock()
	user := c.users[key]
	c.mu.RUnlock()
	if user != Unknown {
		return user
	}
	user = Of(r)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.users == nil || len(c.users) >= maxCached {
		c.users = map[connection]User{}
	}
	c.users[key] = user
	return user
}
