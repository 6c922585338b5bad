package shell

const ipObjects = "a|addr|address|l|link|r|ro|route|n|neigh|neighbor|neighbour|ru|rule|maddr|maddress|netconf|netns|tunnel|tuntap"

var systemFamilies = []family{
	{
		// `show` and `cat` print a unit's environment.
		commands: "systemctl", anywhere: true, risky: "-H --host -M --machine --root", values: "-t --type --state",
		flags:   "--user --system --no-pager --no-legend --plain --all -a -l --full --failed -q --quiet",
		options: "--reverse --lines --output --show-types --wait --before --after --recursive", text: "-n -o", others: "start|stop|restart|reload|enable|disable|show|cat",
		readers: []program{
			{commands: `status|is-active|is-enabled|is-failed|is-system-running|get-default|list-units|list-unit-files|list-timers|list-sockets|list-jobs,
				list-dependencies|list-paths|list-automounts|list-machines`},
			{commands: "show", script: "-p --property", only: "--value", harmless: namesPlainProperties},
			{commands: "", operands: 1},
		},
		risks: []risk{
			{commands: "start|stop|restart|reload|enable|disable|mask|unmask|kill|isolate|reboot|poweroff|halt|daemon-reload", class: privileged, reason: administers},
			{commands: "show-environment", class: secret, reason: printsCredentials},
		},
	},
	{
		commands: "hostnamectl|timedatectl|localectl|loginctl|resolvectl|networkctl", options: "--no-pager --no-legend", others: "status",
		readers: []program{{commands: "status|show|list|list-timezones|list-locales|list-keymaps|list-x11-*|list-sessions|list-users|list-seats|show-session|show-user|show-timesync|timesync-status|statistics"}, {commands: "", operands: 1}},
	},
	{commands: "systemd-analyze", options: "--no-pager", readers: []program{{commands: "time|blame|critical-chain|security|calendar|timespan"}, {commands: "", operands: 1}}},
	{
		// ip takes any start of a word for it, and `ip link s` is set.
		commands: "ip", flags: "-4 -6 -br -brief -c -color -d -details -j -json -o -oneline -p -pretty -s -stats -h -human --json --brief --color --details", options: "-",
		readers: []program{
			{commands: ipObjects, operands: 1},
			{commands: ipObjects + " show|sh|list|ls, a|addr s, r|ro|route get|g|l, n|neigh|neighbor|neighbour get"},
		},
		risks: []risk{{commands: "", when: "del delete flush down", unless: "show list", class: privileged, reason: administers}},
	},
	{
		// `print`, and `list` with a label, show a job's environment.
		commands: "launchctl", options: "-",
		readers: []program{{commands: "list|version|managername|manageruid|managerpid", operands: 1}, {commands: "print-disabled|blame|error|help"}},
		risks: []risk{
			{commands: "load|unload|bootout|bootstrap|remove|disable|reboot", class: privileged, reason: administers},
			{commands: "getenv", when: credentialKeys + " *secret* *key*", class: secret, reason: printsCredentials},
		},
	},
	{
		// Other makers' apps keep tokens in their domains.
		commands: "defaults", flags: "-currentHost", options: "-g -globalDomain",
		readers: []program{{commands: "domains|read-type|help"}, {commands: "read com.apple.*|NSGlobalDomain"}, {commands: "read", needs: "-g -globalDomain"}},
		risks: []risk{
			{commands: "delete", class: destructive, reason: "deletes settings"},
			{commands: "read", when: credentialKeys + " *secret* *apikey*", class: secret, reason: printsCredentials},
		},
	},
	{
		commands: "diskutil", options: "-plist -all",
		readers: []program{{commands: "list|info|information|listFilesystems|activity, apfs|cs|coreStorage|appleRAID list, apfs listSnapshots|listUsers"}},
		risks:   []risk{{commands: "", when: "erase* secureerase zerodisk randomdisk reformat partitiondisk delete*", class: destructive, reason: erasesDisk}},
	},
	{commands: "tmutil", options: "-", readers: []program{{commands: "status|version|listbackups|latestbackup|destinationinfo|listlocalsnapshots|listlocalsnapshotdates|isexcluded"}},
		risks: []risk{{commands: "delete*|thinlocalsnapshots", class: destructive, reason: "deletes backups"}}},
	{commands: "fdesetup", options: "-", readers: []program{{commands: "status", operands: 1}}},
	{commands: "hdiutil", options: "-plist", readers: []program{{commands: "info", operands: 1}}},
	{commands: "security", options: "-v -a -Z", text: "-p -c", readers: []program{{commands: "list-keychains|default-keychain|find-identity", operands: 1}}},
	{commands: "gsettings", options: "-", readers: []program{{commands: "list-schemas|list-keys|list-children|describe|range"}}},
	{
		// A connection's own listing holds its secrets only with --show-secrets.
		commands: "nmcli", flags: "-t --terse -p --pretty", values: "-f --fields -g --get-values", options: "--active",
		readers: []program{{commands: "general|device|dev|d|connection|con|c|radio, general status, device|dev|d wifi", operands: 1},
			{commands: "device|dev|d status|show, connection|con|c show, device|dev|d wifi list"}},
		risks: []risk{{commands: "device|dev|d wifi show-password", class: secret, reason: printsCredentials}},
	},
	{commands: "log", options: "--info --debug --last --start --end --style --process --level", text: "--predicate", readers: []program{{commands: "show|stream"}}},
	{commands: "zfs|zpool", options: "-H -p -r -v -x -t -s -d", text: "-o", readers: []program{{commands: "list|status|get|version"}},
		risks: []risk{{commands: "destroy|rollback", class: destructive, reason: erasesDisk}}},
	{
		commands: "getent", options: "-", readers: []program{{commands: "passwd|group|services|protocols|rpc"}},
		risks: []risk{{commands: "shadow|gshadow", class: secret, reason: printsCredentials}},
	},
	{
		commands: "openssl",
		readers: []program{
			{commands: "version|help|ciphers", only: "-a -v -d", operands: 1},
			{commands: "x509|req|crl", role: reads, needs: "-noout", values: "-in", never: "*://*", text: "-inform -ext -checkend", operands: 1, apart: true,
				only: "-noout -text -dates -startdate -enddate -subject -issuer -serial -fingerprint -sha1 -sha256 -pubkey -modulus -hash -purpose -email -ocsp_uri -verify"},
			{commands: "dgst|md5|sha1|sha256|sha512", role: reads, only: "-md5 -sha1 -sha256 -sha384 -sha512 -r -hex", apart: true},
		},
		risks: []risk{{commands: "s_client", class: network, reason: "uses the network"}},
	},
}
