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

// Card is the words and buttons of one request. All its text is safe to show.
type Card struct {
	Heading string
	Title   string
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
	parts := []string{filepath.Base(origin.Gem), origin.Branch, origin.AgentTitle, origin.Subagent}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == "." })
	for i, part := range parts {
		parts[i] = visible.Short(part, 24)
	}
	return "◆ " + strings.Join(parts, " · ")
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
	c := Card{Heading: Heading(r.Origin), Title: visible.Short(r.Tool, 40), Why: visible.Short(r.Reason, 240)}
	switch r.Kind {
	case wire.Trust:
		c.Title = "Trust this project?"
		c.Yes = Button{"trust", "Trust", "trust what is listed, until it changes", "y", allow}
		c.Middle = Button{"not-now", "Not now", "ignore it, and ask again when Bezel next starts", "n", deny}
		c.No = Button{"never", "Never", "ignore it, and never ask about this gem", "x", wire.Answer{Decision: approval.Deny, Always: true}}
	case wire.GitHooks:
		c.Title = "Git hooks or settings changed"
		c.Yes = Button{"undo", "Undo", "restore these items, and keep a copy of what is removed", "n", deny}
		c.No = Button{"keep", "Keep", "leave these changes", "y", allow}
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
	c.Why, c.Hint, c.CanStop = "asks because "+c.Why, "deny with a reason…", true
	c.Stake = AtStake(r.Stake)
	if r.Unconfined {
		c.Stake = strings.TrimSpace(c.Stake + " Allowed, it runs outside the sandbox.")
	}
	c.Yes = Button{"allow", "allow", "allow this call", "y", wire.Answer{Decision: approval.Allow}}
	c.No = Button{"deny", "deny", "deny this call; Option-click to stop the session", "n", wire.Answer{Decision: approval.Deny}}
	if len(r.Always) > 0 {
		c.Saves = "always allows " + describe(r.Always) + " in this gem"
		if r.AlwaysInAgent {
			c.Saves = "always allows " + describe(r.Always) + " in " + r.AgentTitle + "'s local settings"
		}
		c.Middle = Button{"always", "always", c.Saves, "!", wire.Answer{Decision: approval.Allow, Always: true}}
	}
	if len(r.ForRun) > 0 {
		says := "allow for the run: " + visible.Short(strings.Join(r.ForRun, ", "), 60)
		c.Menu = append(c.Menu, Button{"for-run", "for the run", says, "a", wire.Answer{Decision: approval.Allow, ForRun: true}})
	}
	if len(r.AlwaysDeny) > 0 {
		says := "always deny " + visible.Short(describe(r.AlwaysDeny), 60)
		c.Menu = append(c.Menu, Button{"always-deny", "always deny", says, "x", wire.Answer{Decision: approval.Deny, Always: true}})
	}
}

func describe(list []rules.Rule) string {
	const most = 8
	var names []string
	for _, rule := range list[:min(len(list), most)] {
		name := "`" + visible.Short(rule.Match, 70) + "`"
		switch kind := rule.Kind(); {
		case rule.Match == "*" && !rule.Exact:
			name = "any use of " + visible.Short(cmp.Or(kind, rule.Tool), 50)
		case kind == rules.Host:
			name = "contacting " + name
		case kind == rules.Comment:
			name = "commenting in " + name
		case kind == "read" && strings.HasSuffix(rule.Match, "/**"):
			name = "reading in `" + visible.Short(strings.TrimSuffix(rule.Match, "/**"), 70) + "`"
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

// Typed returns the answer that Enter in a card's text box gives. Empty text gives none.
func Typed(text string) (wire.Answer, bool) {
	text = strings.TrimSpace(text)
	return wire.Answer{Decision: approval.Deny, Reason: text}, text != ""
}

// Quiz collects the answers to a request's questions, one after another.
type Quiz struct {
	Questions []approval.Question
	answers   map[string]string
	at        int
}

// Current returns the question that is next to be answered.
func (q *Quiz) Current() (approval.Question, bool) {
	if q.at >= len(q.Questions) {
		return approval.Question{}, false
	}
	return q.Questions[q.at], true
}

// Give answers the current question with some labels or with the user's own words. Done says that it was the last.
func (q *Quiz) Give(labels ...string) (answer wire.Answer, done bool) {
	if q.answers == nil {
		q.answers = map[string]string{}
	}
	if question, ok := q.Current(); ok {
		q.answers[question.Text] = strings.Join(labels, ", ")
		q.at++
	}
	return wire.Answer{Decision: approval.Allow, Answers: q.answers}, q.at >= len(q.Questions)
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
