package files

import (
	"path/filepath"
	"slices"
	"strings"
)

// Where programs keep credentials. All but systemSecrets are below the home folder.
var (
	// homeSecrets hold little else. The gate guards them, their values are masked, and a sandbox hides them.
	homeSecrets = []string{
		".aws", ".ssh", ".kube", ".kube/config", ".azure", ".config/gcloud", ".config/gcloud/application_default_credentials.json",
		".netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".git-credentials", ".vault-token",
		".config/gh/hosts.yml", ".config/rclone/rclone.conf", ".config/git/credentials", ".docker/config.json",
		".m2/settings.xml", ".gradle/gradle.properties", ".cargo/credentials.toml", ".gem/credentials", ".composer/auth.json",
		".terraform.d/credentials.tfrc.json", ".dbt/profiles.yml", ".oci/config", ".codex/auth.json", ".claude/.credentials.json",
		".cache/huggingface/token", ".local/share/keyrings", "Library/Keychains",
	}
	// homeMasked are settings that may hold a secret, which is masked.
	homeMasked = []string{".claude/settings.json", ".claude/settings.local.json"}
	// homeHidden are what else a sandbox hides. Where it can be, an entry is a folder, as the server restarts when one is replaced.
	homeHidden = []string{
		".gnupg", ".password-store", ".config/op", ".config/sops", ".oci", ".config/doctl", ".fly", ".config/rclone", ".s3cfg", ".boto",
		".docker", ".config/containers/auth.json", ".terraformrc", ".config/gh", ".config/glab-cli", ".config/github-copilot", ".cargo/credentials",
		".pg_service.conf", ".mylogin.cnf", ".dbt", ".databrickscfg", ".snowsql", ".env",
		".claude", ".codex", ".gemini", ".cursor", ".codeium", ".copilot", ".config/Claude", ".config/Code", ".config/zed",
		".mozilla", ".thunderbird", ".config/google-chrome", ".config/chromium", ".config/BraveSoftware", ".config/microsoft-edge",
	}
	systemSecrets = []string{
		"/etc/shadow", "/etc/ssl/private", "/etc/kubernetes/admin.conf", "/root/.ssh", "/run/secrets", "/var/run/secrets", "/proc/self/environ", "/proc/1/environ",
	}
)

// SecretPlaces lists the files and folders of a user in which to look for secrets to mask.
func SecretPlaces(home string) []string {
	places := slices.Concat(homeSecrets, homeMasked)
	for i, name := range places {
		places[i] = filepath.Join(home, name)
	}
	return places
}

// HiddenInHome lists what a sandbox hides, relative to the home folder. No entry is inside another.
func HiddenInHome() []string {
	all := slices.Concat(homeSecrets, homeHidden)
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		return slices.ContainsFunc(all, func(outer string) bool { return outer != name && Within(outer, name) })
	})
}

// NearSecret reports whether a pattern, or a recursive read, takes in a place where programs keep credentials.
func (p *Place) NearSecret(foldedHome string, recursive bool) bool {
	takesIn := func(place string) bool { return recursive && p.Holds(place) || p.Under(place) }
	return (recursive || p.Glob) && (slices.ContainsFunc(systemSecrets, takesIn) ||
		slices.ContainsFunc(homeSecrets, func(name string) bool { return takesIn(foldedHome + "/" + strings.ToLower(name)) }))
}
