package address

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// A name in these lists stands for its subdomains too.
var (
	loopbackNames = []string{
		"localhost", "localhost.localdomain", "localhost6", "ip6-localhost", "ip6-loopback",
		"host.docker.internal", "host.containers.internal", "localtest.me", "lvh.me", "127.0.0.1.nip.io", "127.0.0.1.sslip.io",
	}
	privateNames = []string{"local", "internal", "lan", "home.arpa", "corp", "intranet"}
	// metadataHosts hand out a cloud machine's credentials.
	metadataHosts = []string{
		"169.254.169.254", "169.254.170.2", "169.254.170.23", "100.100.100.200", "fd00:ec2::254",
		"metadata.google.internal", "metadata.goog",
	}
)

func under(domains []string, host string) bool {
	return slices.ContainsFunc(domains, func(domain string) bool {
		rest, ok := strings.CutSuffix(host, domain)
		return ok && (rest == "" || strings.HasSuffix(rest, "."))
	})
}

// Loopback reports whether the address leads to this machine.
func (a Address) Loopback() bool {
	if ip, err := netip.ParseAddr(a.Host); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	return under(loopbackNames, a.Host)
}

// Private reports whether the address is on this machine or its local network.
func (a Address) Private() bool {
	if ip, err := netip.ParseAddr(a.Host); err == nil {
		shared := netip.PrefixFrom(netip.AddrFrom4([4]byte{100, 64}), 10)
		return a.Loopback() || ip.IsPrivate() || ip.IsLinkLocalUnicast() || shared.Contains(ip)
	}
	return a.Loopback() || under(privateNames, a.Host)
}

// Metadata reports whether the address is a cloud's metadata service.
func (a Address) Metadata() bool { return under(metadataHosts, a.Host) }

// Reaches reports whether connecting to a would arrive at listener.
func (a Address) Reaches(listener Address) bool {
	return a.Port == listener.Port && (a.Host == listener.Host || a.Loopback() && listener.Loopback())
}

// Mentioned reports whether free text, such as code, names the address with its port.
func (a Address) Mentioned(text string) bool {
	const longestHost = 255
	port := ":" + strconv.Itoa(a.Port)
	for {
		before, after, found := strings.Cut(text, port)
		if !found {
			return false
		}
		before = before[max(0, len(before)-longestHost):]
		host := before[strings.LastIndexAny(before, " \t\n/\\@'\"`=(,")+1:]
		if (after == "" || after[0] < '0' || after[0] > '9') && split(host+port, 0).Reaches(a) {
			return true
		}
		text = after
	}
}
