package shell

import (
	"slices"
	"strings"

	"bezel/approval/internal/catalogue"
)

// Venue is where a command can run while the sandbox is on.
type Venue int

const (
	Inside        Venue = iota // it may run any code, so it needs the sandbox
	Either                     // it does no more than its words say
	RatherOutside              // it may need a service, a credential or other processes
	Outside                    // it cannot work without them
)

// venue is asked once the command has been read.
func (c *call) venue() Venue {
	var stated catalogue.Venue
	if c.entry != nil {
		stated = c.entry.Sandbox
	}
	switch {
	case c.r.away:
		return Either // the program that sends it there decides
	case !trustedProgram(c.Words[0]) || c.namesCode():
		return Inside
	case stated == catalogue.Outside:
		return Outside
	case c.name == "git" || c.name == "rsync":
		return c.venueByUse()
	case !c.Trusted:
		return Inside
	case stated == catalogue.RatherOutside || c.Class == ReadOnly && c.entry != nil && c.entry.Guarded():
		return RatherOutside
	case stated == catalogue.Either || c.Class != Acting:
		return Either
	}
	return Inside
}

// venueByUse is for the programs that need the user's keys only at times.
func (c *call) venueByUse() Venue {
	verb := c.GitVerb
	https := slices.ContainsFunc(c.args.operands, func(w Word) bool { return strings.HasPrefix(w.Text, "https://") })
	switch {
	case c.Has(Contacts) && (c.name == "rsync" || verb == "clone" && !https):
		return Outside
	case c.name == "rsync":
		return Inside
	case verb == "clone" && https && c.Trusted:
		return RatherOutside
	case verb == "clone" || c.inPlantableRepo(): // its settings may name any program
		return Inside
	case among("push fetch pull ls-remote lfs", verb) || among("submodule remote", verb) && among("add update show prune", c.args.operand(0)):
		if c.hasPlantableRemote() {
			return Inside
		}
		return Outside
	case among("commit tag merge rebase cherry-pick revert", verb) && c.Class != ReadOnly && c.signs():
		return Outside
	case !c.Trusted || !c.knowsGitVerb():
		return Inside
	case verb == "worktree" && c.Class != ReadOnly:
		return RatherOutside
	}
	return Either
}

// knowsGitVerb counts an alias, since what it stands for is read as a command of its own.
func (c *call) knowsGitVerb() bool {
	_, listed := gitCommands()[c.GitVerb]
	return listed || c.GitVerb == "" || c.hasGitSetting("alias."+strings.ToLower(c.GitVerb))
}

func (c *call) signs() bool {
	always := false
	for _, setting := range c.r.place.GitSettings() {
		if setting.Key() == "commit.gpgsign" && c.GitVerb != "tag" || setting.Key() == "tag.gpgsign" && c.GitVerb == "tag" {
			always = !among("false no off 0", strings.ToLower(setting.Value))
		}
	}
	asked := c.args.has("-S --gpg-sign") || c.GitVerb == "tag" && c.args.has("-s -u --sign --local-user")
	return (always || asked) && !c.args.has("--no-gpg-sign --no-sign")
}

// variableVenue confines a line that sets a variable which may be exported already, and may choose the code that a program loads.
func variableVenue(name string) Venue {
	if privateVariable(name) {
		return Either
	}
	family, _, _ := strings.Cut(strings.ToUpper(name), "_")
	if among("GIT GH DOCKER COMPOSE LD DYLD XDG SSH BASH NODE NPM PYTHON AWS KUBECONFIG HOME SHELL BROWSER DEVELOPER", family) ||
		strings.HasSuffix(family, "PATH") || name == strings.ToLower(name) {
		return Inside
	}
	return Either
}
