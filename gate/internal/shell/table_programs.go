package shell

const (
	grepText        = "-A -B -C -m --after-context --before-context --max-count --exclude --exclude-dir --label"
	dpkgQueries     = "-l -L -s -S -W --list --listfiles --status --search --show --get-selections --print-architecture --print-foreign-architectures --audit --verify --compare-versions"
	networkListings = "-listallhardwareports -listallnetworkservices -listnetworkserviceorder -getinfo -getdnsservers -getairportnetwork -getcomputername -getmacaddress -getsearchdomains -getwebproxy -getsecurewebproxy -getcurrentlocation -listlocations"
	dateFlags       = "-u --utc -R --iso-8601 --rfc-3339 --rfc-email -I -Idate -Ihours -Iminutes -Iseconds -Ins"

	// patternFiles are the flags that give a searching program its patterns, or need none.
	patternFiles = "-f --file --files --from-file"
	// lineFilters with only lineFilterFlags print some of their input's lines, unchanged.
	lineFilters     = "head tail sort uniq grep"
	lineFilterFlags = "-n -v -E -F -i -r -u"

	findFlags = `( ) ! , -not -a -and -o -or -print -print0 -ls -prune -quit -empty -depth -xdev -mount -follow -readable
		-writable -executable -nouser -nogroup -true -false -daystart -noleaf`
	findAims  = "-path -ipath -wholename -iwholename -regex -iregex -lname -ilname -inum -samefile"
	findTests = `-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -type -xtype -maxdepth -mindepth
		-size -mtime -mmin -atime -amin -ctime -cmin -newer -newermt -newerct -newerat -anewer -cnewer -user -group -uid -gid
		-newermm -neweraa -newercc -mnewer -ilname -used -flags -Bmin -Btime -Bnewer -perm -links -inum -samefile -fstype -printf`
)

