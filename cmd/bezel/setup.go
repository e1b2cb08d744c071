package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/agents/setup"
	"bezel/approval"
	"bezel/gems"
)

// inSandbox is offered beside the modes.
const inSandbox = "sandbox"

// interview asks a newcomer's questions. Once input has ended, it keeps the error and asks no more.
type interview struct {
	answers *bufio.Scanner // nil where every recommendation is taken
	err     error
}

// ask returns the first answer that is understood. An empty line takes the usual one.
func (i *interview) ask(question, usual string, understood func(string) bool) string {
	for i.answers != nil && i.err == nil {
		fmt.Printf("%s [%s] ", question, usual)
		if !i.answers.Scan() {
			fmt.Println()
			i.err = errors.New("there was no answer, so nothing was changed; bezel setup --yes takes what is recommended")
			break
		}
		answer := strings.ToLower(strings.TrimSpace(i.answers.Text()))
		if answer == "" {
			break
		}
		if understood(answer) {
			return answer
		}
	}
	return usual
}

func (i *interview) confirm(question, usual string) bool {
	yesOrNo := func(answer string) bool { return slices.Contains([]string{"y", "yes", "n", "no"}, answer) }
	return strings.HasPrefix(i.ask(question, usual, yesOrNo), "y")
}

func (i *interview) agents(s setup.Setup) (chosen []adapter.Adapter) {
	for _, agent := range agents.All() {
		question, usual := "Connect "+agent.Title+"?", "yes"
		if agent.OptIn != "" {
			question, usual = question+" Mind that "+agent.OptIn+".", "no"
		}
		switch {
		case !s.Found(agent):
		case i.confirm(question, usual):
			chosen = append(chosen, agent)
		case i.answers == nil:
			sayPassedOver(agent)
		}
	}
	return chosen
}

// choices offers the sandbox among the modes, where it has proven itself.
func (i *interview) choices(flaw, usual string) gems.Choices {
	proven := flaw == ""
	if i.answers != nil && i.err == nil {
		for _, mode := range approval.Modes() {
			say("  %-10s %s", mode, mode.Summary())
		}
		if proven {
			say("  %-10s %s", inSandbox, gems.WalkAway)
		}
	}
	choices := gems.Recommended()
	isMode := func(answer string) bool {
		_, err := approval.ParseMode(answer)
		return err == nil || proven && answer == inSandbox
	}
	answer := i.ask("Which mode?", usual, isMode)
	choices.Mode, _ = approval.ParseMode(answer)
	if answer == inSandbox {
		choices.Mode, choices.Sandbox = approval.FullAuto, true
	}
	choices.ReadOnlyShell = i.confirm("Under in-gem, also approve commands that only read?", "yes")
	choices.GuardEveryCall = i.confirm("Ask before a destructive or sensitive call that an agent would run unasked?", "yes")
	return choices
}

func (c *cli) firstSteps() *cobra.Command {
	var yes, confined bool
	command := &cobra.Command{
		Use: "setup", Short: "Connect your agents and choose what is approved, as the welcome window does", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := c.bridge.RequirePerson(); err != nil {
				return err
			}
			i := &interview{}
			if !yes {
				i.answers = bufio.NewScanner(os.Stdin)
			}
			flaw := c.prove().Flaw()
			if confined && flaw != "" {
				return errors.New("nothing was changed, since " + flaw)
			}
			usual := string(gems.Recommended().Mode)
			if confined {
				usual = inSandbox
			}
			chosen, choices := i.agents(c.setup()), i.choices(flaw, usual)
			if i.err != nil {
				return i.err
			}
			if !confined && flaw == "" && yes {
				defer say("To walk away, choose %s: bezel setup --yes --sandbox", gems.WalkAway)
			}
			if err := c.setUp(chosen, choices); err != nil {
				return err
			}
			return c.offerImport(i, chosen)
		},
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "take what is recommended: the agents found, in-gem, read-only shell, guard every call")
	command.Flags().BoolVar(&confined, "sandbox", false, "recommend "+gems.WalkAway)
	return command
}

func (c *cli) setUp(chosen []adapter.Adapter, choices gems.Choices) error {
	err := c.change(func() error { return c.store.Choose(choices) })
	if err != nil {
		return err
	}
	for _, agent := range chosen {
		const dryRun = false
		if _, failure := c.connect(agent, setup.Connecting, dryRun); failure != nil {
			warn(failure.Error())
			err = errQuiet
		}
	}
	if len(chosen) == 0 {
		say("No agent was connected. Once you have one, run bezel install with its name: %s.", strings.Join(agents.Names(), ", "))
	}
	state := map[bool]string{true: "on", false: "off"}
	if choices.Sandbox {
		say("The mode is %s. Restart any agent that is running.", gems.WalkAway)
	} else {
		say("The mode is %s: it %s.", choices.Mode, choices.Mode.Summary())
	}
	here, _ := c.store.Here() // in a folder that has gone, the global policy is all there is
	if policy := c.store.Policy(here); policy.Mode != choices.Mode {
		say("In %s it stays %s, by the %s; see bezel mode.", c.tilde(here.Root), policy.Mode, policy.Link)
	}
	say("Read-only shell is %s, and guard every call is %s. bezel config changes them.", state[choices.ReadOnlyShell], state[choices.GuardEveryCall])
	if _, down := c.bridge.State(); down != nil && runtime.GOOS == "darwin" {
		say("Now start Bezel: open -a Bezel")
	} else if down != nil {
		say("Now start Bezel: bezel serve, and bezel watch in another terminal.")
	}
	return err
}

// offerImport asks about the connected agents' own lists. They are never taken unseen.
func (c *cli) offerImport(i *interview, chosen []adapter.Adapter) error {
	imports, _ := c.setup().Imports(chosen) // doctor names a file that cannot be read
	if !anyRules(imports) {
		return nil
	}
	if i.answers != nil {
		fmt.Println()
		if err := c.preview(imports); err != nil {
			return err
		}
		if i.confirm("Add these rules of your agents' own, so that they hold for every agent?", "no") {
			return c.adopt(imports)
		}
	}
	say("Your agents have rules of their own. To have them hold for every agent, run bezel rules import.")
	return nil
}
