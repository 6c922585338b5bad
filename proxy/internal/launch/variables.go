package launch

// The variables that a server inherits from us, in upper case. A trailing *
// matches any ending. None may be one that usually holds a credential.
var (
	// portableVariables make sense anywhere, even in a container.
	portableVariables = []string{
		"LANG", "LANGUAGE", "LC_*", "TZ",
		"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
	}

	// systemVariables describe this computer and its user.
	systemVariables = []string{
		"PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NIX_SSL_CERT_FILE",
		"APPDATA", "LOCALAPPDATA", "USERPROFILE", "USERNAME", "USERDOMAIN", "HOMEDRIVE", "HOMEPATH",
		"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "OS", "PROCESSOR_ARCHITECTURE",
		"PROGRAMDATA", "PROGRAMFILES*", "PROGRAMW6432",
	}

	// sessionVariables point at folders and sockets that a sandbox lacks.
	sessionVariables = []string{
		"TMPDIR", "TMP", "TEMP", "XDG_*",
		"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "SSH_AUTH_SOCK",
		"CLAUDE_PROJECT_DIR", // which Claude Code gives to its servers
	}
)
