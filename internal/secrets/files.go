package secrets

import (
	"bytes"
	"encoding/base64"
	"encoding/csv"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Secret is a value to mask.
type Secret struct {
	Value string
	// Label, if set, is the text that must stand before the value. A value
	// that ordinary text may hold too is a secret only after its name.
	Label  string
	Source Source
}

// A Source is a kind of place for secrets. Each has room of its own in a masker.
type Source int

// The sources.
const (
	OtherFile Source = iota
	EnvFile
	PrivateKey
)

// maxLine is the longest line that is read as settings.
const maxLine = 16 << 10

// setting finds a name and what follows it, in a line of env, YAML, TOML, INI,
// properties, XML, PHP, or JSON with comments.
var setting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([A-Za-z_][\w.-]*)(?:["']?\s*(?:=>|[=:])|["'],|>)\s*("(?:[^"\\]|\\.)*"|'[^']*')?`)
})

// InFile returns the secrets in a file that is there to hold them. The name is its last one.
func InFile(name string, data []byte) []Secret {
	return read(name, data, !strings.Contains(name, ".tfstate")) // a state is mostly ids
}

// InConfig is InFile for a file that holds much else, where only a variable or a secret's name counts.
func InConfig(name string, data []byte) []Secret { return read(name, data, false) }

// InSettings returns only the generated secrets of an ordinary file, whose other text must pass as it is.
func InSettings(name string, data []byte) []Secret {
	return slices.DeleteFunc(InConfig(name, data), func(s Secret) bool { return s.Label != "" || !Generated([]byte(s.Value)) })
}

func read(name string, data []byte, anyName bool) []Secret {
	if bytes.IndexByte(data, 0) >= 0 {
		return nil
	}
	f := file{anyName: anyName, public: map[string]bool{}, named: map[string]bool{}}
	f.member = func(name, value string) { f.setting(name, value, name+`": "`, name+`":"`) }
	if strings.Contains(name, ".env") || name == ".dev.vars" {
		f.source = EnvFile
	}
	text := strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))
	var document any
	switch {
	case strings.IndexAny(text, "{[") == 0 && json.Unmarshal([]byte(text), &document) == nil:
		f.inJSON("", document)
	case strings.HasSuffix(name, ".csv"):
		f.inCSV(text)
	case strings.Contains(name, "netrc"), strings.Contains(name, "authinfo"), strings.Contains(name, "msmtprc"):
		f.afterWord("password", strings.Fields(text))
	case !strings.ContainsAny(strings.TrimRight(text, "="), " \n=:<") && !strings.Contains(name, "env"):
		f.Add(text) // the file is one value
	default:
		f.inLines(text, strings.Contains(name, "pgpass"))
	}
	for _, value := range f.Values() {
		if strings.Contains(value, "PRIVATE KEY") {
			f.inLines(value, false)
		}
	}
	return f.secrets()
}

// file collects the secrets of one file.
type file struct {
	Set
	source  Source
	anyName bool
	// labelled holds values with the names that they stand after.
	labelled []Secret
	keyLines []string
	// public holds the values of its ordinary settings, and named those that stand after a secret's name.
	public, named map[string]bool
}

// secrets keeps what could be ordinary text, or the project's name, from being masked everywhere.
func (f *file) secrets() (found []Secret) {
	const passphrase = 16 // with no name to stand after, as in a file of one value, it is masked everywhere or nowhere
	everywhere := map[string]bool{}
	for _, value := range f.Values() {
		if len(value) >= maxLine || strings.Contains(value, "\n") || isCode(value) {
			continue
		}
		if Generated([]byte(value)) || !f.public[value] && (!isWords(value) || !f.named[value] && len(value) >= passphrase && !isMessage("", value)) {
			found, everywhere[value] = append(found, Secret{Value: value, Source: f.source}), true
		}
	}
	found = append(found, slices.DeleteFunc(f.labelled, func(s Secret) bool {
		return everywhere[s.Value] || f.public[s.Value] && !Generated([]byte(s.Value))
	})...)
	for _, line := range f.keyLines {
		found = append(found, Secret{Value: line, Source: PrivateKey})
	}
	return found
}

func (f *file) inCSV(text string) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.LazyQuotes, reader.FieldsPerRecord = true, -1
	header, err := reader.Read()
	for err == nil {
		var row []string
		row, err = reader.Read()
		for i := range min(len(header), len(row)) {
			f.Named(header[i], row[i])
		}
	}
}

func (f *file) afterWord(word string, fields []string) {
	for i := 1; i < len(fields); i++ {
		if fields[i-1] == word {
			f.setting(word, strings.Trim(fields[i], `"`), word+" ")
		}
	}
}

