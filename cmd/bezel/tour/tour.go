// Package tour sends sample calls through the real hook, from a scratch gem that touches none of the user's files.
package tour

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/agents/setup"
	"bezel/approval"
	"bezel/approval/rules"
	"bezel/bridge/history"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/internal/textfile"
	"bezel/internal/visible"
)

// Cart is the scratch gem's one source file, and CartOld and CartNew are an edit to it.
const (
	Cart = `package shop

// Item is one line of an order.
type Item struct {
	Name  string
	Price int
	Count int
}

// Total returns the price of all items.
func Total(items []Item) int {
	total := 0
` + CartOld + `
	}
	return total
}

// Empty reports whether there is nothing to pay for.
func Empty(items []Item) bool {
	return len(items) == 0
}
`
	CartOld = "\tfor i := range items {\n\t\ttotal += items[i].Price"
	CartNew = "\tfor _, item := range items {\n\t\ttotal += item.Price * item.Count"
)

const session = "sample-tour"

// Tour is a scratch home with one gem.
type Tour struct {
	Store *gems.Store
	Gem   string
}

// New lays out the scratch home.
func New() (*Tour, error) {
	home, err := os.MkdirTemp("", "bezel-")
	if err != nil {
		return nil, err
	}
	t := &Tour{Store: gems.At(filepath.Join(home, ".bezel"), home)}
	t.Gem = filepath.Join(t.Store.Home, "shop")
	for name, text := range map[string]string{"src/cart.go": Cart, "go.mod": "module shop\n"} {
		err = errors.Join(err, textfile.Write(filepath.Join(t.Gem, name), []byte(text), 0o644))
	}
	err = cmp.Or(err, t.commit())
	for name, text := range map[string]string{"src/cart.go": Cart + "\n// Discounts come next.\n", notesFile: notes} {
		err = errors.Join(err, textfile.Write(filepath.Join(t.Gem, name), []byte(text), 0o644))
	}
	deny := rules.Rule{Action: rules.Deny, Tool: "shell", Match: "git push"}
	return t, errors.Join(err, t.Store.Set("mode", approval.Off), t.Store.AddRules("", "the tour", deny))
}

func (t *Tour) commit() error {
	for _, args := range []string{"init -q -b fix-cart", "add .", "-c user.name=tour -c user.email=tour@example.org commit -qm start"} {
		git := exec.Command("git", strings.Fields(args)...)
		git.Dir, git.Env = t.Gem, append(t.Env(), "GIT_CONFIG_NOSYSTEM=1")
		if output, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("the tour needs git: %w %s", err, output)
		}
	}
	return nil
}

// Close removes the scratch home.
func (t *Tour) Close() error { return os.RemoveAll(t.Store.Home) }

// Env returns an environment in which a program knows only the scratch home.
func (t *Tour) Env() []string {
	return []string{"HOME=" + t.Store.Home, "BEZEL_HOME=" + t.Store.Dir, "PATH=" + os.Getenv("PATH"), "DISPLAY=" + os.Getenv("DISPLAY"), "XAUTHORITY=" + os.Getenv("XAUTHORITY")}
}

// Step is one stop of the tour.
type Step struct {
	Says    string
	Mode    approval.Mode
	Command string      // with none, the step is the edit
	Answer  wire.Answer // what is answered where there is nobody to ask
}

// Steps lists the tour.
func Steps() []Step {
	allow := wire.Answer{Decision: approval.Allow}
	return []Step{
		{"A new install approves nothing, so this edit gets a card.", approval.Off, "", allow},
		{"Under the mode in-gem, safe git needs none.", approval.InGem, "git status", allow},
		{"Other commands still ask. Try always.", approval.InGem, "go test ./...", wire.Answer{Decision: approval.Allow, Always: true}},
		{"If you chose always, its like now passes.", approval.InGem, "cd src && go test -run Total", allow},
		{"Even under full-auto, a guardrail asks before work is lost. Try a reason.", approval.FullAuto, "go vet ./... && git reset --hard",
			wire.Answer{Decision: approval.Deny, Reason: "stash it instead"}},
		{"A deny rule for git push sees through any spelling.", approval.FullAuto, `sh -c "env g'it' push"`, allow},
	}
}

// Take sends one step's call through the hook, as an agent would, and says what came of it. The call itself is never run.
func (t *Tour) Take(ctx context.Context, step Step, out io.Writer) error {
	hook, err := setup.HookProgram()
	err = errors.Join(err, t.Store.Set("mode", step.Mode))
	if err != nil {
		return err
	}
	agent := agents.All()[0]
	sample, asks := agent.Sample, "to run "+step.Command
	if step.Command == "" {
		sample, asks = agent.SampleEdit, "to edit src/cart.go"
	}
	fmt.Fprintf(out, "\n%s\n  The agent asks %s\n", step.Says, asks)
	command := exec.CommandContext(ctx, hook, agent.Name)
	command.Env, command.Dir = t.Env(), t.Gem
	command.Stdin = strings.NewReader(adapter.Fill(sample, map[string]string{
		"session": session, "dir": t.Gem, "command": step.Command, "path": filepath.Join(t.Gem, "src/cart.go"), "old": CartOld, "new": CartNew,
	}))
	if err := command.Run(); err != nil {
		return err
	}
	entries, err := history.Read(t.Store.Dir, 1)
	if err != nil || len(entries) == 0 {
		return errors.Join(err, errors.New("the hook did not reach the bridge"))
	}
	outcome := fmt.Sprintf("%s by %s: %s", entries[0].Outcome, entries[0].By, entries[0].Reason)
	if entries[0].By == history.ByUser && entries[0].Outcome == history.Allowed {
		outcome = "allowed on the card"
	}
	_, err = fmt.Fprintf(out, "  → %s\n", visible.Line(outcome))
	return err
}
