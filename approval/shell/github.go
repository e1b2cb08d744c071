package shell

import (
	"slices"
	"strings"

	"bezel/approval/gitrepo"
)

// ghGroups are gh's own commands. Any other may be an extension or an alias.
const ghGroups = "api pr issue repo run release workflow label gist cache ruleset variable secret project"

func gh(c *call) {
	c.args = grammar{
		values: `-R -q -t -b -X -H -f -F -B -l -a -L -s -S --repo --jq --template --json --title --body --method --header --field --raw-field
			--base --head --label --assignee --limit --state --search --hostname --cache --preview`,
		files: "--body-file --notes-file --input --env-file",
	}.parse(c.Words[1:])
	c.touch(Reads, c.args.values("--body-file --notes-file --input --env-file")...)
	for _, host := range c.args.values("--hostname") {
		c.contact(host)
	}
	for _, repository := range c.args.values("-R --repo") {
		if strings.Count(repository.Text, "/") == 2 && !c.contactURL(repository) {
			c.contact(repository)
		}
	}
	// Each subcommand has options of its own, so a word that follows an unknown one may be its value.
	leading := grammar{values: "-R --repo", inOrder: true}
	outer := leading.parse(c.Words[1:])
	inner := leading.parse(outer.operandsFrom(1))
	group, verb := outer.operand(0), inner.operand(0)
	if group != "" && !outer.only("-R --repo") || verb != "" && group != "api" && !inner.only("-R --repo") {
		c.flag(Remote, "calls GitHub in a way that Bezel cannot read")
		return
	}
	if len(outer.options)+len(inner.options) == 0 && verb != "" {
		c.stem = 3
	}
	if last := len(c.Words) - 1; c.Words[last].Text == "--help" && len(c.args.options) == 1 && among(ghGroups, group) {
		c.Class, c.stem = ReadOnly, 0
		return
	}
	if group == "api" {
		ghAPI(c)
		return
	}
	c.touch(Reads, c.args.values("-F")...)
	for _, word := range c.args.operands {
		c.contactURL(word)
	}
	switch {
	case group == "auth" && (verb != "status" || grammar{}.parse(c.Words[1:]).mayHave("-t --show-token")) || group == "config" && verb == "get":
		c.flag(ReadsSecret, "prints or changes GitHub's token")
	case group == "" || among("search status version help auth", group) ||
		among(ghGroups, group) && among("view list ls status diff checks watch", verb):
		if !c.args.mayHave("--web") && (group == "run" || !c.args.has("-w")) && !ghFilterReadsEnvironment(c) {
			c.Class = ReadOnly
		}
	case verb == "clone" || verb == "download":
		c.guess(c.Words[3:]...)
	case among("pr issue", group) && among("create comment review reopen ready", verb):
		c.remote("comments on or opens something in", Comment, c.repository(), group, verb)
	case among("pr issue", group) && among("merge close checkout", verb) || group == "repo" && verb == "create":
		if verb == "checkout" && c.args.mayHave("-f --force") {
			c.flag(LosesWork, "overwrites a branch")
		}
		c.remote("runs "+group+" "+verb+" in", verb, c.repository(), group, verb)
	default:
		c.guess(c.args.operandsFrom(2)...)
		c.harm(Remote, "changes something on GitHub", group, verb)
	}
}

func ghFilterReadsEnvironment(c *call) bool {
	return slices.ContainsFunc(c.args.values("-q --jq"), func(w Word) bool { return strings.Contains(w.Text, "$ENV") || hasName(w.Text, "env") })
}

