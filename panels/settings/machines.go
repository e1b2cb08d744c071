//go:build darwin || gnustep

package settings

import (
	"context"
	"strings"

	"github.com/progrium/darwinkit/macos/appkit"

	"bezel/bridge/wire"
	"bezel/internal/remote"
	"bezel/panels/kit"
)

func (w *window) machines(page kit.Canvas) func() {
	const intro = "The cards of agents on other machines can show here. Each machine runs Bezel with its own policy, checkpoints and sandbox, " +
		"and is reached through your own ssh, which must work without a password."
	dir := w.owner.Store.Dir
	page.Paragraph("", intro, kit.Body, kit.At(left, 18, pageWidth, 0))
	status, _ := page.Paragraph("machine-status", "", kit.Body, kit.At(left-2, 374, pageWidth, 72))
	var listed []wire.Remote
	var table kit.Table
	remove := page.Button("remove-machine", "Remove", "Stop attaching to the selected machine", kit.Row(left+pageWidth-80, 336, 80), func() {
		status.Set("")
		w.change(func() error { return remote.Remove(dir, listed[table.Selected()].Host) })
	})
	chosen := func() bool { return table.Selected() >= 0 && table.Selected() < len(listed) }
	table = page.Table("machines", "The other machines", kit.At(left, 68, pageWidth, 256), func() {
		remove.SetEnabled(chosen())
		if chosen() { // a cause may be too long for its row
			status.Set(listed[table.Selected()].Host + " is " + listed[table.Selected()].Standing() + ".")
		}
	}, kit.Column{Title: "Host", Width: 200}, kit.Column{Title: "State", Width: 600})

	var host kit.Field
	var button appkit.Button
	add := func() {
		name := strings.TrimSpace(host.StringValue())
		w.slowly(status, "Connecting to "+name+"…", []appkit.Button{button}, func() (string, error) {
			hello, err := remote.Add(context.Background(), dir, name)
			if err == nil {
				kit.OnMain(func() { host.Set("") })
			}
			return "✓ " + hello.Welcome(name), err
		})
	}
	host = page.Field("machine-host", "a host as you give it to ssh, such as me@devbox", "The machine to add", kit.At(left, 337, 360, 22), func(string) { add() })
	button = page.Button("add-machine", "Add", "Check this machine, start its bridge and attach to it", kit.Row(left+368, 336, 80), add)
	return func() {
		_, err := remote.Hosts(dir)
		w.report(err)
		if w.owner.Remotes != nil {
			listed = w.owner.Remotes()
		}
		var rows [][]string
		for _, r := range listed {
			rows = append(rows, []string{r.Host, r.Standing()})
		}
		table.Set(rows)
		remove.SetEnabled(chosen())
	}
}
