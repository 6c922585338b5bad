# shellcheck shell=bash
# What .ci/run needs beyond Go. Source it and call install_tools and
# start_postgres to run any one test with all of its real parts.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/mcpgate-ci

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# once NAME COMMAND... runs a command unless it has succeeded with these arguments before.
once() {
	local stamp=$tools/$1.done
	shift
	[ "$(cat "$stamp" 2>/dev/null)" = "$*" ] || { "$@" && echo "$*" >"$stamp"; }
}

install_debian_packages() {
	dpkg -s "$@" >/dev/null 2>&1 && return
	as_root apt-get update -qq
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# The coding clients stay off PATH, where they would hide the developer's own.
install_clients() {
	npm install --silent --ignore-scripts --prefix "$tools/clients" "$@" &&
		node "$tools/clients/node_modules/@anthropic-ai/claude-code/install.cjs" # links its binary into place
}

install_tools() {
	mkdir -p "$tools"
	command -v micromamba >/dev/null || {
		echo "micromamba is needed to install Node.js, golangci-lint and GoReleaser from conda-forge" >&2
		return 1
	}
	install_debian_packages bubblewrap chromium gcc git jq libc6-dev postgresql procps redis-server &
	local debian=$!
	once conda micromamba create -y -q -p "$tools/conda" -c conda-forge 'nodejs>=22.19' golangci-lint=2.12.2 goreleaser=2.11.2
	export PATH=$tools/bin:$tools/npm/node_modules/.bin:$PATH
	mkdir -p "$tools/bin"
	ln -sf "$tools"/conda/bin/{node,npm,golangci-lint,goreleaser} "$tools/bin"
	once npm npm install --silent --ignore-scripts --prefix "$tools/npm" \
		@modelcontextprotocol/server-{filesystem,memory,everything}@2026.8.31 \
		@modelcontextprotocol/conformance@0.2.0-alpha.12 @modelcontextprotocol/inspector@2.12.0 typescript@5 \
		mcp-server-commands@0.5.0 @cyanheads/git-mcp-server@2.15.3 @playwright/mcp@0.0.86
	once clients install_clients @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0
	export MCPGATE_TEST_CLIENTS=$tools/clients/node_modules/.bin
	once go env GOBIN="$tools/bin" go install github.com/modelcontextprotocol/go-sdk/conformance/everything-server@v1.8.0
	wait "$debian"
}

# Postgres does not run as root.
as_postgres() { if [ "$(id -u)" = 0 ]; then (cd / && setpriv --reuid postgres --regid postgres --clear-groups "$@"); else "$@"; fi; }

# start_postgres runs a scratch server until the shell exits.
start_postgres() {
	postgres_bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
	postgres_data=$(as_postgres mktemp -d)
	local port=$((20000 + RANDOM % 10000))
	trap 'as_postgres "$postgres_bin/pg_ctl" -s -D "$postgres_data" -m immediate stop; rm -rf "$postgres_data"' EXIT
	as_postgres "$postgres_bin/initdb" -D "$postgres_data" -U mcpgate --auth trust --no-sync >/dev/null
	as_postgres "$postgres_bin/pg_ctl" -s -w -D "$postgres_data" -l "$postgres_data/log" \
		-o "-p $port -k $postgres_data -c listen_addresses=127.0.0.1 -c fsync=off -c max_connections=300" start
	export MCPGATE_TEST_POSTGRES="postgres://mcpgate@127.0.0.1:$port/postgres?sslmode=disable"
}

# concurrent_packages lists the product's packages that start a goroutine or hold a
# lock or an atomic, and the tests that run several replicas in one process. The
# gate's own tests are long and sequential; the proxy's use it concurrently.
concurrent_packages() {
	grep -rlE --include='*.go' --exclude='*_test.go' --exclude-dir={testing,examples,gate} \
		'^\s*go [A-Za-z_.]+\(|sync\.(Mutex|RWMutex|WaitGroup)|"sync/atomic"' . | xargs dirname | sort -u
	printf '%s\n' ./proxy/... ./internal/testing/e2e/team
}

# race_test is go test with the race detector. SQLite is left out of it: that is one
# huge generated package, which each connection uses alone.
race_test() {
	GORACE=atexit_sleep_ms=0 go test -race -timeout 20m -gcflags='github.com/ncruces/go-sqlite3-wasm/...=-race=false -dwarf=false' "$@"
}
