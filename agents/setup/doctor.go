package setup

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/approval/rules"
	"bezel/bridge/wire"
	"bezel/gems"
)

// Report is what doctor found out about one agent.
type Report struct {
	Agent      string            `json:"agent"`
	Found      bool              `json:"found"`
	Version    string            `json:"version,omitempty"`
	Registered bool              `json:"registered"`
	Alive      bool              `json:"alive"`
	Abilities  adapter.Abilities `json:"abilities"`
	Findings   []adapter.Finding `json:"findings"`
}

// Faulty reports whether anything needs fixing.
func (r Report) Faulty() bool {
	return slices.ContainsFunc(r.Findings, func(f adapter.Finding) bool { return f.Fix != "" })
}

// Lines spells the findings out, each fault with its fix.
func (r Report) Lines() (lines []string) {
	for _, finding := range r.Findings {
		if finding.Fix == "" {
			lines = append(lines, "  · "+finding.Text)
		} else {
			lines = append(lines, "  ✗ "+finding.Text, "    fix: "+finding.Fix)
		}
	}
	return lines
}

// Examine checks one agent's connection, all the way to the bridge and back.
func (s Setup) Examine(agent adapter.Adapter, bridgeUp bool) Report {
	report := Report{Agent: agent.Name, Found: s.Found(agent), Abilities: agent.Abilities, Findings: []adapter.Finding{}}
	note := func(text, fix string) {
		report.Findings = append(report.Findings, adapter.Finding{Text: text, Fix: fix})
	}
	install := "bezel install " + agent.Name
	var err error
	report.Registered, err = s.Connected(agent)
	if !report.Found && !report.Registered {
		return report
	}
	report.Version = s.version(agent)
	switch {
	case err != nil:
		note(err.Error(), adapter.Edit(agent.Hooks(s.Env, s.Hook())[0].Path))
		return report
	case !report.Registered && agent.OptIn != "":
		note("not connected, which only "+install+" does: "+agent.OptIn, "")
		return report
	case !report.Registered:
		note("the hook is not registered", install)
		return report
	}
	report.Alive = s.roundTrip(agent)
	switch {
	case report.Alive:
		note("the hook is registered and alive", "")
	case bridgeUp || s.hookMissing():
		note("the hook is registered, but does not reach the bridge", install)
	default:
		note("the hook is registered, but the bridge is not running", "bezel serve")
	}
	report.Findings = append(report.Findings, agent.Inspect(s.Env)...)
	report.Findings = slices.Concat(report.Findings, s.uninterpreted(agent), s.guard(agent), s.confinement(agent))
	note(limits(agent.Abilities), "")
	return report
}

// Silenced returns what keeps a registered hook from running, which Examine reports as a fault too.
func (s Setup) Silenced(agent adapter.Adapter) (fault adapter.Finding, silenced bool) {
	findings := agent.Inspect(s.Env)
	if s.hookMissing() {
		findings = append(findings, adapter.Finding{Text: "the hook's program is missing", Fix: "bezel install " + agent.Name})
	}
	at := slices.IndexFunc(findings, func(f adapter.Finding) bool { return f.Fix != "" })
	if at < 0 {
		return fault, false
	}
	return findings[at], true
}

func (s Setup) uninterpreted(agent adapter.Adapter) (findings []adapter.Finding) {
	place := s.policy().Place
	for _, permission := range s.permissions(agent) {
		if permission.Unknown && permission.Action != rules.Allow {
			text := fmt.Sprintf("Bezel cannot interpret its rule %s, in %s, so that tool always asks", permission.Text, place.Show(permission.File))
			findings = append(findings, adapter.Finding{Text: text})
		}
	}
	return findings
}

// guard says what holds for the calls that an agent runs unasked, and which of its own entries lead past the rest.
func (s Setup) guard(agent adapter.Adapter) []adapter.Finding {
	policy := s.policy()
	if policy.Mode != approval.All && (policy.GuardEveryCall || policy.WatchEveryCall) {
		return []adapter.Finding{{Text: "deny and ask rules, plan mode, pause and the guardrails hold for every call"}}
	}
	findings := []adapter.Finding{{Text: "deny and ask rules, plan mode and pause hold for every call"}}
	if policy.Mode == approval.All {
		return findings
	}
	findings = append(findings, adapter.Finding{Text: "guardrails hold only for what it asks about; for every call, run bezel config guard_every_call on"})
	for _, permission := range s.permissions(agent) {
		if permission.Action == rules.Allow && slices.ContainsFunc(permission.Rules, policy.GetsPast) {
			text := fmt.Sprintf("its own allow entry %s, in %s, gets past a guardrail", permission.Text, policy.Place.Show(permission.File))
			findings = append(findings, adapter.Finding{Text: text})
		}
	}
	return findings
}

func (s Setup) store() *gems.Store { return gems.At(s.Dir, s.Env.Home) }

func (s Setup) policy() gems.Policy {
	store := s.store()
	return store.Policy(gems.Shard{Gem: store.Find(s.Env.Dir), Dir: s.Env.Dir})
}

func (s Setup) permissions(agent adapter.Adapter) []adapter.Permission {
	if agent.Permissions == nil {
		return nil
	}
	list, _ := agent.Permissions(s.Env) // Inspect names a file that cannot be read
	return list
}

func (s Setup) hookMissing() bool {
	_, err := exec.LookPath(s.Hook())
	return err != nil
}

// roundTrip runs the registered line as the agent would, with a call that the bridge answers with a word of this run's.
func (s Setup) roundTrip(agent adapter.Adapter) bool {
	session := fmt.Sprintf("%s%d", wire.ProbeSession, os.Getpid())
	payload := adapter.Fill(agent.Sample, map[string]string{"session": session, "dir": s.Env.Dir, "command": "true"})
	return strings.Contains(run(payload, "/bin/sh", "-c", adapter.Command(s.Hook(), agent.Name)), session)
}

func run(input, path string, args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, path, args...)
	command.Stdin, command.WaitDelay = strings.NewReader(input), time.Second
	output, _ := command.Output() // no output is the finding
	return string(output)
}

func limits(can adapter.Abilities) string {
	either := func(yes bool, does, doesNot string) string {
		if yes {
			return does
		}
		return doesNot
	}
	return strings.Join([]string{
		either(can.OwnPrompt, "its own prompt shows meanwhile", "the card is the only way to answer"),
		either(can.OwnRules, "always may save into its own settings", "always saves a rule in Bezel"),
		either(can.Stop, "stop ends its turn", "stop denies only the one call"),
		either(can.Wait < time.Hour, "a card waits "+span(can.Wait), "a card waits a day"),
	}, "; ")
}

func span(wait time.Duration) string {
	if wait < time.Minute {
		return fmt.Sprintf("%g seconds", wait.Seconds())
	}
	return fmt.Sprintf("%g minutes", wait.Minutes())
}
