package peer

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/mcpgate/mcpgate/internal/testing/need"
)

// connect returns the client's end of a new connection, and a request that came over it.
func connect(t testing.TB, address string) (*net.TCPConn, *http.Request) {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	need.Available(t, "IPv4 and IPv6 on loopback", err)
	defer func() { _ = listener.Close() }()
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	server, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = client.Close(), server.Close() })
	return client.(*net.TCPConn), request(server.LocalAddr(), server.RemoteAddr().String())
}

func request(local net.Addr, remote string) *http.Request {
	r := httptest.NewRequestWithContext(context.WithValue(context.Background(), http.LocalAddrContextKey, local), http.MethodGet, "/", nil)
	r.RemoteAddr = remote
	return r
}

func TestAnOpenSocketHasAnOwnerAndAClosedOneHasNone(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "127.0.0.2:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			client, r := connect(t, address)
			from, to := unmap(client.LocalAddr().(*net.TCPAddr).AddrPort()), unmap(Loopback(r).AddrPort())
			want := func(state string, user User) {
				t.Helper()
				asked, err := askKernel(from, to)
				listed := searchProc(from, to)
				if got := Of(r); got != user || (listed.inode != 0) != (user == Self) || err == nil && user == Self && asked != listed {
					t.Errorf("%s: got user %d, want %d; the kernel says %v, and /proc %v", state, got, user, asked, listed)
				}
			}
			want("open", Self)
			_ = client.CloseWrite()
			want("half closed", Self)
			_ = client.Close()
			want("closed", Unknown)
		})
	}
}

func TestAnIPv6SocketThatReachesAnIPv4Address(t *testing.T) {
	listener := httptest.NewServer(nil)
	defer listener.Close()
	fd, err := unix.Socket(unix.AF_INET6, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	need.Available(t, "IPv4 and IPv6 on loopback", err)
	defer func() { _ = unix.Close(fd) }()
	to := listener.Listener.Addr().(*net.TCPAddr)
	if err := unix.Connect(fd, &unix.SockaddrInet6{Addr: to.AddrPort().Addr().As16(), Port: to.Port}); err != nil {
		t.Fatal(err)
	}
	name, _ := unix.Getsockname(fd)
	from := &net.TCPAddr{IP: to.IP, Port: name.(*unix.SockaddrInet6).Port}
	if Of(request(to, from.String())) != Self || searchProc(unmap(from.AddrPort()), unmap(to.AddrPort())).inode == 0 {
		t.Error("its owner was not found")
	}
}

func TestOurListenerIsNotTakenForAClient(t *testing.T) {
	listener := httptest.NewServer(nil)
	defer listener.Close()
	_, r := connect(t, "127.0.0.1:0")
	if got := Of(request(Loopback(r), listener.Listener.Addr().String())); got != Unknown {
		t.Errorf("got user %d", got)
	}
}

func TestAConnectionIsLookedUpOnceAndAReusedPortAgain(t *testing.T) {
	client, r := connect(t, "127.0.0.1:0")
	var cache Cache
	first := cache.Of(r)
	_ = client.Close()
	sameAddress := *Loopback(r)
	if again, later := cache.Of(r), cache.Of(request(&sameAddress, r.RemoteAddr)); first != Self || again != Self || later != Unknown {
		t.Errorf("got users %d, %d and %d", first, again, later)
	}
}

func BenchmarkOf(b *testing.B) {
	_, r := connect(b, "127.0.0.1:0")
	for name, of := range map[string]func(*http.Request) User{"first": Of, "later": new(Cache).Of} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if of(r) != Self {
					b.Fatal("not user", os.Geteuid())
				}
			}
		})
	}
}