func (f *file) inLines(text string, pgpass bool) {
	inKey := false
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case len(line) > maxLine:
		case strings.Contains(line, "-----"):
			private := strings.Contains(line, "PRIVATE KEY")
			inKey = private && !strings.Contains(line, "-END ")
			if private {
				for piece := range strings.SplitSeq(line, `\n`) {
					f.keyLine(piece)
				}
			}
		case inKey && f.keyLine(line):
		case pgpass:
			if fields := strings.SplitN(line, ":", 5); len(fields) == 5 {
				f.Add(fields[4])
				f.Add(strings.NewReplacer(`\:`, ":", `\\`, `\`).Replace(fields[4]))
			}
		default:
			f.inLine(line)
		}
	}
}

// keyLine adds a line of a private key, which a search can print without the key's header.
func (f *file) keyLine(line string) bool {
	_, err := base64.RawStdEncoding.DecodeString(line[:len(line)&^3])
	if err != nil || len(line) < 40 {
		return false
	}
	if !strings.HasPrefix(line, "b3BlbnNzaC1rZXktdjE") { // every OpenSSH key starts alike
		f.keyLines = append(f.keyLines, line)
	}
	return true
}

func (f *file) inLine(line string) {
	for word := range strings.FieldsSeq(line) {
		f.inUserinfo(strings.Trim(word, `"',`))
	}
	for _, at := range setting().FindAllStringSubmatchIndex(line, 32) {
		name := line[at[2]:at[3]]
		if at[4] >= 0 {
			quoted := line[at[4]:at[5]]
			value := quoted[1 : len(quoted)-1]
			f.setting(name, value, line[at[2]:at[4]+1])
			if strings.Contains(value, `\`) && json.Unmarshal([]byte(quoted), &value) == nil {
				f.setting(name, value)
			}
			continue
		}
		value, _, _ := strings.Cut(line[at[1]:], " #")
		if line[at[3]] == '>' {
			value, _, _ = strings.Cut(value, "<")
		}
		f.setting(name, strings.TrimSpace(value), line[at[2]:at[1]])
		if (at[2] == 0 || line[:at[2]] == "export ") && strings.IndexAny(value, "{[") != 0 {
			f.Inside(value)
			return // the rest of the line is this value
		}
	}
}

// setting takes one name and value. A label is the file's text from the name up to the value.
func (f *file) setting(name, value string, labels ...string) {
	const shortest, shortestGenerated = 4, 16
	odds, variable := OfName([]byte(name)), name == strings.ToUpper(name)
	if isCode(value) || !variable && (isMessage(name, value) || refersToSecret(name, value)) {
		f.public[value] = true
		f.Inside(value)
		return
	}
	f.Named(name, value)
	generated := Generated([]byte(value)) && !isPath(value) && !strings.ContainsAny(value[:1], "{[")
	switch given := ofGenerated([]byte(name)); {
	case !generated || len(value) < shortestGenerated || given == Never:
		generated = false
	case given >= Likely && !strings.Contains(value, "."):
		f.Add(value)
	case !variable && given < Likely && (!f.anyName || strings.Contains(value, ".")):
		generated = false
	}
	if f.named[value] = f.named[value] || odds > Unknown; !generated && odds <= Unknown {
		f.public[value] = true
	}
	// A generated value under another name may as well be an id that calls need.
	if generated || (odds == Sure || odds > Unknown && f.holds(value)) &&
		len(value) >= shortest && !Placeholder([]byte(value)) && !isPath(value) && !strings.ContainsAny(value[:1], "{[|>") {
		for _, label := range labels {
			f.labelled = append(f.labelled, Secret{Value: value, Label: label, Source: f.source})
		}
	}
}

// holds reports whether value is the last that was added.
func (f *file) holds(value string) bool {
	return len(f.values) > 0 && f.values[len(f.values)-1] == value
}
