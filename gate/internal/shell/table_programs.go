package shell

const (
	grepText    = "-A -B -C -m --after-context --before-context --max-count --exclude --exclude-dir --label"
	gitText     = "-n -S -G --grep --author --since --until --after --before"
	gitWriters  = "--output --ext-diff --textconv --show-signature --help"
	refFilters  = "--list -l --contains --no-contains --merged --no-merged --points-at"
	kubeReaders = "-A --all-namespaces -w --watch --show-labels --no-headers --client --short --containers --recursive --list --ignore-not-found"
	dateFlags   = "-u --utc -R --iso-8601 --rfc-3339 --rfc-email -I -Idate -Ihours -Iminutes -Iseconds -Ins"
	kubeValues  = "-n --namespace --context -l --selector --field-selector -c --container --tail --since --sort-by -L --revision -o --output"

	// patternFiles are the flags that give a searching program its patterns, or need none.
	patternFiles = "-f --file --files --from-file"
	// lineFilters with only lineFilterFlags print some of their input's lines, unchanged.
	lineFilters     = "head tail sort uniq grep"
	lineFilterFlags = "-n -v -E -F -i -r -u"

	findFlags = `( ) ! , -not -a -and -o -or -print -print0 -ls -prune -quit -empty -depth -xdev -mount -follow -readable
		-writable -executable -nouser -nogroup -true -false -daystart -noleaf`
	findAims  = "-path -ipath -wholename -iwholename -regex -iregex -lname -inum -samefile"
	findTests = `-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -type -xtype -maxdepth -mindepth
		-size -mtime -mmin -atime -amin -ctime -cmin -newer -newermt -newerct -newerat -anewer -cnewer -user -group -uid -gid
		-perm -links -inum -samefile -fstype -printf`
)

