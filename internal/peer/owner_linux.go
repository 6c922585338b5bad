package peer

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	// overflowUID stands for every user whom our user namespace does not map.
	overflowUID = 65534
	tcpListen   = 10
)

var supported = sync.OnceValue(func() bool {
	if os.Geteuid() == overflowUID {
		if mapped, _ := os.ReadFile("/proc/self/uid_map"); !strings.Contains(string(mapped), "4294967295") {
			return false
		}
	}
	_, err := os.Stat("/proc/net/tcp")
	return err == nil
})

// socket is what the kernel says of one end of a connection.
type socket struct {
	uid, inode uint32
}

// owner finds who holds the socket that leads from one address to another. One that has been closed has no inode, and
// the kernel may list it as root's.
func owner(from, to netip.AddrPort) (uid uint32, found bool) {
	s, err := askKernel(from, to)
	if err != nil { // sock_diag is an optional module, and a service may be denied netlink
		s = searchProc(from, to)
	}
	return s.uid, s.inode != 0
}

// diagRequest and diagReply are inet_diag_req_v2 and inet_diag_msg of sock_diag(7), each behind its netlink header.
type diagRequest struct {
	Header                 unix.NlMsghdr
	Family, Protocol, _, _ uint8
	States                 uint32
	ID                     diagID
}

type diagReply struct {
	Header         unix.NlMsghdr
	_, State, _, _ uint8
	ID             diagID
	_              [3]uint32
	UID, Inode     uint32
}

type diagID struct {
	FromPort, ToPort [2]byte
	From, To         [16]byte
	Interface        uint32
	Cookie           uint64
}

// askKernel looks one socket up, where /proc would list them all.
func askKernel(from, to netip.AddrPort) (socket, error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return socket{}, err
	}
	defer func() { _ = unix.Close(fd) }()
	const anyCookie = ^uint64(0)
	request := diagRequest{Family: unix.AF_INET, Protocol: unix.IPPROTO_TCP, States: ^uint32(0), ID: diagID{Cookie: anyCookie}}
	request.Header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	if from.Addr().Is6() {
		request.Family = unix.AF_INET6
	}
	binary.BigEndian.PutUint16(request.ID.FromPort[:], from.Port())
	binary.BigEndian.PutUint16(request.ID.ToPort[:], to.Port())
	copy(request.ID.From[:], from.Addr().AsSlice())
	copy(request.ID.To[:], to.Addr().AsSlice())
	message, _ := binary.Append(nil, binary.NativeEndian, request) // its size is fixed
	if err := unix.Sendto(fd, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return socket{}, err
	}
	message = make([]byte, 1024)
	n, _, err := unix.Recvfrom(fd, message, unix.MSG_DONTWAIT) // the kernel has answered during the send
	if err != nil {
		return socket{}, err
	}
	var reply diagReply
	_, err = binary.Decode(message[:n], binary.NativeEndian, &reply)
	// Without such a connection, the kernel answers with whatever listens on its port.
	if err != nil || reply.Header.Type != unix.SOCK_DIAG_BY_FAMILY || reply.State == tcpListen {
		return socket{}, unix.ENOENT
	}
	return socket{reply.UID, reply.Inode}, nil
}

// searchProc reads the tables of proc_net(5).
func searchProc(from, to netip.AddrPort) socket {
	const local, remote, uid, inode = 1, 2, 7, 9
	for _, name := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(name) // tcp6 is absent without IPv6
		wantLocal, wantRemote := procAddress(from), procAddress(to)
		for line := range strings.Lines(string(table)) {
			if f := strings.Fields(line); len(f) > inode && f[local] == wantLocal && f[remote] == wantRemote {
				user, err := strconv.ParseUint(f[uid], 10, 32)
				if node, _ := strconv.ParseUint(f[inode], 10, 32); err == nil && node != 0 {
					return socket{uint32(user), uint32(node)}
				}
			}
		}
		// An IPv6 socket can connect to an IPv4 address.
		from, to = as6(from), as6(to)
	}
	return socket{}
}

func as6(a netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom16(a.Addr().As16()), a.Port())
}

func procAddress(address netip.AddrPort) string {
	var text []byte
	for words := address.Addr().AsSlice(); len(words) > 0; words = words[4:] {
		text = fmt.Appendf(text, "%08X", binary.NativeEndian.Uint32(words))
	}
	return fmt.Sprintf("%s:%04X", text, address.Port())
}
