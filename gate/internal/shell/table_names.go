package shell

import "github.com/mcpgate/mcpgate/internal/lexicon"

const posixShells = "sh bash dash ash zsh ksh"

var (
	// POSIXShells read a script as this package does.
	POSIXShells = lexicon.NewSet(posixShells)
	shells      = posixShells + " mksh fish csh tcsh"
	// interpreters run whatever they are given, so no grant for them is narrow.
	interpreters = lexicon.NewSet(`python pypy ipython node nodejs deno bun tsx ts-node ruby irb perl php lua luajit rscript julia java groovy tclsh expect
		osascript pwsh powershell cmd awk gawk mawk nawk sed find vi vim nvim emacs ed gdb read mapfile readarray getopts unset shopt hash enable source eval trap alias ssh su script tmux screen
		psql mysql mariadb sqlite duckdb sqlcmd mongo mongosh redis-cli curl wget nc ncat socat tar rsync`)
	// taskRunners are granted with the name of the task, or of the setting. A colon stands for a space.
	taskRunners = "make just task rake gradle mvn npm:run pnpm:run yarn:run git:config:set"
	// testRunners are the interpreters that are granted as `go test` is, if given no flags but testFlags.
	testRunners = "node:--test deno:test bun:test"
	testFlags   = "--test-only --test-name-pattern --test-skip-pattern --test-concurrency --test-timeout --filter"
	archivers   = "tar zip 7z rsync scp rclone cpio"
	// Copiers give files new names.
	Copiers = lexicon.NewSet("cp mv ln install rsync scp ditto")
	// Packers put files in an archive.
	Packers = lexicon.NewSet("tar bsdtar zip 7z 7za jar")
	// environmentReads are how other languages read a variable.
	environmentReads = "*environ* *getenv* *process.env* *env[* *env{*"
	// awkRisks and jqLoaders let a script open or run something.
	awkRisks  = lexicon.NewSet("system getline ENVIRON ARGV SYMTAB PROCINFO extension @")
	jqLoaders = "import include load load_str load_xml load_props load_base64 strload eval system"
	// recorders change something, but never the files that they are given.
	recorders = "git:add git:stage git:commit"
	// selfContained programs print only what they are given, or what is in the folders that they name or run in.
	selfContained = "echo printf true false : exit set cd pushd pwd basename dirname seq expr tr sleep date find git"
	// scriptFlags give a wrapper a script in place of a command.
	scriptFlags = "-S --split-string -c --call"

	// versioned programs do nothing else when given --version or --help alone. Not so flake8 or tflint, which load the project's plugins.
	versioned = lexicon.NewSet(`git gh node npm pnpm deno bun python python3 pip pip3 uv poetry ruby gem bundle perl php composer java javac kotlin
		go gofmt cargo rustc rustup gcc g++ cc clang make cmake ninja dotnet swift tsc docker podman docker-compose kubectl helm
		terraform aws gcloud az psql mysql sqlite3 redis-cli curl wget jq yq rg sed awk tar find bash zsh brew apt conda ruff black mypy
		env grep tree fd gzip unzip rsync eslint prettier rustfmt golangci-lint shellcheck protoc pandoc duckdb mongosh pg_dump nvm pyenv
		ls cat cp mv rm mkdir chmod ln sort head tail cut diff patch xargs wc stat du df date ps top less vim nvim tmux gpg zip xz zstd bat fzf fish clang++ ld gdb lldb
		rpm dpkg pacman journalctl sysctl nginx redis-server mysqldump sqlcmd mongod ansible ansible-playbook ansible-lint isort pyright pre-commit
		virtualenv pipenv hatch twine corepack npx uvx meson kotlinc scala elixir ghc julia zig hadolint trivy yamllint
		terragrunt just direnv pg_restore vercel netlify wrangler firebase supabase nvcc
		base64 basename chown comm dd dirname expr file fmt free gawk gunzip hexdump id install join kill lsblk lscpu man md5sum mktemp mount nl nm objdump od paste
		readelf readlink realpath rmdir seq sha256sum shred sleep split ss strings strace tee timeout touch tr truncate uname uniq uptime watch xxd bzip2 lz4 brotli cpio
		ag ack eza delta htop btop nano emacs screen socat nmap tcpdump iptables nft lsof gpg2 age sops git-lfs jj tig lazygit shfmt actionlint xmllint dot convert magick
		autoconf automake bison flex m4 as ar ccache valgrind gfortran clang-format clang-tidy pkg-config nasm rust-analyzer dart cosign syft grype buf luarocks ocaml cabal
		postgres pg_ctl pgcli mariadb mongodump valkey-cli etcd etcdctl influx clickhouse buildah ctr containerd runc qemu-img tfsec checkov terraform-docs infracost
		ansible-galaxy ansible-vault s3cmd mc oci azd eb railway stripe ngrok cloudflared volta nix http grpcurl hyperfine tokei cloc`)
	versionCommands = `node:-v npm:-v pnpm:-v ruby:-v php:-v perl:-v docker:-v git:-v tsc:-v gcc:-v python:-V python3:-V pip:-V cargo:-V
		rustc:-V psql:-V java:-version javac:-version terraform:-version terraform:-v tofu:-v ssh:-V nginx:-v ffmpeg:-version
		ffprobe:-version xcodebuild:-version swift:-version bun:-v pip3:-V uv:-V gem:-v make:-v clang:-v g++:-v tmux:-V lua:-v
		curl:-V python:-h python3:-h node:-h jq:-h rg:-h curl:-h kotlin:-version kotlinc:-version scala:-version dig:-v unzip:-v zip:-v jq:-V rg:-V wget:-V wget:-h
		mysql:-V sqlite3:-version rustup:-V deno:-V nginx:-V httpd:-v apache2:-v gcc:-dumpversion gcc:-dumpmachine php:-m make:-h brew:-v ruff:version kustomize:version istioctl:version
		packer:version rclone:version crane:version hugo:version golangci-lint:version cosign:version syft:version grype:version k9s:version caddy:version restic:version
		kops:version zig:version skaffold:version`

	// repositoryRoot is the working folder or one above it, so names may be listed there.
	repositoryRoot = "$(git rev-parse --show-toplevel)"

	keywords = "if then elif else while until do !"

	systemFolders = "/bin/ /usr/bin/ /sbin/ /usr/sbin/"
	streams       = "/dev/null /dev/stdout /dev/stderr"
	disks         = "/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/mapper/* /dev/md* /dev/dm-* /dev/mem /dev/kmem"
)

