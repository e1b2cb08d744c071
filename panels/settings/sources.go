//go:build darwin || gnustep

package settings

import (
	"slices"

	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/gems"
	"bezel/panels/card"
	"bezel/panels/kit"
)

func (w *window) sources(page kit.Canvas) func() {
	page.Label("", "What is checked, in order, in:", kit.Body, kit.At(left, 18, 200, 18))
	gem := page.Choice("source-gem", "The gem whose sources are listed", kit.Row(left+200, 15, 312))
	var table kit.Table
	var withdrawals map[int]func() error // by row
	withdraw := page.Button("withdraw", "Withdraw", "Withdraw what you allowed for the run in the selected row", kit.Row(left+pageWidth-96, 15, 96), func() {
		w.change(withdrawals[table.Selected()])
	})
	selected := func() { withdraw.SetEnabled(withdrawals[table.Selected()] != nil) }
	table = page.Table("sources", "Every source of policy, in the order checked", kit.At(left, 50, pageWidth, pageHeight-50), selected,
		kit.Column{Title: "Source", Width: 116}, kit.Column{Title: "Action", Width: 70}, kit.Column{Title: "Tool", Width: 70},
		kit.Column{Title: "Covers", Width: 330}, kit.Column{Title: "From", Width: 206})
	root := ""
	return func() {
		gem.Set(w.owner.gemItems(&root, w.refresh))
		policy := w.owner.Store.RootPolicy(root)
		rows := w.owner.everyTier(policy)
		withdrawals = map[int]func() error{}
		for _, shard := range w.owner.shardsIn(root) {
			for _, grant := range *shard.Grants {
				withdrawals[len(rows)] = func() error { return w.owner.Withdraw(shard.ID, grant) }
				rows = append(rows, []string{"for the run", "allow", "", grant, shard.AgentTitle + " " + card.Tag(shard.ID)})
			}
		}
		if len(withdrawals) == 0 {
			rows = append(rows, []string{"for the run", "", "", "nothing", "your answers on cards"})
		}
		rows = append(rows, []string{"mode", string(policy.Mode), "", card.Clipped(policy.Summary(), 48), string(policy.Link)})
		if policy.Mode != approval.All {
			rows = append(rows, []string{"guardrails", "ask", "", "lost work or data, deployments, credentials…", "built in"})
		}
		if policy.Paused {
			rows = append(rows, []string{"pause", "ask", "", "everything that would be allowed", "the menu"})
		}
		table.Set(rows)
		selected()
		w.reportFaults(policy)
	}
}

func (w *Windows) shardsIn(root string) []wire.Shard {
	if w.Shards == nil {
		return nil
	}
	return slices.DeleteFunc(w.Shards(), func(shard wire.Shard) bool { return shard.Gem != root || shard.Host != "" || shard.Grants == nil })
}

// everyTier is sourceRows with a row for each tier that is empty.
func (w *Windows) everyTier(policy gems.Policy) (rows [][]string) {
	all := w.sourceRows(policy)
	for _, tier := range []struct {
		holds       func(source, action string) bool
		name, where string
		none        string
	}{
		{func(source, _ string) bool { return source == "administrator" }, "administrator", w.Store.Managed, "no rules"},
		{func(source, action string) bool { return source == "project" && action != "allow" }, "project", "the gem's own files", "no deny or ask rules"},
		{func(source, _ string) bool { return source == "user" }, "user", w.tilde(w.Store.RulesFile), "no rules"},
		{func(source, action string) bool {
			return source != "administrator" && source != "user" && action == "allow"
		}, "project", "the gem's own files", "no allow rules"},
	} {
		own := slices.DeleteFunc(slices.Clone(all), func(row []string) bool { return !tier.holds(row[0], row[1]) })
		if len(own) == 0 {
			own = [][]string{{tier.name, "", "", tier.none, tier.where}}
		}
		rows = append(rows, own...)
	}
	return rows
}
