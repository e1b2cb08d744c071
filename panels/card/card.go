// Package card says what a card shows, which buttons it has and where it stands, with no toolkit involved.
package card

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"bezel/approval"
	"bezel/approval/rules"
	"bezel/bridge/wire"
	"bezel/internal/visible"
)

// Button is one choice. Its answer goes to the bridge.
type Button struct {
	ID, Title string
	Says      string // what it does, for a tooltip, a menu or VoiceOver
	Key       string // in a terminal
	Answer    wire.Answer
}

// Card is the words and buttons of one request. All its text is safe to show, and code in it stands between backticks.
type Card struct {
	Heading string
	Task    string // what its session is at
	Risk    approval.Risk
	Title   string
	Intent  string // its agent's own words, marked as such
	Why     string
	Stake   string // what it would lose
	Saves   string // what "always" will save

	Yes, Middle, No Button   // from left to right; one with no ID is absent
	Menu            []Button // under the middle button
	Hint            string   // of the text box, if there is one
	CanStop         bool     // Option-click on No offers to stop
}

// Buttons lists every choice that the card has.
func (c Card) Buttons() []Button {
	return slices.DeleteFunc(append([]Button{c.Yes, c.Middle, c.No}, c.Menu...), func(b Button) bool { return b.ID == "" })
}

// Heading tells one shard from another.
func Heading(origin wire.Origin) string {
	parts := []string{onHost(origin.Host), filepath.Base(origin.Gem), origin.Branch, origin.AgentTitle, origin.Subagent}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == "." })
	for i, part := range parts {
		parts[i] = visible.Short(part, 24)
	}
	if origin.Shard != "" {
		parts = append(parts, Tag(origin.Shard))
	}
	return "◆ " + strings.Join(parts, " · ")
}

func onHost(host string) string {
	if host == "" {
		return ""
	}
	return "on " + host
}

// Tag is the end of a shard's id. Some agents' ids all start alike.
func Tag(shard string) string {
	if shard == "" {
		return ""
	}
	id := []rune(shard[strings.LastIndex(shard, ":")+1:]) // less its host
	return "#" + visible.Line(string(id[max(len(id)-4, 0):]))
}

// Waited says how long a request has waited, once that is worth saying.
func Waited(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "now"
	case d < time.Hour:
		return fmt.Sprintf("%d min", int(d.Minutes()))
	}
	return fmt.Sprintf("%d h", int(d.Hours()))
}

// For returns a request's card.
func For(r wire.Request) Card {
	allow, deny := wire.Answer{Decision: approval.Allow}, wire.Answer{Decision: approval.Deny}
	c := Card{Heading: Heading(r.Origin), Task: visible.Line(r.Task), Risk: r.Risk, Title: ToolTitle(r.Kind, r.Tool), Why: why(r)}
	if r.Intent != "" {
		c.Intent = r.AgentTitle + " says: “" + visible.Line(r.Intent) + "”"
	}
	switch r.Kind {
	case wire.Trust:
		c.Title = "Trust this project?"
		c.Yes = Button{"trust", "trust", "trust what is listed, until it changes", "y", allow}
		c.Middle = Button{"not-now", "not now", "ignore it, and ask again when Bezel next starts", "n", deny}
		c.No = Button{"never", "never", "ignore it, and never ask about this gem", "x", wire.Answer{Decision: approval.Deny, Always: true}}
	case wire.GitHooks:
		c.Title = "Git hooks or settings changed"
		c.Yes = Button{"undo", "undo", "restore these items, and keep a copy of what is removed", "n", deny}
		c.No = Button{"keep", "keep", "leave these changes", "y", allow}
	case approval.Proposal:
		c.Title, c.Why, c.Hint = "Plan", "", "describe the changes that you want…"
		c.Yes = Button{"accept", "accept", "accept the plan", "y", allow}
		c.Middle = Button{ID: "request-changes", Title: "request changes", Says: "send the changes typed below", Answer: deny}
		c.No = Button{"reject", "reject", "reject the plan", "n", deny}
	case approval.Inquiry:
		c.Title, c.Why, c.Hint = "Question", "", "or type your own answer…"
		c.No = Button{"decline", "decline", "do not answer", "n", wire.Answer{Decision: approval.Deny, Reason: "The user declined to answer."}}
	case wire.Host:
		c.call(r)
		c.Title, c.CanStop, c.Yes.Says = "Connection", false, "let this command connect"
	default:
		c.call(r)
	}
	return c
}