var programs = []program{
	{commands: "cat|tac|nl|rev|fold|fmt|expand|unexpand|paste|join|comm|cmp|od|column|pr|zipinfo|who|tsort|look", role: reads},
	{commands: "hexdump", role: reads, values: "-f"},
	{commands: "zcat|gzcat|bzcat|xzcat", role: reads, deep: "-r --recursive", never: "--files --files0"},
	{commands: "gzip|gunzip", role: reads, needs: "-c -l -t --stdout --list --test", only: "-c -l -t --stdout --list --test -d --decompress -v --verbose -q", ordered: true},
	{commands: "bzip2|bunzip2", role: reads, needs: "-c --stdout -t --test", only: "-c --stdout -t --test -d --decompress -q -v", never: "--", ordered: true},
	{commands: "xz|unxz|zstd|unzstd", role: reads, needs: "-c --stdout -l --list -t --test", only: "-c --stdout -l --list -t --test -d --decompress -q -v", never: "--", ordered: true},
	{commands: "shuf", role: reads, only: "-r --repeat -e --echo", text: "-n -i --head-count --input-range"},
	{commands: "bc", role: reads, only: "-l -q --mathlib --quiet"},
	{commands: "man", role: reads, only: "-k -f -w -a --apropos --whatis --where --path"},
	{commands: "head|tail", role: reads, text: "-n -c"},
	{commands: "cut", role: reads, text: "-d -f -c -b"},
	{commands: "md5sum|sha1sum|sha224sum|sha256sum|sha384sum|sha512sum|shasum|b2sum|b3sum|cksum|sum|md5|xxhsum", role: reads},
	{commands: "base64|base32|basenc", role: reads, operands: 2, only: "-d -D --decode --base64 --base64url --base32 --base16", text: "-w --wrap -b --break", values: "-i --input"},
	{commands: "diff", role: reads, deep: "*", text: "-x -I --exclude", never: "-l --paginate"},
	{commands: "sort", role: reads, never: "-o --output --compress-program --files0-from -T --temporary-directory", text: "-k -t"},
	{commands: "uniq", role: reads, operands: 2, ordered: true, text: "-f -s -w"},
	{commands: "xxd", role: reads, operands: 2, ordered: true, only: "-p -ps -plain -r -b -u -i -e -a -autoskip -E", text: "-l -s -c -g -len -cols -seek", apart: true},
	{commands: "iconv", role: reads, only: "-c -l --list -s", text: "-f -t --from-code --to-code"},
	{commands: "less|more", role: reads, only: "-N -S -R -F -X", never: "+*"},
	{commands: "bat|batcat", role: reads, only: "-n -p -A -P -L --plain --style --no-pager --number --show-all --list-languages --color --theme --paging", never: "cache",
		text: "-l -r -H --line-range --language --highlight-line"},
	{commands: "nm|objdump|strings|readelf|size|c++filt", role: reads, never: "--plugin @*"},
	{commands: "gofmt", role: reads, only: "-l -d -s -e"},
	{commands: "node", role: reads, needs: "--check -c", only: "--check -c", operands: 2, ordered: true},
	{commands: "sh|bash", role: reads, needs: "-n", only: "-n", never: "+*", operands: 2, ordered: true},
	{commands: "grep|egrep|fgrep|zgrep", role: searches, script: "-e --regexp", text: grepText, values: "-f --file --include -d", deep: "-r -R --recursive --dereference-recursive -d --directories"},
	{commands: "rg", role: searches, script: "-e --regexp", deep: "*", never: "--pre --hostname-bin", values: "-f --file -g --glob --iglob",
		text: "-A -B -C -m -t -T -r -M -j --type --type-not --max-count --max-depth --context --after-context --before-context --color --sort --replace"},
	{commands: "ag", role: searches, deep: "*", only: "-i -l -L -n -o -w -c -Q -s -S -v --hidden --ignore-case --files-with-matches --only-matching --count --literal"},
	{commands: "sed", role: searches, ordered: true, script: "-e --expression", only: "-n -E -r -s -u -z --posix --null-data --quiet --silent --regexp-extended", harmless: sedOnlyPrints},
	{commands: "awk|gawk|mawk|nawk", role: searches, only: "-", text: "-F -v", never: "/inet*", harmless: awkOnlyPrints},
	{commands: "jq|gojq", role: searches, never: "-f --from-file -L --library-path --run-tests"},
	{commands: "yq", role: searches, optional: true, only: "-r -P -C -M -e -N --colors --no-colors --prettyPrint --exit-status --no-doc", text: "-o -p -I --output-format --input-format --indent", never: "*load* eval-all -i --in-place"},

	{commands: "ls|dir|eza|exa", role: lists, deep: "-R --recursive"},
	{commands: "stat|realpath|readlink|df|lsattr|getfacl", role: lists},
	{commands: "findmnt", role: lists, never: "-F --tab-file"},
	{commands: "wc", role: lists, never: "--files0-from"},
	{commands: "du", role: lists, deep: "*", never: "--files0-from"},
	{commands: "file", role: lists, never: "-C --compile -f --files-from -m --magic-file"},
	{commands: "tree", role: lists, deep: "*", only: "-L -I -P -a -d -f -i -h -s -p -u -g -D -F -C -n -J -t --du --dirsfirst --gitignore --noreport --prune --charset --matchdirs --filelimit --sort --si -r -v -N -x"},
	{commands: "fd|fdfind", role: lists, deep: "*", never: "-x -X --exec --exec-batch", text: "-e -t -d -E"},
	{commands: "cloc|tokei", role: lists, deep: "*", only: "--exclude-dir --by-file", never: "*'* *$* *`* *;* *|* *&* *>* *\"*"},
	{commands: "unzip", role: reads, needs: "-l -p -t -v", only: "-l -p -t -v -q", ordered: true},
	{commands: "7z|7za|7zz|unrar l|t", role: reads, only: "-slt -ba", never: "@*", apart: true},
	{commands: "jar tf|tvf, ar t|tv", role: reads, only: "-", never: "@*"},
	{commands: "dpkg-deb", role: reads, needs: "-c -I -f -W --contents --info --field --show", only: "-c -I -f -W --contents --info --field --show", ordered: true},
	{commands: "otool", role: reads, only: "-L -l -h -f -D -t -v -V -I", text: "-arch", never: "@*"},
	{commands: "lipo", role: reads, needs: "-info -archs -detailed_info", only: "-info -archs -detailed_info", never: "@*", apart: true},
	{commands: "codesign", role: reads, needs: "-d --display --verify", only: "-d --display --verify -v --verbose --deep --strict"},
	{commands: "plutil", role: reads, needs: "-p -lint", only: "-p -lint -s", apart: true, ordered: true},
	{commands: "mdls", role: lists, only: "-raw", text: "-name", apart: true},
	{commands: "xattr", role: reads, deep: "-r", only: "-l -p -v -x -r -s", ordered: true},
	{commands: "getcap|namei|mountpoint", role: lists},

	{commands: `echo|true|false|:|pwd|whoami|id|groups|uname|nproc|uptime|free|which|whereis|type|basename|dirname|seq|expr|tr,
		sleep|cal|locale|tty|w|lscpu|lsblk|lsusb|lsmod|lsb_release|sw_vers|getconf|vmstat|iostat|netstat|pgrep|pidof|pstree|numfmt,
		users|logname|factor|lsmem|lsns|lslocks|lsipc|ipcs|mpstat|vm_stat|hostinfo|getenforce|sestatus|systemd-detect-virt`},
	{commands: "pidstat", never: "-e"}, // which runs a program
	{commands: "crontab", needs: "-l", only: "-l", operands: 1},
	{commands: "ulimit", only: "-a -n -u -s -H -S", operands: 1},
	{commands: "locate|plocate", only: "-i -c -b -e -r --ignore-case --count --basename --existing --regex", text: "-l -n --limit"},
	{commands: "lspci", only: "-v -n -k -t -m -D -b", text: "-s -d"},
	{commands: "lsof", never: "-D +d* *@*"},
	{commands: "ss", never: "-K --kill -D --diag -F --filter dst src"},
	{commands: "hostname", only: "-f -s -i -I -d -A --fqdn --short --domain --ip-address --all-ip-addresses", operands: 1},
	{commands: "mount|arch|jobs", only: "-", operands: 1},
	{commands: "ifconfig", only: "-a -l -v -s", never: "up down destroy delete", operands: 2},
	{commands: "arp|route", only: "-a -n -e", operands: 1},
	{commands: "sysctl", only: "-a -A -b -e -n -N -h --all --values --names", never: "*=*"},
	{commands: "journalctl", text: "-u --unit --user-unit -t --identifier -S --since -U --until -p --priority -o --output -g --grep",
		only: `--no-pager -f --follow -e --pager-end -x --catalog -b --boot -k --dmesg -r --reverse -n --lines --user --system -q --quiet -a --all -l --utc
			--no-hostname --list-boots --disk-usage --no-full --no-tail --header -N --fields -m --merge`},
	{commands: "system_profiler", only: "-json -xml -listDataTypes", text: "-detailLevel", apart: true},
	{commands: "ioreg", only: "-l -r -a", text: "-c -d -k -n -p -w"},
	{commands: "mdfind", only: "-count -0 -literal -interpret", text: "-name -onlyin", apart: true},
	{commands: "pmset", needs: "-g", only: "-g", ordered: true, operands: 2},
	{commands: "scutil", needs: "--dns --proxy --nwi --get", only: "--dns --proxy --nwi --get", operands: 2},
	{commands: "networksetup", needs: networkListings, only: networkListings, operands: 2, ordered: true, apart: true},
	{commands: "xcode-select", needs: "-p --print-path -v --version", only: "-p --print-path -v --version", operands: 1},
	{commands: "xcrun", needs: "--find -f --show-sdk-path --show-sdk-version", only: "--find -f --show-sdk-path --show-sdk-version", text: "--sdk", ordered: true, operands: 2},
	{commands: "pkgutil", needs: "--pkgs --pkg-info --files --file-info --check-signature", only: "--pkgs --pkg-info --files --file-info --check-signature"},
	{commands: "dpkg|dpkg-query", needs: dpkgQueries, only: dpkgQueries, ordered: true},
	{commands: "rpm", needs: "-q --query", only: "-q --query -a --all -i --info -l --list -f --file -R -c -d --requires --provides --whatprovides --whatrequires --changelog --last --scripts --configfiles --docfiles", never: "*%* *://* *.rpm"},
	{commands: "pacman", needs: "-Q --query", only: "-Q --query -i -l -o -s -e -d -t -m -n -q -u"},
	{commands: "pkg-config|pkgconf", only: "--cflags --libs --modversion --exists --list-all --static"},
	{commands: "ldconfig", needs: "-p --print-cache", only: "-p --print-cache", operands: 1},
	{commands: "modinfo", role: lists, only: "-"},
	{commands: "dmesg", only: "-T -k -x -t -H -w -e -r -L --color --kernel --decode --ctime --human --follow", text: "-l --level", operands: 1},
	{commands: "last", only: "-a -F -x -i -w -R --fulltimes --hostlast --ip --system", text: "-n --limit -s --since -t --until"},
	{commands: "nvidia-smi", only: "-L --list-gpus -q --query --query-gpu --query-compute-apps --format", operands: 1},
	{commands: "top", only: "-b -c -H -i", text: "-n -l -o -p -u -d -s -stats -pid", operands: 1},

	{commands: "touch|mkdir|tee|truncate|mkfifo", role: writes},
	{commands: "chmod|chown|chgrp", role: writes, deep: "-R --recursive"},
	{commands: "rm|rmdir|unlink|shred|trash", role: removes, deep: "-r -R --recursive"},
	{commands: "cp|install", role: copies, values: "-t --target-directory", deep: "-r -R -a --recursive --archive"},
	{commands: "mv", role: moves, values: "-t --target-directory", deep: "*"},
}
