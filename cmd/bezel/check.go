package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/approval/rules"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/internal/sandbox"
	"bezel/internal/textfile"
)

// checker judges calls with no bridge, and changes nothing.
type checker struct {
	*cli
	agent         adapter.Adapter
	mode          approval.Mode
	readOnlyShell bool
	sandbox       bool
	findings      bool
	sessions      map[string]gems.Gem
	proof         func() sandbox.Proof
}

type checkResult struct {
	Decision approval.Decision `json:"decision"`
	Reason   string            `json:"reason"`
	Source   approval.Source   `json:"source"`
	Always   []rules.Rule      `json:"always"`
	Part     string            `json:"part,omitempty"`
	Entry    string            `json:"entry,omitempty"` // of the catalogue of programs
	Risk     approval.Risk     `json:"risk,omitempty"`  // unless routine

	Confined    bool `json:"confined,omitempty"`
	LeftToAgent bool `json:"leftToAgent,omitempty"` // the hook would give no decision
	approval.Findings
}

func (c *cli) check() *cobra.Command {
	k := checker{cli: c, sessions: map[string]gems.Gem{}, proof: sync.OnceValue(c.prove)}
	var agent, mode, file string
	command := &cobra.Command{
		Use: "check [KIND TARGET]", Short: "Say what a call would get, and why", ValidArgs: approval.TrialKinds(), Args: cobra.ArbitraryArgs,
		Long: "Say what a call would get, and why. KIND is " + strings.Join(approval.TrialKinds(), ", ") +
			".\nWith no call named, judge the hook payloads on standard input, one to a line.",
		Example: "  bezel check shell 'git status | head'\n  bezel check --mode in-gem write src/main.go",
		RunE: func(_ *cobra.Command, args []string) (err error) {
			k.mode, err = modeFlag(mode)
			if err != nil {
				return err
			}
			k.agent, err = agents.Find(agent)
			if err != nil {
				return usageError{err}
			}
			if file != "" {
				if _, err := os.Stat(file); err != nil {
					return err
				}
				c.store.RulesFile = file
			}
			if len(args) == 0 {
				return k.payloads(os.Stdin)
			}
			return k.named(args)
		},
	}
	command.Flags().StringVar(&agent, "agent", agents.Names()[0], "the `AGENT` whose payloads these are")
	command.Flags().StringVar(&mode, "mode", "", "judge under this `MODE`, as a session override")
	command.Flags().StringVar(&file, "rules", "", "use this `FILE` in place of your rules")
	command.Flags().BoolVar(&k.readOnlyShell, "read-only-shell", false, "turn read-only shell on")
	command.Flags().BoolVar(&k.sandbox, "sandbox", false, "turn the sandbox on, and take it for proven")
	command.Flags().BoolVar(&k.findings, "findings", false, "also list the paths, hosts and guardrails that were found")
	return command
}

func (k checker) named(args []string) error {
	here, err := k.store.Here()
	if err != nil {
		return err
	}
	call, err := approval.Trial(args[0], strings.Join(args[1:], " "), here.Dir)
	if err != nil || len(args) == 1 {
		return usageError{cmp.Or(err, errors.New("give the command, path, URL, query or tool to test"))}
	}
	if !k.json {
		k.warnAbout(k.policy(here))
	}
	return k.print(k.judge(here, adapter.Event{Stage: adapter.Request, Call: call, Confinement: approval.Confinement{Possible: true}}))
}

func (k checker) payloads(input io.Reader) error {
	for lines := bufio.NewReader(textfile.Reader(input)); ; {
		payload, err := readPayload(lines)
		if len(payload) > 0 {
			if err := k.print(k.payload(payload)); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// readPayload reads a line or, where JSON is laid out over several, all of them. Past the limit it keeps no more.
func readPayload(lines *bufio.Reader) (payload []byte, err error) {
	for more := true; more && err == nil; {
		var part []byte
		part, more, err = lines.ReadLine()
		if len(payload) <= wire.MaxPayload {
			payload = append(payload, part...)
			if !more {
				payload = append(payload, '\n')
			}
		}
		more = more || bytes.HasPrefix(payload, []byte("{\n")) && (string(bytes.TrimSpace(part)) != "}" || !json.Valid(payload))
	}
	return bytes.TrimSpace(payload), err
}

func (k checker) payload(payload []byte) checkResult {
	unjudged := func(source approval.Source, reason string) checkResult {
		return checkResult{Decision: approval.Ask, Source: source, Reason: reason, Always: []rules.Rule{}}
	}
	if len(payload) > wire.MaxPayload {
		return unjudged(approval.ByLimit, "the call is larger than 32 MiB, so it is left to the agent")
	}
	env := adapter.Current()
	env.AsRequests = true
	event, err := k.agent.Decode(payload, env)
	if err != nil {
		return unjudged(approval.ByFault, "the payload cannot be read: "+err.Error())
	}
	gem, known := k.sessions[event.Session]
	if !known {
		gem = k.store.Find(cmp.Or(event.Began, event.Dir))
	}
	if event.Session != "" {
		k.sessions[event.Session] = gem
	}
	if !event.Asks() {
		return unjudged(approval.ByFault, "the payload is not a call that is about to be made")
	}
	event.Stage = adapter.Request // a pre-tool payload stands for the request that would follow it
	return k.judge(gems.Shard{Gem: gem, Dir: event.Dir}, event)
}

func (k checker) policy(shard gems.Shard) gems.Policy {
	shard.Override = k.mode
	policy := k.store.Policy(shard)
	policy.ReadOnlyShell = policy.ReadOnlyShell || k.readOnlyShell
	policy.Sandbox = policy.Sandbox || k.sandbox
	if policy.Sandboxed() && !k.sandbox {
		policy.Unconfinable = k.proof().Flaw()
	}
	return policy
}

func (k checker) judge(shard gems.Shard, event adapter.Event) checkResult {
	j := k.policy(shard).Decide(k.agent.Name, event.Case())
	result := checkResult{
		Decision: j.Decision, Reason: j.Reason, Source: j.Source, Part: j.Part, Confined: j.Confined,
		Always: append([]rules.Rule{}, j.Offer.Always...),
	}
	if k.findings {
		result.Findings = j.Found
	}
	if k.findings || j.Source == approval.ByGuardrail || j.Source == approval.ByMode && j.Decision == approval.Allow && !k.json {
		result.Entry = j.Entry
	}
	if j.Decision == approval.Ask && j.Risk != approval.Routine {
		result.Risk = j.Risk
	}
	if j.Decision == approval.Pass {
		why := cmp.Or(j.Reason, k.agent.Title+" would run it unasked, or has a reviewer of its own")
		result.Decision, result.Reason = approval.Ask, why+", so it is left to the agent"
		result.Source, result.LeftToAgent = cmp.Or(j.Source, approval.ByAgent), true
	}
	return result
}

func (k checker) print(result checkResult) error {
	if k.json {
		return printJSON(result)
	}
	say("%s: %s", result.Decision, result.Reason)
	say("  tier    %s", result.Source)
	if result.Part != "" {
		say("  part    %s", result.Part)
	}
	if result.Entry != "" {
		say("  entry   %s", result.Entry)
	}
	if result.Risk != "" {
		say("  risk    %s", result.Risk)
	}
	sayEach("always", result.Always)
	sayEach("reads", result.Reads)
	sayEach("changes", result.Changes)
	sayEach("host", result.Hosts)
	sayEach("trips", result.Guardrails)
	return nil
}

func sayEach[T any](label string, items []T) {
	for _, item := range items {
		say("  %-7s %v", label, item)
	}
}
