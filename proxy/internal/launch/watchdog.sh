# Leads one server's process group, and ends it when standard input closes:
# after a line if mcpgate asks for that, or without one if mcpgate has died.
# $1 is the variable that tags the server's descendants. Any further arguments
# are a command that removes what signals cannot reach, such as a container.
trap '' HUP INT QUIT PIPE TERM TSTP TTIN TTOU
echo
tag=$1
shift

if ! read -r _; then
	kill -s TERM 0
	PATH=/usr/bin:/bin:$PATH sleep 0.2
fi

# Linux shows environments in /proc, which finds those that left the group.
# Look again after each round, as one may have forked meanwhile.
for _ in 1 2 3 4 5 6 7 8; do
	[ -e /proc/self/environ ] || break
	tagged=$(PATH=/usr/bin:/bin:$PATH grep -lsF "$tag" /proc/[0-9]*/environ)
	[ -n "$tagged" ] || break
	for file in $tagged; do
		pid=${file#/proc/}
		kill -s KILL "${pid%/environ}"
	done
done

"$@" >/dev/null
kill -s KILL 0
