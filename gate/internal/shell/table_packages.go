package shell

const (
	// packageFiles are operands that a package manager takes for a file or a folder.
	packageFiles = ".* ~* *.rb *.json *.tgz *.tar *.gz *.zip *.whl *.gem *.deb *.rpm *.apk"
	npmOptions   = `-a --all --json -l --long -p --parseable --depth --prod --production --dev --omit --include --link --package-lock-only --workspaces --no-color
		--searchlimit --audit-level --location --ws --no-optional --compatible --format --sbom-format --sbom-type`
	npmSettings = "registry|prefix|cache|loglevel|save-exact|save-prefix|engine-strict|store-dir|node-linker"
	pipOptions  = "--format --user --local --all --exclude --exclude-editable --include-editable --not-required --files -f -e --editable -l"
)

var packageFamilies = []family{
	{
		commands: "npm", apart: true, flags: "-s --silent -g --global", folder: "--prefix -C", values: "-w --workspace", anywhere: true, options: npmOptions,
		others: "ci|dedupe|exec|init|install|link|pack|prune|publish|rebuild|run|start|test|uninstall|update|version",
		readers: []program{
			{commands: "ls|list|ll|la|why|explain|root|prefix|query, pkg get, cache ls"},
			{commands: "config get " + npmSettings + ", get " + npmSettings + ", run|run-script|version", operands: 1},
			{commands: "view|info|show|v|search|s|find|outdated|help|help-search, dist-tag|owner|org|team ls|list, access list packages|collaborators, access get status", packages: true, settings: ".npmrc"},
			{commands: "audit|whoami|ping|fund|stars|sbom, audit signatures", operands: 1, settings: ".npmrc"},
		},
		risks: []risk{
			{commands: "unpublish, dist-tag rm", class: destructive, reason: deletesPublished},
			{commands: "owner add|rm", class: identity, reason: changesAccess},
			{commands: "token", class: secret, reason: printsCredentials},
			{commands: "config|get", when: credentialKeys, class: secret, reason: "handles credentials"},
			{commands: "publish", class: network, reason: "uses the network"},
		},
	},
	{
		commands: "pnpm", apart: true, flags: "-s --silent -g --global -r --recursive -w --workspace-root", folder: "--prefix -C --dir", values: "--filter -F", anywhere: true,
		options: npmOptions + " -P -D", settings: ".pnpmfile.cjs .pnpmfile.mjs", others: "add|install|remove|update|publish|prune",
		readers: []program{
			{commands: "ls|list|ll|la|why|root|bin|prefix, licenses list|ls, store path|status, pkg get"},
			{commands: "config get " + npmSettings + ", run", operands: 1},
			{commands: "view|info|search|outdated", packages: true, settings: ".npmrc"},
			{commands: "audit", operands: 1, settings: ".npmrc"},
		},
		risks: []risk{{commands: "config|get", when: credentialKeys, class: secret, reason: "handles credentials"}},
	},
	{
		// A word that a major version lacks runs the project's script of that name, which takes one of these settings.
		commands: "yarn", flags: "-s --silent", folder: "--cwd", options: "--json -v --verbose -R --recursive -A --all", text: "--depth --pattern --level", settings: ".yarnrc .yarnrc.yml .yarn .pnp.cjs .pnp.js .npmrc",
		others:  "add|install|remove",
		readers: []program{{commands: "info|why|list|outdated", packages: true}, {commands: "-v|bin|audit, workspaces list|info, config get " + npmSettings, operands: 1}},
		risks:   []risk{{commands: "config", when: credentialKeys, class: secret, reason: "handles credentials"}},
	},
	{
		commands: "bun", options: "--all -g --global -r --recursive", others: "add|install|remove|update",
		readers: []program{{commands: "pm ls|bin|cache|hash|hash-print|untrusted|default-trusted", operands: 1}, {commands: "outdated", packages: true, settings: "bunfig.toml .npmrc"}},
	},
	{
		commands: "pip|pip3", flags: "-q --quiet -v --verbose --no-color --disable-pip-version-check --no-cache-dir --isolated", anywhere: true, options: pipOptions,
		others: "install|uninstall|download|wheel",
		readers: []program{
			{commands: "list", only: "-o --outdated -u --uptodate --pre", never: "-f"}, // which is --find-links there
			{commands: "show|freeze|check|inspect|debug, cache dir|info|list"},
			{commands: "hash", role: reads, text: "-a --algorithm"},
			{commands: "index versions", packages: true, only: "--pre", never: "-f"},
		},
		risks: []risk{{commands: "config", when: credentialKeys, class: secret, reason: "handles credentials"}},
	},
	{
		// `uv tree`, `export` and `lock` resolve the project, which may build it.
		commands: "uv", flags: "-q --quiet -v --verbose --offline --no-cache --no-progress", anywhere: true,
		options: "--format --system --files --exclude --exclude-editable -e --editable --strict --depth --invert --package --show-paths --only-installed --all-versions --bin",
		others:  "add|build|export|init|lock|publish|remove|run|sync|tree|venv, cache|pip|python|self|tool *",
		readers: []program{
			{commands: "pip list|show|freeze|check|tree, tool list|dir, python dir, cache dir|size, self version", only: "--short --output-format"},
			{commands: "python list|find|pin, version", operands: 1, only: "--short"},
			{commands: "tree", needs: "--frozen", only: "--frozen --no-dev"},
		},
		risks: []risk{{commands: "auth token", class: secret, reason: printsCredentials}},
	},
	{
		commands: "poetry", flags: "-q -v --no-ansi -n --no-interaction", anywhere: true, settings: ".poetry", others: "add|build|init|install|lock|new|publish|remove|update",
		options: "-t --tree --why --all --top-level --only --with --without --lock --path --full-path -s --short -p -e --executable --strict -T",
		readers: []program{{commands: "show|check|about|list, env info|list, source show, cache list"}, {commands: "version", operands: 1}},
		risks:   []risk{{commands: "config", when: credentialKeys + " http-basic*", class: secret, reason: "handles credentials"}},
	},
	{
		commands: "conda|mamba|micromamba", options: "--json -e --envs --export --explicit --base -i --info --revisions --no-pip --full-name", text: "-n --name",
		others:  "clean|create|install|remove|update",
		readers: []program{{commands: "list|info, env list", values: "-p --prefix"}, {commands: "search, repoquery search|depends|whoneeds", packages: true}},
		risks: []risk{
			{commands: "env remove", class: destructive, reason: "deletes an environment"},
			{commands: "remove|uninstall", when: "--all", class: destructive, reason: "deletes an environment"},
		},
	},
	{commands: "deno|swift|ruff|rye|pdm|pixi|kustomize|istioctl|packer|rclone|skopeo|crane|stern|hugo|golangci-lint", others: "help"},
	{commands: "ollama", others: "pull|run|serve", readers: []program{{commands: "list|ls|ps|show", only: "--modelfile --parameters --license", packages: true}}},
	{commands: "pipx", options: "--short --json --include-injected", others: "install|uninstall|upgrade", readers: []program{{commands: "list"}}},
	{
		commands: "cargo", flags: "-q --quiet -v --verbose --locked --frozen --offline", values: "--color", anywhere: true,
		options:  "--workspace --all-features --no-default-features --no-deps --format-version --message-format --limit --filter-platform",
		settings: ".cargo/config .cargo/config.toml rust-toolchain rust-toolchain.toml",
		others:   "add|bench|build|check|clean|doc|fetch|fix|init|install|new|package|publish|remove|run|test|uninstall|update|vendor",
		readers: []program{
			{commands: "version|locate-project|read-manifest|verify-project|pkgid|metadata"},
			{commands: "tree", only: "-d --duplicates --no-dedupe --depth --prefix --prune --target --invert --edges --package --features --format -i", text: "-e -p -F -f"},
			{commands: "search|info", packages: true},
			{commands: "fmt", role: reads, deep: "*", needs: "--check", only: "--check --all", text: "-p --package", operands: 1},
			{commands: "install", needs: "--list", only: "--list", operands: 1},
			{commands: "--list|-V", operands: 1},
		},
		risks: []risk{{commands: "yank", class: destructive, reason: deletesPublished}},
	},
	{
		commands: "rustup", options: "--installed -v --verbose", others: "default|install|update, component|target|toolchain *",
		readers: []program{{commands: "toolchain|target|component|override list, check"}},
		risks:   []risk{{commands: "self uninstall", class: destructive, reason: removesTools}},
	},
	{
		commands: "go", folder: "-C", others: "build|clean|fix|fmt|generate|get|install|run|test|vet, mod *",
		readers: []program{
			{commands: "version|doc, mod graph|why|verify", only: "-m -all -src -short -u -c -v", never: "*@*", apart: true},
			{commands: "list", only: "-m -json -deps -e -test -find", text: "-f -tags", never: "*@* -u"},
			{commands: "env", only: "-json -changed"},
			{commands: "help", only: "-"},
		},
	},
	{
		commands: "gem", options: "-a --all -l --local -r --remote -d --details -e --exact -i --installed --no-versions --prerelease -v --version", others: "install|uninstall|update|build",
		readers: []program{{commands: "list|search|info|outdated|contents|dependency|which", packages: true}},
		risks:   []risk{{commands: "yank", class: destructive, reason: deletesPublished}},
	},
	{
		// Its other commands evaluate the Gemfile.
		commands: "bundle|bundler", others: "install|update", settings: ".bundle/plugin", readers: []program{{commands: "version|-v", only: "-", operands: 1}},
		risks: []risk{
			{commands: "config", unless: "*", class: secret, reason: printsCredentials},
			{commands: "config", when: "list", class: secret, reason: printsCredentials},
		},
	},
	{
		commands: "composer", options: "--no-plugins --no-scripts -D --direct -t --tree -i --installed --locked --no-dev --format --strict -N --name-only",
		others: "install|update|require|remove", settings: "composer.json", // whose scripts and plugins run before any command
		readers: []program{{commands: "show|info|outdated|licenses|why|why-not|depends|prohibits|search|about|list|audit|suggests|fund"}},
		risks:   []risk{{commands: "config", when: credentialKeys + " *oauth* http-basic* bearer*", class: secret, reason: "handles credentials"}},
	},
	{
		commands: "dotnet", others: "add|build|clean|new|pack|publish|restore", options: "-g --global --local",
		readers: []program{{commands: "tool|workload|sln list, help|--info|--list-sdks|--list-runtimes", operands: 1}},
		risks: []risk{
			{commands: "ef database drop", class: destructive, reason: "drops a database"},
			{commands: "user-secrets list", class: secret, reason: printsCredentials},
		},
	},
	{
		commands: "brew", others: "install|reinstall|uninstall|upgrade|update|cleanup|link|unlink|pin|unpin|tap|untap",
		options: `--formula --formulae --cask --casks --json --installed --versions --multiple --pinned --full-name --tree --direct --recursive --include-build --include-optional
			--include-test --annotate --missing --desc --search --name --description --greedy --installed-on-request --installed-as-dependency --all -p -1 -l -r -t -v --verbose -q --quiet`,
		readers: []program{
			{commands: "list|ls|info|abv|search|desc|deps|uses|leaves|outdated|missing|options|cat|log|formulae|casks|commands|config|doctor|dr", packages: true},
			{commands: "services list|ls|info, --prefix|--cellar|--caskroom|--cache|--repository|--repo", packages: true},
			{commands: "tap|services|analytics|shellenv, analytics state", operands: 1},
			{commands: "tap-info"},
			{commands: "cleanup|autoremove", needs: "-n --dry-run", only: "-n --dry-run", packages: true},
		},
		risks: []risk{{commands: "uninstall|uninstal|remove|rm|autoremove|untap", unless: "-n --dry-run", class: destructive, reason: removesTools}},
	},
	{
		commands: "apt|apt-cache|apt-get|apt-mark", others: "install|remove|purge|update|upgrade",
		options: "--installed --upgradable --upgradeable --manual-installed -i -u -a --all-versions -n --names-only --full --recurse -q",
		readers: []program{{commands: "list|show|search|policy|depends|rdepends|madison|showpkg|showsrc|pkgnames|stats|showmanual|showauto|showhold"}},
		risks: []risk{
			{commands: "remove|purge|autoremove|autopurge", class: destructive, reason: removesTools},
			{commands: "", when: "remove purge autoremove autopurge", unless: "search show list policy", class: destructive, reason: removesTools}, // after flags
		},
	},
	{
		commands: "dnf|yum|microdnf", flags: "-q --quiet -C --cacheonly", anywhere: true, others: "install|remove|update|upgrade",
		options: "--installed --available --upgrades --updates --all --enabled --disabled --showduplicates --requires --whatrequires --whatprovides",
		readers: []program{{commands: "list|info|search|provides|whatprovides|repolist|repoquery|deplist|check-update, history|group|module list|info"}, {commands: "history", operands: 1}},
		risks: []risk{
			{commands: "remove|rm|erase|autoremove", class: destructive, reason: removesTools},
			{commands: "", when: "remove rm erase autoremove", unless: "search info list", class: destructive, reason: removesTools}, // after flags
		},
	},
	{
		commands: "apk", others: "add|del|update|upgrade", options: "-v -a --all -e -L -R -r -s -d -I --installed -u --upgradable -W --who-owns",
		readers: []program{{commands: "info|list|search|policy|version|stats"}},
		risks:   []risk{{commands: "", when: "del", class: destructive, reason: removesTools}},
	},
	{
		commands: "zypper", others: "install|remove|update", options: "-i --installed-only -s --details",
		readers: []program{{commands: "search|se|info|if|list-updates|lu|packages|patches|repos|lr|locks"}},
		risks:   []risk{{commands: "", when: "remove rm", class: destructive, reason: removesTools}},
	},
	{
		commands: "snap|flatpak", others: "install", options: "--all --app --runtime --columns",
		readers: []program{{commands: "list|info|find|search|version|services|connections|remotes|history"}},
		risks:   []risk{{commands: "remove|uninstall", class: destructive, reason: removesTools}},
	},
	{
		commands: "nvm|fnm|pyenv|rbenv|nodenv|asdf", others: "install|uninstall", options: "--bare --no-colors",
		readers: []program{{commands: "ls|list|current|versions|version|root|shims, plugin list", operands: 1}, {commands: "which|whence|where", packages: true}},
	},
}
