package shell

var wrappers = []wrapper{
	{commands: "env", flags: "-i -0", values: "-u --unset", folder: "-C --chdir", risky: "-S --split-string -P -a"},
	{commands: "command|builtin", flags: "-p"},
	{commands: "time", flags: "-p -v -l", risky: "-o --output -f --format"},
	{commands: "timeout|gtimeout", flags: "--foreground --preserve-status -v --verbose", values: "-s --signal -k --kill-after", operands: 1},
	{commands: "nice", values: "-n --adjustment"},
	{commands: "ionice", values: "-c -n"},
	{commands: "stdbuf", values: "-i -o -e"},
	{commands: "exec|busybox", risky: "-a"},
	{commands: "xargs", flags: "-0 --null -r --no-run-if-empty -t --verbose -x --exit", values: "-n --max-args -L -P --max-procs -I -d --delimiter", risky: "-a --arg-file -s -E -J"},
	{commands: "sudo|doas|pkexec|run0", kind: elevating, flags: "-n -H -S -k", values: "-u --user -g --group", risky: "-p -C -D -h -R -T -U"},
	{commands: "chroot", kind: elevating, operands: 1},
	{commands: "nohup|arch|setsid|caffeinate|strace|ltrace|xvfb-run|unbuffer", kind: launching, risky: "-o -e -p"},
	{commands: "flock|taskset|script", kind: launching, operands: 1, risky: "-w -c --command"},
	{commands: "npx|bunx|uvx, npm|pnpm|yarn|bundle exec, pnpm|yarn dlx, uv|poetry|pipenv|pipx|pdm|hatch|conda run", kind: launching,
		flags: "-y --yes -q --no-install --frozen --locked", risky: "-p --package -c --call --with --from --python -n --project"},
	{commands: "docker|podman exec|run, docker|podman container|compose exec|run, docker-compose exec|run", kind: isolating, operands: 1,
		risky: "-e --env --env-file -u --user -w --workdir -v --volume --mount -p --publish --name --network --net --entrypoint --platform -m --memory --cpus -l --label --cap-add --device --pid --restart --gpus"},
	{commands: "kubectl|oc exec", kind: isolating, operands: 1, risky: "-n --namespace -c --container --context"},
	{commands: "ssh", kind: remote, operands: 1, flags: "-t -T -q -n -v", risky: sshValues},
	{commands: "watch|parallel", kind: repeating, values: "-n --interval -j"},
}

var sqlClients = []sqlClient{
	{commands: "psql", sql: "-c --command", flags: "-A -t -q -x -X -w --csv --no-align --tuples-only", values: "-d --dbname -U --username -h --host -p --port -F"},
	{commands: "mysql|mariadb", sql: "-e --execute", flags: "-B -N -s -t -E --batch --table", values: "-u --user -h --host -P --port -D --database"},
	{commands: "sqlite3|duckdb", sql: "-cmd -c", opening: "-cmd", flags: "-readonly -header -noheader -column -csv -json -line -table -box -markdown -batch", embedded: true},
	{commands: "sqlcmd", sql: "-Q -q", opening: "-q", values: "-S -d -U"},
	{commands: "clickhouse-client|snowsql", sql: "-q --query", values: "-h --host -d"},
}

var unpackers = []unpacker{
	{commands: "tar|bsdtar|gtar|jar|ar", when: "-x --extract --get", letters: "x", folder: "-C --directory"},
	{commands: "unzip", unless: "-l -p -t -Z", folder: "-d"},
	{commands: "7z|7za|7zz|unrar|rar", letters: "xe", folder: "-o"},
	{commands: "cpio", when: "-i -p --extract --pass-through", folder: "-D --directory"},
	{commands: "pax", when: "-r"},
	{commands: "unar|dtrx|aunpack|cabextract"},
	{commands: "dpkg|dpkg-deb|ditto", when: "-x -X --extract --vextract"},
	{commands: "gzip|gunzip", when: "-N --name"},
	{commands: "patch", unless: "--dry-run", folder: "-d --directory"},
	{commands: "git apply", unless: "--check --stat --numstat --summary", folder: "--directory"},
	{commands: "git am, svn patch, hg import, apply_patch|applypatch"},
}
