package console

import (
	"encoding/binary"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"runtime"
	"strconv"
	"strings"
)

// fromSameUser reports whether this user, or root, made the connection. A link that opens the browser is on a
// command line, which other users can read. Only Linux tells who owns a socket.
func fromSameUser(r *http.Request) bool {
	if runtime.GOOS != "linux" {
		return true
	}
	client, err := netip.ParseAddrPort(r.RemoteAddr)
	local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if err != nil || !ok {
		return false
	}
	for _, name := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(name) // tcp6 is absent without IPv6
		if owner, found := socketOwner(string(table), client, local.AddrPort()); found {
			return owner == "0" || owner == strconv.Itoa(os.Geteuid())
		}
		// An IPv6 socket can connect to an IPv4 address.
		client = netip.AddrPortFrom(netip.AddrFrom16(client.Addr().As16()), client.Port())
	}
	return false
}

// socketOwner finds the uid of the established socket from one address to another, in a table of proc_net(5).
func socketOwner(table string, from, to netip.AddrPort) (uid string, found bool) {
	const local, remote, state, owner, established = 1, 2, 3, 7, "01"
	target := to.Addr().Unmap()
	if from.Addr().Is6() {
		target = netip.AddrFrom16(target.As16())
	}
	wantLocal, wantRemote := procAddress(from), procAddress(netip.AddrPortFrom(target, to.Port()))
	for line := range strings.Lines(table) {
		f := strings.Fields(line)
		if len(f) > owner && f[local] == wantLocal && f[remote] == wantRemote && f[state] == established {
			return f[owner], true
		}
	}
	return "", false
}

func procAddress(address netip.AddrPort) string {
	var text []byte
	for words := address.Addr().AsSlice(); len(words) > 0; words = words[4:] {
		text = fmt.Appendf(text, "%08X", binary.NativeEndian.Uint32(words))
	}
	return fmt.Sprintf("%s:%04X", text, address.Port())
}
