package approval

import (
	"cmp"
	"slices"
	"strings"

	"bezel/approval/rules"
	"bezel/approval/secrets"
)

// Sound reports whether rules that an agent suggests for a call may go back to it. What they cover may never reach
// the guardrails again, so each must be one that no further argument could turn into a guarded call.
func (p Policy) Sound(call Call, suggested []rules.Rule) bool {
	if len(suggested) == 0 || p.probing().weigh(call, asRequest).guarded() {
		return false
	}
	return !slices.ContainsFunc(suggested, func(rule rules.Rule) bool {
		switch Kind(rule.Kind()) {
		case Shell, Fetch:
			return secrets.Likely(rule.Match) || !p.passesAllUnder(rule)
		case Search:
			return false
		}
		return call.Kind != MCP || rule.Tool != call.Tool
	})
}

// probing returns a policy under which only guardrails ask.
func (p Policy) probing() Policy {
	bare := p.forOneCall().bare(FullAuto)
	bare.WebReads = true
	return bare
}

func (p Policy) passesAllUnder(rule rules.Rule) bool {
	probe := Call{Kind: Kind(rule.Kind()), Dir: p.Place.Tree, Text: strings.Replace(strings.TrimSuffix(rule.Match, "*"), "*", "https", 1)}
	if probe.Kind == Shell {
		probe.Text = rule.Match
		if stem, open := strings.CutSuffix(rule.Match, " *"); open && strings.Contains(stem, " ") {
			probe.Text = stem + anything
		}
	}
	if strings.Contains(probe.Text, "*") {
		return false
	}
	j := p.probing().weigh(probe, asRequest)
	return j.verdict().Decision == Allow && !j.mayHarm
}

// anything stands for the further arguments that a rule covers. A subcommand may lie several words in.
const anything = " $ANYTHING $ANYTHING $ANYTHING"

// GetsPast reports whether one of an agent's own allow rules covers calls that Loses work, Destroys, Remote,
// Credential or Control file would stop.
func (p Policy) GetsPast(rule rules.Rule) bool {
	probing := p.probing()
	trips := func(call Call) bool {
		call.Dir = cmp.Or(p.Place.Tree, p.Place.Home)
		j := probing.weigh(call, asRequest)
		return j.worst.guardrail.guardsEveryCall() || j.mayHarm || j.worst.guardrail == GuardOpaque && strings.HasSuffix(call.Text, anything)
	}
	switch kind := Kind(rule.Kind()); kind {
	case "*":
		return true
	case Shell:
		stem, _, open := strings.Cut(rule.Match, "*")
		if open || !rule.Exact {
			return !p.showsOnlyNames(stem) && trips(Call{Kind: Shell, Text: stem + anything})
		}
		return trips(Call{Kind: Shell, Text: stem})
	case Read, Write:
		matcher := rules.Compile(rule)[0]
		return slices.ContainsFunc([]string{".env", ".git/config", "~/.ssh/id_rsa", "~/.aws/credentials", rule.Match}, func(name string) bool {
			return matcher.File(&p.Place, p.Place.Locate(p.Place.Tree, name)) && trips(Call{Kind: kind, Files: []File{{Path: name}}})
		})
	}
	return false
}

// showsOnlyNames reports whether a command is one that read-only shell would pass even for a credential, as ls is.
func (p Policy) showsOnlyNames(command string) bool {
	strict := p.forOneCall().bare(InGem)
	strict.ReadOnlyShell = true
	j := strict.weigh(Call{Kind: Shell, Dir: p.Place.Tree, Text: command + " .env"}, asRequest)
	return j.verdict().Decision == Allow && len(j.found.Reads) > 0
}
