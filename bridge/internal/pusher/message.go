package pusher

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"bezel/approval"
	"bezel/approval/secrets"
	"bezel/bridge/wire"
	"bezel/internal/ntfy"
	"bezel/internal/phone"
	"bezel/internal/visible"
)

// A push service cuts what it carries to 4,000 bytes of JSON, buttons included.
const (
	mostTargetBytes = 1800
	mostTargetLines = 25
)

// setting is what a push depends on besides its card.
type setting struct {
	more    int  // cards that wait behind it
	private bool // the server wants a token of its readers
}

// words is what a push says, and which buttons it has.
type words struct {
	title, text string
	answers     []approval.Decision
}

func (w words) allows() bool { return slices.Contains(w.answers, approval.Allow) }

func risky(r wire.Request) bool { return r.LosesWork || r.Risk != approval.Routine && r.Risk != "" }

func compose(r wire.Request, in setting) words {
	target, whole := shownTarget(r)
	var lines []string
	if sign := map[approval.Risk]string{approval.Sensitive: "▲ Sensitive", approval.Destructive: "✖ Destructive"}[r.Risk]; sign != "" {
		lines = append(lines, sign)
	}
	lines = append(lines, clip(r.Tool, 80)+": "+target, "")
	if (r.Kind == approval.Shell || len(r.Call.Files) > 0) && r.Call.Dir != r.Tree && r.Call.Dir != "" {
		dir := clip(r.Call.Dir, 150)
		lines, whole = append(lines, "In "+dir), whole && dir == visible.Line(r.Call.Dir)
	}
	if r.Stake != nil && r.Stake.Summary != "" {
		lines = append(lines, "It "+clip(r.Stake.Summary, 150)+".")
	}
	if r.Unconfined {
		lines = append(lines, "Allowed, it runs outside the sandbox.")
	}
	if r.Intent != "" {
		lines = append(lines, "The agent says: “"+clip(r.Intent, 300)+"”")
	}
	answers := []approval.Decision{approval.Deny}
	switch {
	case r.Kind == wire.GitHooks:
		answers, lines = nil, append(lines, "Keep or undo this at your desk.")
	case r.Kind.ForUser():
		lines = append(lines, "Only your desk can do more than deny it.")
	case !whole:
		lines = append(lines, "Not all of it is shown, so only your desk can allow it.")
	case risky(r) && !in.private:
		lines = append(lines, "Only your desk can allow it, since this server wants no token.")
	default:
		answers = []approval.Decision{approval.Allow, approval.Deny}
	}
	if in.more > 0 {
		lines = append(lines, fmt.Sprintf("%d more waiting; the next comes when you answer this.", in.more))
	}
	return words{whose(r.Origin), strings.TrimSpace(strings.Join(lines, "\n")), answers}
}

func whose(origin wire.Origin) string {
	title := clip(filepath.Base(origin.Gem), 60)
	if origin.Host != "" {
		title = clip(origin.Host, 60) + ": " + title
	}
	shard := []rune(strings.TrimPrefix(origin.Shard, origin.Host+":"))
	return title + " · " + clip(origin.AgentTitle, 40) + " #" + clip(string(shard[max(len(shard)-4, 0):]), 30)
}

func finishMessage(pairing phone.Pairing, shards []wire.Shard) ntfy.Message {
	const most = 10
	message := ntfy.Message{Topic: pairing.Topic, Title: "An agent has finished"}
	if len(shards) > 1 {
		message.Title = fmt.Sprintf("%d agents have finished", len(shards))
	}
	var lines []string
	for _, shard := range shards[:min(len(shards), most)] {
		lines = append(lines, whose(wire.Origin{Gem: shard.Gem, Host: shard.Host, AgentTitle: shard.AgentTitle, Shard: shard.ID}))
	}
	message.Text = strings.Join(lines, "\n")
	return message
}

// shownTarget returns a target as it may leave the machine, and whether that is all that an allow would cover.
func shownTarget(r wire.Request) (text string, whole bool) {
	const mostRead = 1 << 16
	if r.Cut { // in the mere start of a call, contents cannot be told from the rest
		return leftOut, false
	}
	text, whole = withoutContents(*r.Call)
	whole = whole && r.Call.Unclear == "" // the desk then shows its raw arguments too
	text = text[:min(len(text), mostRead)]
	redacted := secrets.Redact(text)
	// A command or another path could hide in what passes for a secret.
	for _, sign := range []string{"$", "`", ";", "|", "&", ">", "<", "\n", " ", "\t", "(", "}", ".."} {
		whole = whole && strings.Count(text, sign) == strings.Count(redacted, sign)
	}
	shown := visible.Lines(redacted)
	lines := strings.Split(shown, "\n")
	text = fit(strings.Join(lines[:min(len(lines), mostTargetLines)], "\n"), mostTargetBytes)
	if text != shown {
		return strings.TrimSuffix(text, "…") + "…", false
	}
	return text, whole
}

// clip makes one line of a text, with no secret.
func clip(text string, mostBytes int) string {
	return fit(visible.Line(secrets.Redact(text[:min(len(text), 1<<14)])), mostBytes)
}

// fit keeps the start of a text that takes so many bytes in JSON.
func fit(text string, mostBytes int) string {
	for at, c := range text {
		encoded, _ := json.Marshal(string(c))
		mostBytes -= len(encoded) - len(`""`)
		if mostBytes < 0 {
			return text[:at] + "…"
		}
	}
	return text
}
