package profile

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"bezel/approval/disk"
	"bezel/approval/paths"
)

//go:embed seatbelt.sb
var seatbeltBase string

// Seatbelt returns sandbox-exec's options. No path is in the profile's text, so no name can change its meaning. Later rules win.
func (p Profile) Seatbelt() []string {
	s := &seatbelt{}
	s.text.WriteString(seatbeltBase)
	for _, port := range p.Closed {
		s.say(`(deny network-outbound (remote ip "localhost:%d"))`, port)
	}
	for _, folder := range p.Around {
		if !disk.Within(p.Home, folder) {
			s.hideCredentials(folder, p.Settings)
		}
	}
	s.hideCredentials(p.Home, p.Settings)
	for _, rule := range p.Rules {
		path := s.parameter(rule.Path)
		switch {
		case rule.Access == Hidden:
			s.say("(deny file-read-data file-write* (subpath %s))", path)
		case rule.Access == Write:
			s.say("(allow file-read-data file-write* (subpath %s))", path)
		case rule.Path == p.Home: // it lies in temp, whose rule has uncovered it
			s.say("(deny file-write* (subpath %s))", path)
			s.hideCredentials(p.Home, p.Settings)
		default:
			s.say("(allow file-read-data (subpath %[1]s))\n(deny file-write* (subpath %[1]s))", path)
		}
		if rule.Access == Write && rule.Folder {
			s.say("(deny file-write-unlink (literal %s))", path)
		}
		if rule.Access == Write && p.shares(rule.Path) { // that rule has uncovered them
			s.hideCredentials(rule.Path, p.Settings)
		}
	}
	for _, control := range p.Controls {
		if !p.holdsRule(control) { // it is absent, or a link
			s.say("(deny file-write* (subpath %s))", s.parameter(control))
		}
	}
	for _, tree := range p.Trees {
		s.say("(allow network-bind network-inbound network-outbound (subpath %s))", s.parameter(tree))
	}
	return append(s.parameters, "-p", s.text.String())
}

// shares reports whether a folder is writable by the user's setting alone. In a git folder, a branch may be named like a credential.
func (p Profile) shares(path string) bool {
	holds := func(folder string) bool { return disk.Within(folder, path) }
	return slices.ContainsFunc(p.Shared, holds) && !slices.ContainsFunc(p.Trees, holds) && !strings.Contains(path+"/", ".git/")
}

func (p Profile) holdsRule(folder string) bool {
	for _, rule := range p.Rules {
		if disk.Within(folder, rule.Path) {
			return true
		}
	}
	return false
}

type seatbelt struct {
	text       strings.Builder
	parameters []string
}

func (s *seatbelt) say(format string, args ...any) { fmt.Fprintf(&s.text, format+"\n", args...) }

func (s *seatbelt) parameter(path string) string {
	name := fmt.Sprintf("P%d", len(s.parameters))
	s.parameters = append(s.parameters, "-D"+name+"="+path)
	return `(param "` + name + `")`
}

// hideCredentials goes by names, anywhere in a folder. Settings files that hold a secret have rules of their own.
func (s *seatbelt) hideCredentials(folder string, settings []string) {
	within := func(expressions []string) string {
		return fmt.Sprintf("(require-all (subpath %s) (require-any\n  %s))", s.parameter(folder), strings.Join(expressions, "\n  "))
	}
	files, places, public := paths.CredentialNames()
	var hidden, spared []string
	for _, name := range files {
		hidden = append(hidden, expression(name, "$"))
	}
	for _, name := range places {
		hidden = append(hidden, expression(name, "(/|$)"))
	}
	for _, suffix := range public {
		spared = append(spared, expression("*"+suffix, "$"))
	}
	for _, name := range []string{"cacert.pem", "cert.pem", "ca*bundle.pem"} {
		spared = append(spared, expression(name, "$"))
	}
	for _, file := range settings {
		spared = append(spared, "(literal "+s.parameter(file)+")")
	}
	s.say("(deny file-read-data %s)", within(hidden))
	s.say("(allow file-read-data %s)", within(spared))
}

// expression matches a pattern of names in any letter case.
func expression(pattern, end string) string {
	var text strings.Builder
	for _, c := range strings.ToLower(pattern) {
		switch {
		case c == '*':
			text.WriteString("[^/]*")
		case c >= 'a' && c <= 'z':
			fmt.Fprintf(&text, "[%c%c]", c, c-'a'+'A')
		default:
			text.WriteString(regexp.QuoteMeta(string(c)))
		}
	}
	return `(regex #"/` + text.String() + end + `")`
}
