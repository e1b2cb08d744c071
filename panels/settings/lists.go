//go:build darwin || gnustep

package settings

import (
	"slices"

	"bezel/approval/rules"
	"bezel/gems"
	"bezel/panels/card"
	"bezel/panels/kit"
)

// sourceRows lists a policy's rules in the order checked, and then those that are ignored for want of trust.
func (w *Windows) sourceRows(policy gems.Policy) (rows [][]string) {
	file := func(path string) string { return w.tilde(policy.Place.Show(path)) }
	for _, tier := range policy.Tiers {
		for _, m := range tier.Rules {
			rows = append(rows, []string{string(tier.Source), string(m.Action), m.Tool, doubted(m), file(tier.File)})
		}
	}
	for _, claim := range policy.Untrusted() {
		for _, rule := range claim.Rules {
			rows = append(rows, []string{"not trusted", string(rule.Action), rule.Tool, pattern(rule), file(claim.File)})
		}
	}
	return rows
}

func doubted(m *rules.Matcher) string {
	if m.Doubt() == "" {
		return pattern(m.Rule)
	}
	return "⚠ " + pattern(m.Rule) + ": " + card.Plain(m.Doubt())
}

func (w *window) trust(page kit.Canvas) func() {
	const intro = "A project's own files can always deny and ask. Their mode and allow rules count only while you trust the gem, and only until they change."
	page.Paragraph("", intro, kit.Quiet, kit.At(left, 14, pageWidth, 36))
	var records []gems.Record
	var table kit.Table
	forget := page.Button("forget", "Forget", "Forget your answer for the selected gem", kit.Row(left, pageHeight-24, 80), func() {
		w.change(func() error { return w.owner.Store.ForgetTrust(records[table.Selected()].Root) })
	})
	selected := func() { forget.SetEnabled(table.Selected() >= 0) }
	table = page.Table("trusted", "The gems that you have answered for", kit.At(left, 56, pageWidth, pageHeight-92), selected,
		kit.Column{Title: "Gem", Width: 560}, kit.Column{Title: "Answer", Width: 140})
	return func() {
		records, _ = w.owner.Store.Records() // a broken file is among the faults
		records = slices.DeleteFunc(records, func(r gems.Record) bool { return r.Trust() == "" })
		var rows [][]string
		for _, record := range records {
			rows = append(rows, []string{w.owner.tilde(record.Root), record.Trust()})
		}
		table.Set(rows)
		selected()
	}
}
