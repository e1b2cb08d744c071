//go:build darwin || gnustep

package panels

import (
	"time"

	"bezel/approval"
	"bezel/approval/rules"
	"bezel/approval/shell"
	"bezel/bridge/wire"
	"bezel/panels/internal/scene"
	"bezel/panels/preview"
)

// ShowSample shows a card that belongs to no agent. Any answer only clears it.
func (d *Desk) ShowSample() {
	call := approval.Call{Tool: "Sample", Kind: approval.Shell, Text: "git status && npm test"}
	r := wire.Request{
		ID: sampleID, Origin: wire.Origin{Gem: "shop", Branch: "fix-cart", AgentTitle: "Your agent", Task: "Fix the total in the cart"}, Intent: "Run the tests", Kind: call.Kind, Tool: call.Tool, Target: call.Text, Call: &call,
		Since: time.Now(), Span: shell.Span{Start: 14, End: 22}, Reason: "this is a sample, so any answer only clears it",
		Always: []rules.Rule{{Action: rules.Allow, Tool: "shell", Match: "npm test"}},
	}
	d.sample = &scene.Request{Request: r, Preview: new(preview.Build(r, d.columns, nil))}
	delete(d.answered, sampleID)
	d.folding.Choose(sampleID)
	d.arrange()
}
