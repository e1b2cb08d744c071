package approval

import (
	"strings"

	"bezel/approval/rules"
	"bezel/approval/shell"
)

// Decision is what a call gets.
type Decision string

const (
	Pass  Decision = "" // Bezel has no say: the agent goes by its own rules
	Allow Decision = "allow"
	Ask   Decision = "ask"
	Deny  Decision = "deny"
)

// Source is the tier that decided.
type Source string

const (
	ByAdministrator Source = "administrator"
	ByProject       Source = "project"
	ByUser          Source = "user"
	ByGrant         Source = "grant"
	ByMode          Source = "mode"
	ByGuardrail     Source = "guardrail"
	ByPause         Source = "pause"
	ByAgent         Source = "agent" // its own settings or declared mode
	ByFault         Source = "fault" // a policy file or a call that cannot be read
	ByLimit         Source = "limit"
)

// Verdict is a decision with its cause.
type Verdict struct {
	Decision  Decision
	Reason    string
	Source    Source
	Guardrail Guardrail  // which one, where the source is a guardrail
	Part      string     // the command or file that decided
	Span      shell.Span // where that command stands in the line

	Guarded   bool         // some part trips a guardrail, whether or not that decided
	LosesWork bool         // that guardrail is the one against losing work
	Used      []rules.Rule // the user's rules that had a say
	Found     Findings
	Footprint Footprint
	Risk      Risk   // of the worst finding, whether or not that decided
	Entry     string // the catalogue's entry for the command that decided, if it has one

	Confined   bool   // it is allowed only in the sandbox
	Repository string // where its writes on GitHub are taken to go, if its line does not say

	worst string // what that finding is
}

// undecided keeps only what was found.
func (v Verdict) undecided() Verdict {
	return Verdict{Found: v.Found, Footprint: v.Footprint, Risk: v.Risk, Repository: v.Repository}
}

// namingWorst completes the reason of a card that something else raised.
func (v Verdict) namingWorst() Verdict {
	if v.Decision == Ask && v.Risk != Routine && !strings.Contains(v.Reason, v.worst) {
		v.Reason += "; and " + v.worst
	}
	return v
}

// outweighs reports whether a part's verdict should stand for the call in place of another's. The cause that is
// hardest to get past comes first, so that nobody retries an administrator's denial or overlooks a guardrail.
func (v Verdict) outweighs(other Verdict) bool { return v.weight() > other.weight() }

func (v Verdict) weight() int {
	weight := map[Decision]int{Allow: 100, Ask: 200, Deny: 300}[v.Decision]
	switch v.Source {
	case ByAdministrator:
		return weight + 30
	case ByProject, ByUser:
		return weight + 20
	case ByGuardrail:
		return weight + 1 + v.Guardrail.gravity()
	}
	return weight
}

// quote shortens a command or a name for use in a sentence.
func quote(text string) string {
	const most = 80
	text, _, cut := strings.Cut(strings.TrimSpace(text), "\n")
	if len(text) > most {
		text, cut = strings.ToValidUTF8(text[:most], ""), true
	}
	if cut {
		text += "…"
	}
	return "`" + strings.ReplaceAll(text, shell.Unknown, "…") + "`"
}
