package shell

// remoteFile is for the tools that fetch an operand which is an address.
const remoteFile = "*://*"

// inspectionTools list their harmless flags, so that another flag asks and an allow rule still covers it.
var inspectionTools = []program{
	// Archives, binaries and documents.
	{commands: "zstdcat|lzcat|lsar|hexyl|wasm-objdump|afinfo", role: reads, only: "-"},
	{commands: "cpio", role: reads, needs: "-t --list", only: "-t --list -i -v --verbose --quiet", operands: 1},
	{commands: "addr2line", role: reads, only: "-a -f -C -i -p -s", values: "-e --exe", never: "@*"},
	{commands: "eu-readelf|llvm-readelf|llvm-nm|llvm-size", role: reads, only: "-a -d -h -l -n -r -s -S -W -C -D -g -u", never: "@*"},
	{commands: "dwarfdump", role: reads, only: "--uuid --debug-info --debug-line --verify"},
	{commands: "patchelf", role: reads, needs: "--print-rpath --print-needed --print-interpreter --print-soname", only: "--print-rpath --print-needed --print-interpreter --print-soname", never: "@*"},
	{commands: "pdfinfo|pdffonts", role: reads, only: "-meta -box -isodates -rawdates", text: "-f -l", never: remoteFile, apart: true},
	{commands: "mediainfo", role: reads, only: "-f --Full", never: remoteFile},
	{commands: "sips", role: reads, only: "-1 --oneLine", text: "-g --getProperty", apart: true},
	{commands: "ssh-keygen", role: reads, needs: "-l", only: "-l -v", values: "-f", text: "-E", operands: 1},

	// Text and data.
	{commands: "col|colrm|ul", role: reads, only: "-b -x -f -p --no-backspaces --spaces"},
	{commands: "sdiff|diff3", role: reads, deep: "*", only: "-s -i -b -B -W -a --suppress-common-lines"},
	{commands: "zdiff|zcmp", role: reads, only: "-u -q -s"},
	{commands: "diffstat", role: reads, only: "-t -l -s -u -C", text: "-p -w"},
	{commands: "xmllint", role: reads, only: "--noout --format --nonet --noblanks --html --recover", text: "--xpath", never: remoteFile},
	{commands: "csvcut|csvlook|csvstat|csvjson|csvsort|csvgrep", role: reads, only: "-n -t -H -I --names --tabs --count", text: "-c -C -d -m --columns --delimiter"},
	{commands: "datamash", only: "-s -H -W -i --sort --headers --header-in --header-out", text: "-t -g --group"},
	{commands: "ncal|uuidgen|pathchk|apropos|whatis|manpath", only: "-3 -y -j -m -w -r -p"},

	// Checkers that load no plugins and run nothing of the project's.
	{commands: "shellcheck", role: reads, only: "-x --external-sources --norc", text: "-e -f -i -s -S -o --exclude --format --include --shell --severity --enable"},
	{commands: "shfmt", role: reads, deep: "*", only: "-d -l -s -ci -bn -sr --diff --list", text: "-i --indent -ln", apart: true},
	{commands: "gofumpt", role: reads, deep: "*", only: "-l -d -e -extra", apart: true},
	{commands: "yamllint", role: reads, deep: "*", only: "-s --strict --no-warnings", text: "-f --format"},
	{commands: "hadolint", role: reads, only: "--no-fail --no-color", text: "-f --format --ignore", settings: ".hadolint.yaml .hadolint.yml"},
	{commands: "pyflakes|pycodestyle", role: reads, deep: "*", only: "--statistics --count -q", text: "--max-line-length --ignore --select"},
	{commands: "black", role: reads, deep: "*", needs: "--check --diff", only: "--check --diff --color -q --quiet -v --verbose", text: "-l --line-length"},
	{commands: "rustfmt", role: reads, needs: "--check", only: "--check -l", text: "--edition", settings: "rust-toolchain rust-toolchain.toml"},
	{commands: "clang-format", role: reads, only: "-n --dry-run --Werror -Werror", never: "@*", apart: true},
	{commands: "php", role: reads, needs: "-l", only: "-l", operands: 2, ordered: true},

	// Disks, hardware and the state of the machine.
	{commands: "filefrag|fincore|dust|lsd", role: lists, deep: "*", only: "-v -a -l -r -b", text: "-d -n"},
	{commands: "fuser", role: lists, only: "-v -u -m -c -a -n"},
	{commands: "blkid", only: "-", text: "-o -s -t -L -U"},
	{commands: "lvs|vgs|pvs|lvdisplay|vgdisplay|pvdisplay", only: "-a -v --all --noheadings", text: "-o --units"},
	{commands: "lshw", only: "-short -businfo -json -xml -sanitize -numeric -quiet", text: "-class -C", apart: true, operands: 1},
	{commands: "dmidecode", only: "-q --quiet", text: "-t --type -s --string", operands: 1},
	{commands: "sensors", only: "-A -f -u -j --fahrenheit"},
	{commands: "acpi", only: "-a -b -c -i -t -V", operands: 1},
	{commands: "lsscsi", only: "-l -s -g -t -v -H -d"},
	{commands: "numactl", needs: "-H --hardware -s --show", only: "-H --hardware -s --show", operands: 1},
	{commands: "ethtool", only: "-i -S -k -g -a -c -l -P --driver --statistics --show-features", operands: 2, apart: true},
	{commands: "iwconfig", only: "-", operands: 2},
	{commands: "sar", only: "-u -r -b -d -q -w -B -S -W -A", text: "-n -P", apart: true},
	{commands: "pmap|pwdx", only: "-x -X -d -q"},
	{commands: "lslogins|lastlog|lsfd|systemd-cgls|duf|atq|kextstat|runlevel|selinuxenabled|aa-status|numastat", only: "-", operands: 1},
	{commands: "tput cols|lines|colors", only: "-", operands: 1},
	{commands: "stty", needs: "-a", only: "-a", operands: 1},
	{commands: "getsebool", only: "-a"},
	{commands: "swapon", needs: "-s --show --summary", only: "-s --show --summary", operands: 1},
	{commands: "lpstat", only: "-a -d -o -p -r -s -t -v"},
	{commands: "fc-list|fc-match", only: "-a -s -v -q"},
	{commands: "ssh-add", needs: "-l -L", only: "-l -L", operands: 1},
	{commands: "pg_config", only: "--bindir --libdir --includedir --sharedir --pkglibdir --configure", operands: 1},
	{commands: "update-alternatives", needs: "--list --display --query --get-selections", only: "--list --display --query --get-selections"},
	{commands: "tmux ls|list-sessions|list-windows|list-panes", only: "-a", operands: 1},
	{commands: "mdutil", needs: "-s", only: "-s -a", ordered: true},
	{commands: "xcodebuild", needs: "-showsdks", only: "-showsdks -json", apart: true, operands: 1},
	{commands: "xcrun simctl list", only: "-j --json"},
}