func (c *Card) call(r wire.Request) {
	c.Hint, c.CanStop = "deny with a reason…", true
	c.Stake = AtStake(r.Stake)
	if c.Stake == "" && r.Risk == approval.Destructive {
		c.Stake = "Bezel cannot undo this."
	}
	if r.Unconfined {
		c.Stake = strings.TrimSpace(c.Stake + " Allowed, it runs outside the sandbox.")
	}
	c.Yes = Button{"allow", "allow", "allow this call", "y", wire.Answer{Decision: approval.Allow}}
	c.No = Button{"deny", "deny", "deny this call; Option-click to stop the session", "n", wire.Answer{Decision: approval.Deny}}
	if len(r.Always) > 0 {
		c.Saves = "“always” will allow " + describe(r.Always) + " in this gem"
		if r.AlwaysInAgent {
			c.Saves = "“always” will allow " + describe(r.Always) + " in " + r.AgentTitle + "'s local settings"
		}
		c.Middle = Button{"always", "always", Plain(c.Saves), "!", wire.Answer{Decision: approval.Allow, Always: true}}
	}
	if len(r.ForRun) > 0 {
		says := "allow for the run: " + visible.Short(strings.Join(r.ForRun, ", "), 60)
		c.Menu = append(c.Menu, Button{"for-run", "for the run", says, "a", wire.Answer{Decision: approval.Allow, ForRun: true}})
	}
	if len(r.AlwaysDeny) > 0 {
		says := "always deny " + visible.Short(Plain(describe(r.AlwaysDeny)), 60)
		c.Menu = append(c.Menu, Button{"always-deny", "always deny", says, "x", wire.Answer{Decision: approval.Deny, Always: true}})
	}
}

func describe(list []rules.Rule) string {
	const most = 8
	var names []string
	for _, rule := range list[:min(len(list), most)] {
		name := visible.Code(visible.Short(rule.Match, 70))
		switch kind := rule.Kind(); {
		case rule.Match == "*" && !rule.Exact && strings.HasPrefix(rule.Tool, "mcp_"):
			name = "any use of " + ToolTitle(approval.MCP, rule.Tool)
		case rule.Match == "*" && !rule.Exact:
			name = "any use of " + visible.Short(cmp.Or(kind, rule.Tool), 50)
		case kind == rules.Host:
			name = "contacting " + name
		case kind == rules.Comment:
			name = "commenting in " + name
		case kind == "read" && strings.HasSuffix(rule.Match, "/**"):
			name = "reading in " + visible.Code(visible.Short(strings.TrimSuffix(rule.Match, "/**"), 70))
		case kind == "read" || kind == "write":
			name = strings.TrimSuffix(kind, "e") + "ing " + name
		case kind != "shell":
			name = kind + " of " + name
		case rule.Exact:
			name = "exactly " + name
		case !strings.Contains(rule.Match, "*"):
			name = strings.TrimSuffix(name, "`") + " …`"
		}
		names = append(names, name)
	}
	if len(list) > most {
		names = append(names, fmt.Sprintf("%d more", len(list)-most))
	}
	return strings.Join(names, ", ")
}

// Sentence makes a notice of a clause.
func Sentence(clause string) string {
	first, size := utf8.DecodeRuneInString(clause)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(clause[size:], ".") + "."
}

// Confined names full-auto while the sandbox is on.
const Confined = "Full auto, in a sandbox"

// ModeTitle names a mode in a menu.
func ModeTitle(mode approval.Mode) string {
	return map[approval.Mode]string{
		"": "Default (Global)", approval.Plan: "Plan", approval.Off: "Off", approval.InGem: "In gem",
		approval.FullAuto: "Full auto (not a sandbox)", approval.All: "All",
	}[mode]
}
