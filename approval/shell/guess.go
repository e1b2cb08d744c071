package shell

import (
	"net/url"
	"path/filepath"
	"strings"

	"bezel/approval/disk"
	"bezel/approval/paths"
)

// guess records an argument of a program that Bezel does not know, wherever it looks like a path or a URL.
func (c *call) guess(words ...Word) {
	const notPaths = "--exclude --exclude-dir --extend-exclude --ignore-pattern --ignore-glob --grep --testNamePattern"
	for i, word := range words {
		text := word.Text
		option, _, _ := strings.Cut(text, "=")
		if strings.Contains(text, "\n") || len(text) > 1024 || among(notPaths+" --ignore", option) || i > 0 && among(notPaths, words[i-1].Text) {
			continue
		}
		if _, address, ok := strings.Cut(text, " @ "); ok { // a Python requirement
			text = address
		}
		if name, value, ok := strings.Cut(text, "="); ok && !strings.ContainsAny(name, "/ ") {
			text = value
		} else if len(text) > 2 && text[0] == '-' && strings.ContainsRune("/.~", rune(text[2])) {
			text = text[2:] // -I/usr/include
		}
		if c.contactURL(word.withText(text)) {
			continue
		}
		if strings.Contains(text, " ") {
			c.guessPath(word.withText(text))
			continue
		}
		for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ':' || r == ',' || r == '=' }) {
			c.guessPath(word.withText(strings.TrimPrefix(part, "@")))
		}
	}
}

func (c *call) guessPath(word Word) {
	text := word.Text
	if rest, ok := strings.CutPrefix(text, "~/"); ok { // many programs expand it themselves
		text = c.r.place.Home + "/" + rest
	}
	pathLike := strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "//") || strings.HasPrefix(text, ".") ||
		strings.Contains(text, "/") && (word.known() || !strings.Contains(text, " "))
	here := paths.Path{Written: c.dir() + "/" + text}
	if pathLike || word.known() && (paths.Credential(here) || disk.Exists(c.r.place.Disk, here.Written) || !strings.HasPrefix(text, "-") && c.r.place.Control(here)) {
		c.touch(Names, word.withText(text))
	}
}

// guessLocal is guess for a program whose words name things on a service. It takes only those that are plainly files here.
func (c *call) guessLocal(words ...Word) {
	for _, word := range words {
		if strings.Contains(word.Text, "\n") || len(word.Text) > 1024 {
			continue
		}
		for part := range strings.FieldsFuncSeq(word.Text, func(r rune) bool { return r == ',' || r == '=' }) {
			for _, mark := range []string{"file://", "fileb://", "@"} {
				part = strings.TrimPrefix(part, mark)
			}
			if c.isLocal(part) {
				c.guessPath(word.withText(part))
			}
		}
	}
}

func (c *call) isLocal(name string) bool {
	exists := func(path string) bool { return path != "/" && disk.Exists(c.r.place.Disk, path) }
	switch {
	case strings.Contains(name, "://") || strings.HasPrefix(name, Unknown):
		return false
	case filepath.IsAbs(name):
		return exists(name) || exists(filepath.Dir(name)) || disk.Within(c.r.place.Home, name)
	}
	return strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") || strings.HasPrefix(name, "~/") ||
		exists(c.dir()+"/"+name) || paths.Credential(paths.Path{Written: name}) || c.r.place.Control(paths.Path{Written: name})
}

// contactURL records the host of a word that is a URL, or git's "user@host:path".
func (c *call) contactURL(word Word) bool {
	scheme, rest, ok := strings.Cut(word.Text, "://")
	switch {
	case ok && strings.EqualFold(scheme, "file"):
		name, err := url.PathUnescape(strings.TrimPrefix(rest, "localhost"))
		if err != nil {
			name = Unknown
		}
		c.touch(Names, word.withText(name))
	case ok && among("unix sqlite sqlite3 op", scheme): // no host follows these
	case ok && !strings.ContainsAny(scheme, " /\"'("):
		c.contact(word.withText(rest))
	case strings.HasPrefix(word.Text, "git@") && strings.Contains(word.Text, ":"):
		c.contact(word)
	default:
		return false
	}
	return true
}

// contact records the host in "user@host:port/path".
func (c *call) contact(word Word) {
	authority := word.Text
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority = authority[:end]
	}
	if strings.ContainsAny(authority, Unknown+`\{`) || word.splits {
		c.flag(Opaque, "contacts a host that is known only at run time")
		return
	}
	host := authority[strings.LastIndex(authority, "@")+1:]
	if end := strings.LastIndex(host, ":"); end > strings.LastIndex(host, "]") {
		host = host[:end]
	}
	if host != "" && (!c.r.away || strings.Contains(host, ".")) { // between containers, a bare name is a neighbour
		c.flag(Contacts, strings.ToLower(strings.TrimSuffix(host, ".")))
	}
}
