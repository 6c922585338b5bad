//go:build !linux

package peer

import "net/netip"

func supported() bool { return false }

func owner(_, _ netip.AddrPort) (uid uint32, found bool) { return 0, false }
