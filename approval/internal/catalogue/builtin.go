package catalogue

import (
	"embed"
	"io/fs"
	"strings"
	"sync"
)

//go:embed programs/*.toml
var files embed.FS

// section is the text of one built-in entry. Parsing them all would take a hook many times as long as its whole run,
// so each is found by its heading and parsed when its program is first met. A test holds this against the full parse.
type section struct {
	file, text string
	once       sync.Once
	entry      *Entry
}

var sections = sync.OnceValue(func() map[string]*section {
	byName := make(map[string]*section, 1024)
	for file, text := range builtInFiles() {
		_, text, _ = strings.Cut(text, "\n[")
		for body := range strings.SplitSeq(text, "\n[") {
			s := &section{file: file, text: body}
			heading, _, _ := strings.Cut(body, "]")
			byName[strings.Trim(heading, `"`)] = s
			for _, key := range []string{"\naliases = \"", "\nalike = \""} {
				_, list, _ := strings.Cut(body, key)
				list, _, _ = strings.Cut(list, `"`)
				for name := range strings.FieldsSeq(list) {
					byName[name] = s
				}
			}
		}
	}
	return byName
})

func builtInFiles() map[string]string {
	texts := map[string]string{}
	list, _ := fs.ReadDir(files, "programs") // embedded files cannot fail to be read
	for _, file := range list {
		data, _ := files.ReadFile("programs/" + file.Name())
		texts[file.Name()] = string(data)
	}
	return texts
}

func builtIn(name string) *Entry {
	s := sections()[name]
	if s == nil {
		return nil
	}
	s.once.Do(func() {
		text, _, _ := strings.Cut(s.text, "\nexamples.")
		entries, err := Parse(s.file, "["+text)
		if err != nil {
			panic(s.file + ": " + err.Error())
		}
		s.entry = entries[0]
	})
	return s.entry
}