var programs = []program{
	{commands: "cat|tac|nl|rev|fold|fmt|expand|unexpand|paste|join|comm|cmp|od|column|pr|zipinfo|who"},
	{commands: "hexdump", values: "-f"},
	{commands: "zcat|bzcat|xzcat", deep: "-r --recursive", never: "--files --files0"},
	{commands: "gzip|gunzip", needs: "-c -l -t --stdout --list --test", only: "-c -l -t --stdout --list --test -d --decompress -v -q", ordered: true},
	{commands: "bzip2|xz|zstd", needs: "-c --stdout", only: "-c --stdout -d --decompress -q", ordered: true},
	{commands: "shuf", only: "-r", text: "-n -i"},
	{commands: "bc", only: "-l -q"},
	{commands: "man", only: "-k -f -w"},
	{commands: "openssl x509", needs: "-noout", only: "-noout -text -dates -enddate -subject -issuer -serial -fingerprint", values: "-in", never: "*://*", operands: 1, apart: true},
	{commands: "terraform|tofu fmt", role: lists, needs: "-check", only: "-check -recursive", ordered: true, apart: true},
	{commands: "head|tail", text: "-n -c"},
	{commands: "cut", text: "-d -f -c -b"},
	{commands: "md5sum|sha1sum|sha256sum|sha512sum|shasum|b2sum|cksum|md5"},
	{commands: "base64|base32", operands: 2, only: "-d -D --decode", text: "-w", values: "-i"},
	{commands: "diff", deep: "*", text: "-x -I --exclude", never: "-l --paginate"},
	{commands: "sort", never: "-o --output --compress-program --files0-from -T --temporary-directory", text: "-k -t"},
	{commands: "uniq", operands: 2, ordered: true, text: "-f -s -w"},
	{commands: "xxd", operands: 2, ordered: true, only: "-p -ps -r -b -u -i -e", text: "-l -s -c -g", apart: true},
	{commands: "iconv", only: "-c -l", text: "-f -t --from-code --to-code"},
	{commands: "less|more", only: "-N -S -R -F -X", never: "+*"},
	{commands: "bat", only: "-n -p -A --plain --style --no-pager", never: "cache", text: "-l -r --line-range --language"},
	{commands: "nm|objdump|strings|readelf|size", never: "--plugin @*"},
	{commands: "gofmt", only: "-l -d -s -e"},
	{commands: "node", needs: "--check -c", only: "--check -c", operands: 2, ordered: true},
	{commands: "sh|bash", needs: "-n", only: "-n", never: "+*", operands: 2, ordered: true},
	{commands: "grep|egrep|fgrep|zgrep", role: searches, script: "-e --regexp", text: grepText, values: "-f --file --include -d", deep: "-r -R --recursive --dereference-recursive -d --directories"},
	{commands: "rg", role: searches, script: "-e --regexp", deep: "*", never: "--pre --hostname-bin", values: "-f --file -g --glob --iglob",
		text: "-A -B -C -m -t -T -r -M -j --type --type-not --max-count --max-depth --context --after-context --before-context --color --sort --replace"},
	{commands: "ag", role: searches, deep: "*", only: "-i -l -n -w -c -Q -s -S -v --hidden"},
	{commands: "sed", role: searches, ordered: true, script: "-e --expression", only: "-n -E -r -s -u -z --quiet --silent --regexp-extended", harmless: sedOnlyPrints},
	{commands: "awk|gawk|mawk|nawk", role: searches, only: "-", text: "-F -v", never: "/inet*", harmless: awkOnlyPrints},
	{commands: "jq|gojq", role: searches, never: "-f --from-file -L --library-path --run-tests"},
	{commands: "yq", role: searches, optional: true, only: "-r -P -C -M -e -N", text: "-o -p -I", never: "*load* eval-all -i --in-place"},

	{commands: "ls|dir|eza|exa", role: lists, deep: "-R --recursive"},
	{commands: "stat|realpath|readlink|df|lsattr|getfacl", role: lists},
	{commands: "findmnt", role: lists, never: "-F --tab-file"},
	{commands: "wc", role: lists, never: "--files0-from"},
	{commands: "du", role: lists, deep: "*", never: "--files0-from"},
	{commands: "file", role: lists, never: "-C --compile -f --files-from -m --magic-file"},
	{commands: "tree", role: lists, deep: "*", only: "-L -I -P -a -d -f -i -h -s -p -u -g -D -F -C -n -J -t --du --dirsfirst --gitignore --noreport --prune --charset"},
	{commands: "fd|fdfind", role: lists, deep: "*", never: "-x -X --exec --exec-batch", text: "-e -t -d -E"},
	{commands: "cloc|tokei", role: lists, deep: "*", only: "--exclude-dir --by-file", never: "*'* *$* *`* *;* *|* *&* *>* *\"*"},
	{commands: "unzip", needs: "-l -p", only: "-l -p", ordered: true},

	{commands: `echo|true|false|:|pwd|whoami|id|groups|uname|nproc|uptime|free|which|whereis|type|basename|dirname|seq|expr|tr,
		sleep|cal|locale|tty|w|lscpu|lsblk|lsusb|lsmod|lsb_release|sw_vers|getconf|vmstat|iostat|netstat|pgrep|pidof|pstree|numfmt`, role: prints},
	{commands: "crontab", role: prints, needs: "-l", only: "-l", operands: 1},
	{commands: "ulimit", role: prints, only: "-a -n -u -s -H -S", operands: 1},
	{commands: "locate", role: prints, only: "-i -c -b"},
	{commands: "lspci", role: prints, only: "-v -n -k -t -m"},
	{commands: "lsof", role: prints, never: "-D +d* *@*"},
	{commands: "ss", role: prints, never: "-K --kill -D --diag -F --filter dst src"},
	{commands: "hostname", role: prints, only: "-f -s -i -I -d", operands: 1},
	{commands: "ifconfig|mount|arch", role: prints, only: "-", operands: 1},
	{commands: "ip a|addr|address|link|route|r", role: prints, only: "-", operands: 1},
	{commands: "ip addr|address|link|route show", role: prints, only: "-"},
	{commands: "getent passwd|group, apt-cache policy|show|search|depends|rdepends|madison", role: prints, only: "-"},
	{commands: "dmesg", role: prints, only: "-T -k -x -t --ctime", text: "-l --level", operands: 1},
	{commands: "last", role: prints, only: "-a -F -x", text: "-n"},
	{commands: "nvidia-smi", role: prints, only: "-L -q --query-gpu --format", operands: 1},
	{commands: "openssl version, aws sts get-caller-identity, gcloud config list, az account show, hostnamectl|timedatectl|jobs, npm|pnpm config get registry|prefix|cache, nvm ls|current, pyenv|rbenv versions", role: prints, only: "-", operands: 1},
	{commands: "top", role: prints, only: "-b", text: "-n -l -o", operands: 1},
	{commands: "systemctl status|is-active|is-enabled|is-failed|list-units|list-unit-files|list-timers", role: prints, only: "--no-pager --user --all -a -l --full --failed --type --state", text: "-n -t"},
	{commands: "journalctl", role: prints, only: "--no-pager -f -e -x -b -k -r -n --lines --user", text: "-u --unit -S --since --until -p -o"},

	{commands: "git log|show|diff|whatchanged|shortlog|rev-list|diff-tree|diff-index|diff-files|range-diff, git stash|reflog show, git stash list", never: gitWriters, text: gitText, values: "-L", deep: "--no-index"},
	{commands: "git reflog", never: gitWriters + " expire delete drop write", text: gitText},
	{commands: "git blame|annotate|cat-file", never: gitWriters + " --filters --batch --batch-command", text: "-L", values: "-S"},
	{commands: "git grep", role: searches, script: "-e", text: "-A -B -C -m", values: "-f", deep: "*", never: "-O --open-files-in-pager --textconv --help"},
	{commands: `git status|ls-files|ls-tree|rev-parse|describe|merge-base|name-rev|show-ref|show-branch|for-each-ref|count-objects|cherry,
		git check-ignore|check-attr|version, git worktree list, git submodule status, git remote get-url, git sparse-checkout|notes list`, role: lists, never: "--help"},
	{commands: "git fsck", role: prints, only: "--full --no-progress --dangling --no-dangling --unreachable --no-reflogs"},
	{commands: "git branch", role: prints, operands: 1, unless: refFilters, text: "--sort --format",
		only: refFilters + " -a -r -v --all --remotes --verbose --show-current --no-color --color"},
	{commands: "git tag", role: prints, operands: 1, unless: refFilters, text: "--sort --format", only: refFilters + " -n"},
	{commands: "git clean", role: lists, needs: "-n --dry-run", only: "-n --dry-run -d -x -X"},
	{commands: "git remote", role: prints, operands: 1, only: "-v --verbose"},
	{commands: "git symbolic-ref", role: prints, operands: 2, only: "--short -q"},
	{commands: "git config", role: prints, operands: 2, ordered: true, unless: "--get --get-all --get-regexp", never: "edit",
		only: "--get --get-all --get-regexp -l --list --global --local --system --show-origin --show-scope"},
	{commands: "git config get|list", role: prints, only: "--global --local --system --show-origin"},

	{commands: `docker|podman ps|images|version|info|logs|stats|port|diff, docker|podman container|image|network|volume|context ls|list,
		docker|podman container logs, docker|podman network inspect, docker|podman system df|info, docker|podman compose ps|logs|ls|images|top|version, docker-compose ps|logs|images|top`,
		role: prints, text: "--format --filter --since --until --status",
		only: "-a --all -q --quiet -f --follow -n --tail -l --latest --last -s --size -t --timestamps -v --no-trunc --no-stream --digests --services --no-color --no-log-prefix"},
	{commands: "docker|podman top", role: prints, only: "-", operands: 2},
	{commands: "kubectl|oc get|describe|top|version|explain|api-resources|api-versions|events, kubectl|oc rollout status|history, kubectl|oc config current-context|get-contexts, kubectl|oc auth can-i",
		role: prints, only: kubeReaders, text: kubeValues, never: "*-file*"},
	{commands: "kubectl|oc logs", role: prints, only: "-f --follow -p --previous --all-containers --timestamps --prefix", text: kubeValues},
	{commands: "kubectl|oc cluster-info", role: prints, only: "-", operands: 1},
	{commands: "helm list|ls|history|version, helm repo list", role: prints, only: "-A -a --all --all-namespaces --short", text: "-n --namespace -o --output"},
	{commands: "helm status", role: prints, only: "-", text: "-n --namespace"}, // as JSON it prints the values
	{commands: `aws s3 ls, aws ec2 describe-instances|describe-vpcs|describe-subnets|describe-security-groups|describe-volumes,
		aws rds describe-db-instances, aws ecs|eks list-clusters, aws logs describe-log-groups`,
		role: prints, only: "--no-cli-pager", text: "--region --profile --output --query --filters --instance-ids", never: "*://*", operands: 1},
	{commands: "gcloud projects list, gcloud compute|sql instances list, gcloud container clusters list", role: prints, only: "-", text: "--project --filter --limit", operands: 1},
	{commands: "gh pr|issue|run|release|repo|workflow|label list|view, gh pr diff|checks|status, gh issue|auth status, gh search issues|prs|repos|code|commits, gh status",
		role: prints, never: "-w --web *env*", text: "-R -L -s -q -A -a -l -b -B -H -S"},

	{commands: "npm|pnpm ls|list|why|explain|root|prefix, npm pkg get", role: prints, only: "-g --global -a --all --json --long --parseable --depth --prod --omit"},
	{commands: "pip|pip3 list|show|freeze|check, uv pip list|show|freeze", role: prints, only: "-v -f --format --user --files"},
	{commands: "go version|doc, go mod graph|why", role: prints, only: "-m -all -src -short -u -c", never: "*@*"},
	{commands: "go list", role: prints, only: "-m -json -deps -e -test", text: "-f", never: "*@* -u"},
	{commands: "go env", role: prints, only: "-json -changed"},
	{commands: "brew|conda|gem|apt list, conda env list, rustup toolchain list, terraform version, terraform state|workspace list", role: prints, only: "--installed --versions --upgradable"},
	{commands: "dpkg", role: prints, needs: "-l -L -s -S --list", only: "-l -L -s -S --list"},

	{commands: "touch|mkdir|tee|truncate|mkfifo", role: writes},
	{commands: "chmod|chown|chgrp", role: writes, deep: "-R --recursive"},
	{commands: "rm|rmdir|unlink|shred|trash, git rm", role: removes, deep: "-r -R --recursive"},
	{commands: "cp|install", role: copies, values: "-t --target-directory", deep: "-r -R -a --recursive --archive"},
	{commands: "mv, git mv", role: moves, values: "-t --target-directory", deep: "*"},
}
