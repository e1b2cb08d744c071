//go:build darwin || gnustep

package settings

import (
	"slices"
	"strings"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/panels/card"
	"bezel/panels/kit"
)

func (w *window) agents(page kit.Canvas) func() {
	const rowHeight = 32
	list := agents.All()
	top := 20 + rowHeight*float64(len(list))
	details := page.Text("details", "What was found about the agent", kit.At(left, top+6, pageWidth, pageHeight-top-6), nil)
	details.Set("Check tries an agent's hook all the way to Bezel and back, and says what will and will not reach Bezel.")
	var redraws []func()
	for i, agent := range list {
		redraws = append(redraws, w.agentRow(page, agent, 20+rowHeight*float64(i), details))
	}
	return func() {
		for _, redraw := range redraws {
			redraw()
		}
	}
}

func (w *window) agentRow(page kit.Canvas, agent adapter.Adapter, y float64, details kit.Text) func() {
	store, setup := w.owner.Store, w.owner.Setup
	page.Label("", agent.Title, kit.Strong, kit.At(left, y, 130, 18))
	state := page.Label("state-"+agent.Name, "", kit.Quiet, kit.At(left+130, y, 140, 18))
	examine := func() {
		details.Set("Checking " + agent.Title + "…")
		go func() {
			lines := []string{agent.Title + ": not found on this machine"}
			const bridgeUp = true // it is in this process
			report := setup.Examine(agent, bridgeUp)
			if len(report.Findings) > 0 {
				lines = []string{strings.TrimSpace(agent.Title + " " + report.Version)}
			}
			for _, line := range report.Lines() {
				lines = append(lines, strings.TrimSpace(line))
			}
			kit.OnMain(func() { details.Set(strings.Join(lines, "\n\n")) })
		}()
	}
	page.Button("check-"+agent.Name, "Check", "Check the connection of "+agent.Title, kit.Row(left+pageWidth-200, y-3, 78), examine)
	connected := false
	connect := page.Button("connect-"+agent.Name, "", "Connect or disconnect "+agent.Title, kit.Row(left+pageWidth-114, y-3, 114), func() {
		w.change(func() error {
			_, err := setup.Connect(agent, !connected)
			details.Set("")
			if err == nil && !connected {
				details.Set(afterConnecting(agent))
			}
			return err
		})
	})
	redrawSwitch := func([]string) {}
	if agent.Reviewer {
		box := page.Checkbox("leave-"+agent.Name, "Leave requests to its reviewer", kit.At(left+280, y-1, 240, 20), func(on bool) {
			settings, _ := store.Settings() // Set refuses a broken file
			others := slices.DeleteFunc(append([]string{}, settings.LeaveRequests...), func(name string) bool { return name == agent.Name })
			if on {
				others = append(others, agent.Name)
			}
			w.change(func() error { return store.Set("leave_requests", others) })
		})
		redrawSwitch = func(left []string) { box.Set(slices.Contains(left, agent.Name)) }
	}
	return func() {
		var err error
		connected, err = setup.Connected(agent)
		title := "Connect"
		if connected {
			title = "Disconnect"
		}
		connect.SetTitle(title)
		_, silenced := setup.Silenced(agent)
		switch {
		case err != nil:
			state.Set("has a broken file")
		case connected && silenced:
			state.Set("✗ hook not running")
		case connected:
			state.Set("✓ connected")
		case setup.Found(agent):
			state.Set("not connected")
		default:
			state.Set("not found")
		}
		settings, _ := store.Settings()
		redrawSwitch(settings.LeaveRequests)
	}
}

func afterConnecting(agent adapter.Adapter) string {
	text := agent.Title + " is connected."
	if agent.Next != "" {
		text += " Next, " + agent.Next + "."
	}
	if agent.OptIn != "" {
		text += " " + card.Sentence(agent.OptIn)
	}
	return text
}
