package card

import (
	"cmp"
	"hash/fnv"
	"strings"

	"bezel/approval"
	"bezel/bridge/history"
	"bezel/bridge/wire"
	"bezel/internal/visible"
)

// why gives a request's reason without what its card shows anyway.
func why(r wire.Request) string {
	var clauses []string
	const outsideTree = "outside the gem's tree"
	placed := false
	for i, clause := range strings.Split(r.Reason, "; and ") {
		byMode := clause == "auto-approval is off" || r.Source == approval.ByMode && strings.Contains(clause, " does not approve ")
		if byMode && (i > 0 || !strings.Contains(clause, "sandbox") && !strings.Contains(clause, " git ")) {
			continue
		}
		if placed {
			clause = strings.TrimSuffix(clause, ", "+outsideTree)
		}
		placed = placed || strings.Contains(clause, outsideTree)
		if rest, aboutAll := strings.CutPrefix(clause, "`"+strings.TrimSpace(r.Target)+"` "); aboutAll && r.Kind == approval.Shell {
			clause = "it " + rest
		}
		if r.Kind == approval.Write && strings.HasPrefix(clause, "it changes `") && strings.HasSuffix(clause, "`, "+outsideTree) &&
			strings.Count(clause, "`") == 2 && !strings.Contains(r.Target, ", ") {
			clause = "this file is " + outsideTree
		}
		clauses = append(clauses, clause)
	}
	text := strings.Join(clauses, "; and ")
	if r.Tree != "" && r.Tree != r.Gem {
		text = strings.ReplaceAll(text, outsideTree, "outside this worktree")
	}
	if text == "" {
		return ""
	}
	return Sentence(visible.Short(text, 300))
}

// ToolTitle names a tool, and one of an MCP server by both. Each agent joins the two in its own way.
func ToolTitle(kind approval.Kind, tool string) string {
	if kind == approval.MCP {
		name := strings.TrimPrefix(strings.TrimPrefix(tool, "mcp__"), "mcp_")
		for _, joint := range []string{"__", "/", "-", "_"} {
			if server, own, found := strings.Cut(name, joint); found && server != "" && own != "" {
				return visible.Short(server, 24) + " › " + visible.Short(own, 40)
			}
		}
	}
	return visible.Short(tool, 40)
}

// RiskName is the sign and the word by which a risk is known without its colour. A routine one has none.
func RiskName(risk approval.Risk) string {
	return map[approval.Risk]string{approval.Sensitive: "▲ Sensitive", approval.Destructive: "✖ Destructive"}[risk]
}

// Gist says on one line what a request is about.
func Gist(r wire.Request) string {
	text := history.Entry{Kind: r.Kind, Gem: cmp.Or(r.Tree, r.Gem), Target: r.Target[:min(len(r.Target), 2000)]}.Readable()
	if r.Kind != approval.Shell {
		text = strings.TrimSuffix(For(r).Title, "?") + ": " + strings.TrimLeft(text, "# ")
	}
	return visible.Short(text, 120)
}

// Plain drops the marks around code, for where there is only one typeface.
func Plain(text string) string { return strings.ReplaceAll(text, "`", "") }

// Hue gives a gem one of so many colours, the same every time.
func Hue(gem string, colours int) int {
	sum := fnv.New32a()
	sum.Write([]byte(gem))
	return int(sum.Sum32() % uint32(colours))
}

// Clipped keeps the start of a text, which says most about a task.
func Clipped(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return strings.TrimSpace(string(runes[:most-1])) + "…"
	}
	return text
}
