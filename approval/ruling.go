package approval

import (
	"fmt"
	"slices"

	"bezel/approval/rules"
)

// hit is a rule that matched.
type hit struct {
	*rules.Matcher
	tier *Tier
}

// ruling is what the rules say of one part. Any allow before the first deny or ask may lift a guardrail.
type ruling struct {
	stop   *hit // the first rule to match, if it denies or asks
	allows []hit
}

func (j *judge) consult(matches func(*rules.Matcher) bool) ruling {
	var r ruling
	for i := range j.Tiers {
		for _, m := range j.Tiers[i].Rules {
			switch {
			case !matches(m):
			case m.Action == rules.Allow:
				r.allows = append(r.allows, hit{m, &j.Tiers[i]})
			case len(r.allows) == 0:
				return ruling{stop: &hit{m, &j.Tiers[i]}}
			default:
				return r
			}
		}
	}
	return r
}

func (r ruling) any(test func(*rules.Matcher) bool) bool {
	return slices.ContainsFunc(r.allows, func(h hit) bool { return test(h.Matcher) })
}

func isExact(m *rules.Matcher) bool { return m.Exact }

// byRule returns the verdict of a rule on a part.
func (j *judge) byRule(h hit, part string) Verdict {
	j.noteUse(h)
	return Verdict{Decision: Decision(h.Action), Source: h.tier.Source, Part: part, Reason: h.String() + " covers " + quote(part)}
}

func (j *judge) noteUse(hits ...hit) {
	for _, h := range hits {
		if h.tier.Source == ByUser && !slices.Contains(j.used, h.Meaning()) {
			j.used = append(j.used, h.Meaning())
		}
	}
}

func (h hit) String() string {
	whose := map[Source]string{ByAdministrator: "the administrator's", ByProject: "the project's", ByUser: "your", ByAgent: "the agent's own"}
	return fmt.Sprintf("%s %s rule %s", whose[h.tier.Source], h.Action, quote(h.Match))
}
