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
	Label string
}

// maxLine is the longest line that is read as settings.
const maxLine = 16 << 10

// setting finds a name and what follows it, in a line of env, YAML, TOML, INI,
// properties, XML, PHP, or JSON with comments.
var setting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([A-Za-z_][\w.-]*)(?:["']?\s*(?:=>|[=:])|["'],|>)\s*("(?:[^"\\]|\\.)*"|'[^']*')?`)
})

// InFile returns the secrets in a file that is known to hold some. The name is its last one.
func InFile(name string, data []byte) []Secret {
	if bytes.IndexByte(data, 0) >= 0 {
		return nil
	}
	f := file{public: map[string]bool{}}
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
	labelled []Secret
	// public holds the values of its ordinary settings.
	public map[string]bool
}

// secrets keeps what could be a word, or the project's name, from being masked everywhere.
func (f *file) secrets() (found []Secret) {
	for _, value := range f.Values() {
		words := !strings.ContainsAny(value, "0123456789!@#$%^&*+") && len(value) < 16 || strings.Trim(value, "0123456789") == ""
		if len(value) < maxLine && !strings.Contains(value, "\n") && (Generated([]byte(value)) || !words && !f.public[value]) {
			found = append(found, Secret{Value: value})
		}
	}
	everywhere := make(map[string]bool, len(found))
	for _, s := range found {
		everywhere[s.Value] = true
	}
	return append(found, slices.DeleteFunc(f.labelled, func(s Secret) bool { return everywhere[s.Value] || f.public[s.Value] })...)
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
			f.setting(word, word+" ", strings.Trim(fields[i], `"`))
		}
	}
}

func (f *file) inLines(text string, pgpass bool) {
	inKey := false
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case len(line) > maxLine:
		case strings.Contains(line, "-----"):
			inKey = strings.Contains(line, "PRIVATE KEY") && !strings.Contains(line, "-END ")
			for piece := range strings.SplitSeq(line, `\n`) {
				if strings.Contains(line, "PRIVATE KEY") {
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
	if ok := err == nil && len(line) >= 40; !ok {
		return false
	}
	if !strings.HasPrefix(line, "b3BlbnNzaC1rZXktdjE") { // every OpenSSH key starts alike
		f.values = append(f.values, line)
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
			f.setting(name, line[at[2]:at[4]+1], value)
			if json.Unmarshal([]byte(quoted), &value) == nil {
				f.Named(name, value)
			}
			continue
		}
		value, _, _ := strings.Cut(line[at[1]:], " #")
		if line[at[3]] == '>' {
			value, _, _ = strings.Cut(value, "<")
		}
		f.setting(name, line[at[2]:at[1]], strings.TrimSpace(value))
		if (at[2] == 0 || line[:at[2]] == "export ") && strings.IndexAny(value, "{[") != 0 {
			f.Inside(value)
			return // the rest of the line is this value
		}
	}
}

// setting takes one name and value. The label is the line's text from the name up to the value.
func (f *file) setting(name, label, value string) {
	f.Named(name, value)
	switch odds := OfName([]byte(name)); {
	case odds == Unknown && name == strings.ToUpper(name) && len(value) >= 20 && Generated([]byte(value)):
		f.labelled = append(f.labelled, Secret{Value: value, Label: label}) // it may as well be an id that calls need
	case odds <= Unknown:
		f.public[value] = true
	case odds == Sure && len(value) >= 4 && !Placeholder([]byte(value)) && !isPath(value) && !strings.ContainsAny(value[:1], "{[|>"):
		f.labelled = append(f.labelled, Secret{Value: value, Label: label})
	}
}
