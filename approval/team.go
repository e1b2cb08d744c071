package approval

import (
	"slices"
	"strconv"
	"strings"

	"bezel/approval/shell"
)

// Reports lists the commands with which a worker reports to its lead.
func Reports() []string {
	return []string{"quest_msg", "quest_task", "quest_summary", "quest_handoff", "quest_heartbeat", "quest_claim", "quest_unblock", "quest_level"}
}

// answersWorker reports whether a command is "bezel approve ID" or "bezel deny ID [--reason TEXT]" for the shard's own worker.
func (l *line) answersWorker(c *shell.Command) bool {
	if len(c.Words) < 3 || c.Words[0].Text != "bezel" {
		return false
	}
	verb, rest := c.Words[1].Text, c.Words[3:]
	reasoned := len(rest) == 2 && rest[0].Text == "--reason" || len(rest) == 1 && strings.HasPrefix(rest[0].Text, "--reason=")
	id, err := strconv.Atoi(c.Words[2].Text)
	plain := verb == "approve" && len(rest) == 0 || verb == "deny" && (len(rest) == 0 || reasoned)
	return plain && err == nil && slices.Contains(l.Answers, id)
}

func (l *line) answersAsLead(c *shell.Command) bool {
	return l.script.Plain && c.Via == nil && l.answersWorker(c)
}

func (l *line) reportsAsWorker(c *shell.Command) bool {
	return l.script.Plain && l.Worker && len(c.Words) > 0 && slices.Contains(Reports(), c.Words[0].Text)
}
