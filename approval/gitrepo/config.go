package gitrepo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bezel/approval/disk"
)

// Setting is one assignment in a git settings file. Section and Name are in lower case.
type Setting struct {
	Section, Subsection, Name string
	Value                     string
	File                      string
	Start, End                int // its bytes in the file, without the indentation or the line's end
	Header                    int // where its section's header starts
}

// Key is the name by which "git config" knows the setting.
func (s Setting) Key() string {
	if s.Subsection == "" {
		return s.Section + "." + s.Name
	}
	return s.Section + "." + s.Subsection + "." + s.Name
}

// Includes reports whether the setting pulls in another file.
func (s Setting) Includes() bool {
	return s.Name == "path" && (s.Section == "include" || s.Section == "includeif")
}

// Path reads the value as a path from base or from "~".
func (s Setting) Path(home, base string) string {
	value := strings.TrimPrefix(s.Value, ":(optional)")
	if rest, ok := strings.CutPrefix(value, "~/"); ok {
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(value) {
		return filepath.Clean(value)
	}
	return filepath.Join(base, value)
}

// UserFiles lists the settings that apply to all of a user's repositories.
func UserFiles(home string) []string {
	return append([]string{filepath.Join(home, ".config/git/config"), filepath.Join(home, ".gitconfig")}, NamedFiles(os.Getenv)...)
}

// NamedFiles lists the settings files that an environment adds to the usual ones.
func NamedFiles(getenv func(string) string) []string {
	files := []string{getenv("GIT_CONFIG_SYSTEM"), filepath.Join(getenv("XDG_CONFIG_HOME"), "git/config"), getenv("GIT_CONFIG_GLOBAL")}
	return slices.DeleteFunc(files, func(file string) bool { return !filepath.IsAbs(file) || file == os.DevNull })
}

// Files lists the repository's own settings files.
func (r Repo) Files() []string {
	return []string{filepath.Join(r.CommonDir, "config"), filepath.Join(r.GitDir, "config.worktree")}
}

// Settings reads files in order, with what they include. Every conditional include counts, whatever its condition.
func Settings(d disk.Disk, home string, files ...string) []Setting {
	var all []Setting
	seen := map[string]bool{}
	var read func(file string)
	read = func(file string) {
		identity := disk.Real(d, file)
		if seen[identity] {
			return
		}
		seen[identity] = true
		text, _ := d.ReadFile(file)
		for _, setting := range Parse(file, string(text)) {
			all = append(all, setting)
			if setting.Includes() {
				read(setting.Path(home, filepath.Dir(file)))
			}
		}
	}
	for _, file := range files {
		read(file)
	}
	return all
}

// Parse reads git's settings syntax. It is not left to a library because undoing a change needs each setting's bytes.
func Parse(file, text string) []Setting {
	var settings []Setting
	current := Setting{File: file}
	for at := 0; at < len(text); {
		switch c := text[at]; {
		case c == '#' || c == ';':
			at += lineLength(text[at:])
		case c == '[':
			current.Header = at
			at = current.readHeader(text, at+1)
		case isNameByte(c):
			setting := current
			at = setting.readAssignment(text, at)
			settings = append(settings, setting)
		default:
			at++
		}
	}
	return settings
}

func (s *Setting) readHeader(text string, at int) int {
	var section, subsection []byte
	for quoted := false; at < len(text) && text[at] != '\n' && (quoted || text[at] != ']'); at++ {
		switch c := text[at]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\' && at+1 < len(text):
			at++
			subsection = append(subsection, text[at])
		case quoted:
			subsection = append(subsection, c)
		case c != ' ' && c != '\t':
			section = append(section, c)
		}
	}
	s.Section, s.Subsection, _ = strings.Cut(strings.ToLower(string(section)), ".")
	if s.Subsection != "" && len(subsection) > 0 {
		s.Subsection += "."
	}
	s.Subsection += string(subsection)
	return at + 1
}

func (s *Setting) readAssignment(text string, at int) int {
	s.Start = at
	for at < len(text) && isNameByte(text[at]) {
		at++
	}
	s.Name, s.End = strings.ToLower(text[s.Start:at]), at
	rest, assigned := strings.CutPrefix(strings.TrimLeft(text[at:], " \t"), "=")
	if !assigned {
		s.Value = "true"
		return at
	}
	s.End = len(text) - len(rest)
	var value []byte
	kept, quoted := 0, false
	for at = s.End; at < len(text) && text[at] != '\n'; at++ {
		switch c := text[at]; {
		case !quoted && (c == '#' || c == ';'):
			at += lineLength(text[at:]) - 1
			continue
		case !quoted && (c == ' ' || c == '\t' || c == '\r'):
			if len(value) > 0 {
				value = append(value, ' ')
			}
			continue
		case c == '"':
			quoted = !quoted
		case strings.HasPrefix(text[at:], "\\\r\n"):
			at += 2
		case c == '\\' && at+1 < len(text):
			at++
			value = append(value, unescape(text[at])...)
		default:
			value = append(value, c)
		}
		kept, s.End = len(value), at+1
	}
	s.Value = string(value[:kept])
	return at
}

func unescape(c byte) string {
	switch c {
	case '\n':
		return ""
	case 'b':
		return "\b"
	case 'n':
		return "\n"
	case 't':
		return "\t"
	}
	return string(c)
}

func lineLength(text string) int {
	line, _, _ := strings.Cut(text, "\n")
	return len(line)
}

func isNameByte(c byte) bool {
	return c == '-' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}