func ghAPI(c *call) {
	c.stem = 0
	route := strings.TrimPrefix(c.args.operand(1), "/")
	if len(c.args.operands) > 1 {
		c.contactURL(c.args.operands[1])
	}
	fields := c.args.values("-f -F --field --raw-field")
	for _, field := range c.args.values("-F --field") {
		if _, file, ok := strings.Cut(field.Text, "=@"); ok {
			c.touch(Reads, field.withText(file))
		}
	}
	method := "GET"
	if len(fields) > 0 || c.args.has("--input") {
		method = "POST"
	}
	for _, given := range c.args.values("-X --method") {
		method = strings.ToUpper(given.Text)
	}
	queries := route == "graphql" && !c.args.has("--input") && !slices.ContainsFunc(fields, func(w Word) bool {
		return strings.Contains(strings.ToLower(w.Text), "mutation") || strings.HasPrefix(w.Text, "query=@") ||
			!w.known() && (strings.HasPrefix(w.Text, "query=") || w.maybeOption())
	})
	overrides := slices.ContainsFunc(c.args.values("-H --header"), func(w Word) bool {
		return !strings.HasPrefix(strings.ToLower(w.Text), "accept:") && !strings.HasPrefix(strings.ToLower(w.Text), "x-github-api-version:")
	})
	parts := strings.Split(route, "/")
	switch {
	case c.args.unsure || overrides || !c.args.only(`-X -H -f -F -q -t -i --method --header --field --raw-field --jq --template --input
		--cache --hostname --preview --include --paginate --slurp --silent`):
		c.flag(Remote, "calls GitHub in a way that is known only at run time")
	case method == "GET" || queries:
		if !ghFilterReadsEnvironment(c) && !c.Has(Contacts) {
			c.Class = ReadOnly
		}
	case method == "POST" && len(parts) > 3 && parts[0] == "repos" && among("pulls issues", parts[3]) && !strings.ContainsAny(route, "?#%"+Unknown) &&
		!slices.Contains(parts, "..") && among("pulls issues comments replies reviews", parts[len(parts)-1]):
		repository := parts[1] + "/" + parts[2]
		if strings.ContainsAny(repository, "{:") {
			repository = c.repository()
		}
		c.remote("comments on or opens something in", Comment, repository)
	default:
		c.flag(Remote, "changes something on GitHub")
	}
}

// Comment starts the Grant of the mild changes on GitHub, before " in " and the repository.
const Comment = "comment"

// ownRepository stands for the gem's repository while it has no remote.
const ownRepository = "this gem"

// remote records a change that one answer may cover, if its repository is known.
func (c *call) remote(what, action, repository string, subcommand ...string) {
	effect := Effect{Kind: Remote, Text: what + " a repository that cannot be told", Subcommand: strings.Join(subcommand, " ")}
	if repository != "" && !strings.Contains(repository, Unknown) && !c.args.unsure {
		repository = strings.ToLower(repository)
		effect.Text, effect.Grant = what+" "+repository, action+" in "+repository
		if c.namedRepository() == "" && repository != ownRepository && repository == strings.ToLower(c.repository()) {
			effect.Implied = repository
		}
	}
	c.Effects = append(c.Effects, effect)
}

func (c *call) namedRepository() string {
	for _, word := range c.args.operands {
		if strings.Contains(word.Text, "://") {
			return repositoryName(word.Text)
		}
	}
	if given := c.args.values("-R --repo"); len(given) > 0 {
		return repositoryName(given[len(given)-1].Text)
	}
	return ""
}

// repository returns the repository that gh would pick now.
func (c *call) repository() string {
	if named := c.namedRepository(); named != "" {
		return named
	}
	repo, found, _ := gitrepo.Find(c.r.place.Disk, c.Dir.Real)
	if !found || c.Dir.Err != nil || c.r.ranGit("remote set-default config clone") {
		return ""
	}
	urls, order := map[string]string{}, []string{"upstream", "github", "origin"}
	for _, setting := range gitrepo.Settings(c.r.place.Disk, c.r.place.Home, repo.Files()...) {
		switch {
		case setting.Section != "remote":
		case setting.Name == "url":
			urls[setting.Subsection], order = setting.Value, append(order, setting.Subsection)
		case setting.Name == "gh-resolved" && setting.Value == "base":
			order = append([]string{setting.Subsection}, order...)
		case setting.Name == "gh-resolved":
			return setting.Value
		}
	}
	for _, name := range order {
		if url, ok := urls[name]; ok {
			return repositoryName(url)
		}
	}
	if c.r.place.OwnRepo(c.Dir) {
		return ownRepository
	}
	return ""
}

// repositoryName reduces a URL or "[host/]owner/name" to the latter, leaving out github.com.
func repositoryName(address string) string {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	address = strings.Replace(address[strings.LastIndex(address, "@")+1:], ":", "/", 1)
	parts := strings.Split(strings.TrimSuffix(address, ".git"), "/")
	return strings.TrimPrefix(strings.Join(parts[:min(3, len(parts))], "/"), "github.com/")
}
