package shell

import (
	"slices"
	"strings"
	"testing"
)

func TestFilters(t *testing.T) {
	const all = ".env a.go b.log .git/ src/"
	for script, want := range map[string]string{
		"grep -r x .":                                  all,
		"grep -r --include=*.go x .":                   "a.go .git/ src/",
		"grep -r --include '*.go' --inc=.env x .":      all,
		"grep -r --include=*.go --include='[.]e*' x .": all,
		"grep -r --exclude=.env --exclude-dir .git x":  "a.go b.log src/",
		"grep -r --exclude=b.log --include=*.go x .":   all,
		"grep -r --exclude *.log x .":                  all,
		"rg x":                                         "a.go b.log src/",
		"rg -uu x":                                     all,
		"rg -t sh x":                                   all,
		"rg -g '*.{go,env}' x":                         ".env a.go src/",
		"rg --hidden -g '!.*' x":                       "a.go b.log src/",
		"rg -g '!.env' -g '*' x":                       all,
		"rg --iglob 'src/**/*.GO' x":                   "a.go src/",
		"find . | xargs rg x":                          all,
	} {
		commands := Inspect(script).Commands
		reads := commands[len(commands)-1].Reads
		reached := slices.DeleteFunc(strings.Fields(all), func(name string) bool {
			name, folder := strings.CutSuffix(name, "/")
			return !reads[len(reads)-1].Filter.Reaches(name, folder)
		})
		if got := strings.Join(reached, " "); got != want {
			t.Errorf("%q reaches %s, want %s", script, got, want)
		}
	}
}

func TestUnpackingIsNeverLiteral(t *testing.T) {
	for script, unpacks := range map[string]bool{
		"tar xzf a.tgz": true, "tar -C d -xf a.tar": true, "tar --extr -f a.tar": true, "unzip -o a.zip": true, "unzip -l -d x a.zip": true,
		"patch -p1 -i a.diff": true, "git -C d apply a.diff": true, "git apply --stat --apply a.diff": true, "7z x a.7z": true,
		"tar czf x.tgz src": false, "tar -tf x.tar": false, "unzip -l a.zip": false, "git apply --check a.diff": false, "7z a x.7z src": false,
	} {
		if c := Inspect(script).Commands[0]; c.Literal == unpacks || unpacks && c.Grant != "" {
			t.Errorf("%q gives %+v", script, c)
		}
	}
}
