//go:build darwin || gnustep

package settings

import (
	"slices"
	"strings"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/agents/setup"
	"bezel/internal/visible"
	"bezel/panels/card"
	"bezel/panels/kit"
)

func (w *window) agents(page kit.Canvas) func() {
	list := agents.All()
	var redraws []func()
	for i, agent := range list {
		redraws = append(redraws, w.agentRow(page, agent, 14+float64(i*(pageHeight-8)/len(list))))
	}
	return func() {
		for _, redraw := range redraws {
			redraw()
		}
	}
}

func (w *window) agentRow(page kit.Canvas, agent adapter.Adapter, y float64) func() {
	store, connector := w.owner.Store, w.owner.Setup
	const column = left + 130
	page.Label("", agent.Title, kit.Strong, kit.At(left, y, 126, 18))
	state := page.Label("state-"+agent.Name, "", kit.Body, kit.At(column, y, 230, 18))
	reason, _ := page.Paragraph("reason-"+agent.Name, "", kit.Small, kit.At(column, y+20, pageWidth-260, 32))
	var standing setup.Standing
	button := page.Button("connect-"+agent.Name, "", "Connect, repair or disconnect "+agent.Title, kit.Row(left+pageWidth-114, y-2, 114), func() {
		w.change(func() error {
			_, err := connector.Connect(agent, standing.Action != setup.Disconnect)
			return err
		})
	})
	redrawSwitch := func([]string) {}
	if agent.Reviewer {
		box := page.Checkbox("leave-"+agent.Name, "Leave requests to its reviewer", kit.At(column+330, y-1, 230, 20), func(on bool) {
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
		standing = connector.Standing(agent)
		state.Set(standing.State)
		reason.SetProse(card.Sentence(visible.Short(strings.ReplaceAll(standing.Reason, store.Home, "~"), 190)))
		button.SetTitle(standing.Action)
		settings, _ := store.Settings() // the window's foot shows a broken file
		redrawSwitch(settings.LeaveRequests)
	}
}
