//go:build darwin || gnustep

package settings

import (
	"errors"
	"slices"
	"strings"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/agents/setup"
	"bezel/approval"
	"bezel/gems"
	"bezel/internal/visible"
	"bezel/panels/card"
	"bezel/panels/kit"
)

// Welcome offers, at the first launch, to connect the agents that are found and to choose a mode.
func (w *Windows) Welcome(say func(string)) {
	const width, inner = 540, 484
	found := slices.DeleteFunc(agents.All(), func(agent adapter.Adapter) bool { return !w.Setup.Found(agent) })
	imports, _ := w.Setup.Imports(found) // Settings names a file that cannot be read
	extra := importHeight(imports)
	height := 472 + extra + 24*float64(max(len(found), 2))
	window, page := w.newWindow("welcome", "Bezel", width, height)
	page.Label("", "Welcome to Bezel", kit.Title, kit.At(28, 22, inner, 28))
	page.Paragraph("", "Bezel lives in the menu bar. It approves what your policy covers, and shows your agents' other requests as cards. "+
		"It calls each project a gem, and each agent session in it a shard.", kit.Quiet, kit.At(28, 56, inner, 52))

	page.Label("", "Connect your agents", kit.Strong, kit.At(28, 126, inner, 18))
	boxes := make([]kit.Checkbox, len(found))
	for i, agent := range found {
		y := 152 + 24*float64(i)
		boxes[i] = page.Checkbox("connect-"+agent.Name, agent.Title, kit.At(28, y, 130, 20), func(bool) {})
		boxes[i].Set(agent.OptIn == "")
		if agent.OptIn != "" {
			page.Label("", "asks more than before; an unanswered call runs in the end", kit.Small, kit.At(160, y+3, 340, 16))
		}
	}
	if len(found) == 0 {
		page.Paragraph("none-found", "None was found. Once you have one, connect it under Settings › Agents.", kit.Quiet, kit.At(28, 152, inner, 36))
	}

	y, choices := height-308-extra, gems.Recommended()
	page.Label("", "Choose what is approved without a card", kit.Strong, kit.At(28, y, inner, 18))
	choice := page.Choice("welcome-mode", "The global mode", kit.Row(28, y+26, 280))
	summary := page.Label("mode-summary", "", kit.Small, kit.At(28, y+58, inner, 16))
	proven := false
	window.refresh = func() {
		items := kit.ModeItems(choices.Mode, kit.ForAll, func(chosen approval.Mode) {
			choices.Mode, choices.Sandbox = chosen, false
			window.refresh()
		})
		if proven {
			items = withWalkAway(items, &choices, window.refresh)
		}
		choice.Set(items)
		chosen := approval.Policy{Mode: choices.Mode, Sandbox: choices.Sandbox}
		summary.Set(card.Sentence(chosen.Summary()) + " You can change it in the menu.")
	}
	go func() {
		flaw := w.Setup.Prove().Flaw()
		kit.OnMain(func() {
			proven = flaw == ""
			window.refresh()
		})
	}()
	option := func(id, title, note string, y float64, value *bool) {
		page.Checkbox(id, title, kit.At(28, y, inner, 20), func(on bool) { *value = on }).Set(*value)
		page.Paragraph("", note, kit.Small, kit.At(48, y+21, inner-20, 0))
	}
	option("welcome-read-only", "Read-only shell", readOnlyNote, y+88, &choices.ReadOnlyShell)
	option("welcome-guard", "Guard every call", guardNote, y+148, &choices.GuardEveryCall)

	wantsImport := offerImport(page, imports, y+208, inner)

	page.Button("sample", "Show a Sample Card", "Show a card that belongs to no agent", kit.Row(28, height-76, 164), w.ShowSample)
	page.Button("start", "Start", "Connect the ticked agents and keep these choices", kit.Row(width-116, height-76, 88), func() {
		window.change(func() error {
			err := w.Store.Choose(choices)
			if wantsImport() {
				_, failure := w.Setup.Adopt(imports)
				err = errors.Join(err, failure)
			}
			var steps []string
			for i, agent := range found {
				if boxes[i].On() {
					_, failure := w.Setup.Connect(agent, setup.Connecting)
					err = errors.Join(err, failure)
					if agent.Next != "" {
						steps = append(steps, card.Sentence(agent.Next))
					}
				}
			}
			if err == nil {
				window.Close()
				say(strings.Join(steps, " "))
			}
			return err
		})
	})
	w.welcome = window
	window.show()
}

// withWalkAway puts the sandbox among the modes, before full-auto without it.
func withWalkAway(modes []kit.Item, choices *gems.Choices, chosen func()) []kit.Item {
	at := slices.Index(approval.Modes(), approval.FullAuto)
	modes[at].On = modes[at].On && !choices.Sandbox
	return slices.Insert(modes, at, kit.Item{ID: "mode-sandbox", Title: strings.TrimSuffix(card.Sentence(gems.WalkAway), "."), On: choices.Sandbox, Do: func() {
		choices.Mode, choices.Sandbox = approval.FullAuto, true
		chosen()
	}})
}

func importHeight(imports []setup.Import) float64 {
	if !slices.ContainsFunc(imports, func(item setup.Import) bool { return len(item.Rules) > 0 }) {
		return 0
	}
	return 116
}

// offerImport shows what the agents' own lists would become, if anything, and returns whether the user has ticked them.
func offerImport(page kit.Canvas, imports []setup.Import, y, width float64) (wanted func() bool) {
	if importHeight(imports) == 0 {
		return func() bool { return false }
	}
	var lines []string
	for _, item := range imports {
		for _, rule := range item.Rules {
			lines = append(lines, visible.Line(card.Plain(rule.String())))
		}
		if item.LeftOut != "" {
			lines = append(lines, visible.Line("left out: "+item.Entry))
		}
	}
	box := page.Checkbox("welcome-import", "Import your agents' own rules, so that they hold for all", kit.At(28, y, width, 20), func(bool) {})
	page.Text("imports", "The rules that would be imported", kit.At(48, y+26, width-20, 84), nil).Set(strings.Join(lines, "\n"))
	return box.On
}
