package inspect

import (
	"strconv"
	"strings"

	"github.com/mcpgate/mcpgate/gate/internal/address"
	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// hosts reads one host or a list of them. Each may be reached on any port given beside it.
func (in *inspection) hosts(text string) {
	in.unexplained = true
	for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || r == ',' || r == ';' }) {
		in.contactOnPorts(address.Parse(name))
	}
}

func (in *inspection) contactOnPorts(hosts []address.Address) {
	in.contact(hosts, &in.targets)
	for _, host := range hosts {
		for _, host.Port = range in.context.ports {
			if in.tool.Guard.isConsole(host) {
				in.forbid(reachesConsole)
			}
		}
	}
}

// connection reads a database's connection string, which may also be a file.
func (in *inspection) connection(text string, role argument.Role, dirs []string) {
	if hosts := address.InConnectionString(text); len(hosts) > 0 {
		in.unexplained = true
		in.contactOnPorts(hosts)
	} else if in.unexplained = in.unexplained || !role.Harmless; !in.guess(text, role, dirs) && !role.Harmless {
		in.left.setting = in.argument
	}
}

// ports appends the numbers in a value, which may be text or a list.
func ports(list []int, value wire.JSON) []int {
	const most = 64
	for field := range strings.FieldsFuncSeq(string(value), func(r rune) bool { return strings.ContainsRune(`[]", `, r) }) {
		if port, err := strconv.ParseFloat(field, 64); err == nil && len(list) < most {
			list = append(list, int(port))
		}
	}
	return list
}