var (
	// publicVariables hold no secret.
	publicVariables = lexicon.NewSet(`? $ # ! - @ * HOME PWD OLDPWD PATH USER LOGNAME SHELL HOSTNAME UID EUID PPID RANDOM SECONDS LINENO OSTYPE TMPDIR EDITOR
		BASH_VERSION ZSH_VERSION SHLVL DISPLAY GOPATH GOROOT GOBIN JAVA_HOME CARGO_HOME VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV
		PYTHONPATH NODE_PATH LD_LIBRARY_PATH NVM_DIR XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME SSH_AUTH_SOCK`)
	// settingVariables hold no secret, and cannot make a program run something else.
	settingVariables = lexicon.NewSet(`LANG LANGUAGE LC_ALL LC_CTYPE LC_COLLATE LC_TIME LC_NUMERIC TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CI
		NODE_ENV RUST_BACKTRACE RUST_LOG PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE CGO_ENABLED GOOS GOARCH GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT
		AWS_DEFAULT_OUTPUT AZURE_CORE_OUTPUT TF_IN_AUTOMATION HOMEBREW_NO_AUTO_UPDATE HOMEBREW_NO_ANALYTICS GH_PROMPT_DISABLED GH_NO_UPDATE_NOTIFIER`)
	// targetVariables are such settings that choose an account, a region or a daemon.
	targetVariables = lexicon.NewSet(`AWS_PROFILE AWS_DEFAULT_PROFILE AWS_REGION AWS_DEFAULT_REGION CLOUDSDK_CORE_PROJECT CLOUDSDK_CORE_ACCOUNT CLOUDSDK_ACTIVE_CONFIG_NAME
		HELM_NAMESPACE COMPOSE_PROJECT_NAME DOCKER_CONTEXT TF_WORKSPACE`)
	timeZones = "Africa/* America/* Asia/* Atlantic/* Australia/* Etc/* Europe/* Indian/* Pacific/* US/*"
	// scratchVariables are upper-case names that scripts use for themselves.
	scratchVariables = lexicon.NewSet("F D DIR FILE FILES SRC DEST TARGET ROOT REPO NAME PATTERN BRANCH BASE COUNT N OUT LOG")
	// specialVariables are lower-case names that a shell or a program obeys.
	specialVariables = "path cdpath fpath manpath module_path mailpath argv histchars auto_resume *_proxy npm_* _"
)

var (
	hostTools   = lexicon.NewSet("curl wget http https xh ssh sftp ftp telnet nc ncat netcat ping ping6 dig nslookup host whois traceroute nmap")
	socketTools = "nc ncat netcat telnet"
	copyTools   = "scp rsync"
	sshValues   = "-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W -w"

	// clientListings are the commands of SQL clients that only describe a database.
	clientListings = `\d \d+ \dt \dt+ \di \dv \dn \df \ds \du \dx \l \l+ \conninfo .tables .schema .indexes .databases`
	clientCommands = ".* !* :* *!!* *$(* system* source* tee* pager* edit* connect*"
)

// lineReads put one line of input in the variable that follows them.
var lineReads = []string{"read", "read -r", "IFS= read -r", "IFS= read -r -d ''"}

// networkValues gives the flags whose value is not a host.
var networkValues = map[string]string{
	"curl": "-X -H -d -o -u -A -e -F -T -b -c -m -w -K --request --header --data --data-raw --data-binary --data-urlencode --json --output --user --form --max-time --retry --connect-timeout --upload-file",
	"wget": "-O -o -P -U -T -t --header --post-data",
	"ssh":  sshValues,
	"ping": "-c -i -W -t",
	"nc":   "-w -p",
}
