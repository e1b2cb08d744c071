package shell

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
)

func ssh(c *call) {
	for _, setting := range c.args.values("-o") {
		if strings.Contains(strings.ToLower(setting.Text), "command") || strings.HasPrefix(strings.ToLower(setting.Text), "host") {
			c.flag(Hidden, "has ssh run a command or reach another host")
		}
	}
	for _, host := range append(c.args.values("-J"), c.args.operands[:min(1, len(c.args.operands))]...) {
		c.login(host)
	}
	if c.in.text != "" && len(c.Words) == len(c.args.words)+1 { // with no command, its input is one
		c.elsewhere(func() { c.r.readNested(c.in.text, c.Command, c.Command, c.st.forgetting(), input{}) })
	}
}

func remoteCopy(c *call) {
	shells := texts(c.args.values("-e --rsh"))
	for _, setting := range c.args.values("-o") {
		shells = append(shells, "ssh -o "+setting.Text)
	}
	if c.args.has("-S") && c.name != "rsync" || slices.ContainsFunc(shells, func(shell string) bool { return !plainSSH().MatchString(shell) }) {
		c.flag(Hidden, "has "+c.name+" run a command")
	}
	for _, o := range c.args.options {
		if (strings.HasPrefix(o.name, "--del") || strings.HasPrefix(o.name, "--remove-s")) && !c.args.has("-n --dry-run") {
			c.flag(LosesWork, "deletes the files that one side lacks")
		}
	}
	for i, word := range c.args.operands {
		host, _, remote := strings.Cut(word.Text, ":")
		switch {
		case strings.Contains(word.Text, "://"):
			c.login(word)
		case remote && !strings.Contains(host, "/") || c.name == "sftp":
			c.login(word.withText(host))
		case i > 0 && i == len(c.args.operands)-1:
			_, destinations := c.endpoints()
			c.touch(Replaces, destinations...)
		default:
			c.touch(Searches, word)
		}
	}
}

func hosts(c *call) {
	if c.in.fed && !c.args.has("-z") || c.args.has("-U") { // any protocol can be spoken, to a database or to Docker
		c.flag(Opaque, "sends a server text that Bezel does not read")
	}
	if c.name == "socat" || strings.Contains(c.name, "c") && c.args.has("-e -c --exec --sh-exec") {
		c.flag(Hidden, "connects a program to the network")
	}
	for _, word := range c.args.operands {
		if strings.Trim(word.Text, "0123456789") != "" && !strings.HasPrefix(word.Text, "+") || len(word.Text) > 5 && word.Text[0] != '+' {
			c.contact(word)
		}
	}
}

// Loopback reports whether a host is this machine.
func Loopback(host string) bool {
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || err == nil && (address.IsLoopback() || address.IsUnspecified())
}

// login records a host that is logged in to. On this machine, that would reach any path unseen.
func (c *call) login(host Word) {
	c.contactServer(host)
	if slices.ContainsFunc(c.Effects, func(e Effect) bool { return e.Kind == Contacts && Loopback(e.Text) }) {
		c.flag(Opaque, "logs in to this machine, where what it touches cannot be followed")
	}
}

var plainSSH = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^ssh( -[ip] [\w./~-]+| -o (StrictHostKeyChecking|BatchMode|ConnectTimeout)=[\w-]+)*$`)
})
