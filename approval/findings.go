package approval

import (
	"cmp"
	"slices"

	"bezel/approval/shell"
)

// Guardrail names a kind of harm that withdraws an allow.
type Guardrail string

const (
	GuardLosesWork  Guardrail = "loses-work"
	GuardCredential Guardrail = "credential"
	GuardControl    Guardrail = "control-file"
	GuardOutside    Guardrail = "outside"
	GuardNoProject  Guardrail = "no-project"
	GuardOpaque     Guardrail = "opaque"
	GuardRemote     Guardrail = "remote"
	GuardHost       Guardrail = "host" // it only wants a destination confirmed
)

func (g Guardrail) aboutDestination() bool { return g == GuardRemote || g == GuardHost }

// Findings is what a call was seen to touch, whether or not that decided its verdict. Each list is sorted.
type Findings struct {
	Reads      []string    `json:"reads,omitempty"` // resolved paths that it reads, lists or only names
	Changes    []string    `json:"changes,omitempty"`
	Hosts      []string    `json:"hosts,omitempty"`
	Guardrails []Guardrail `json:"guardrails,omitempty"` // those that a rule or the mode lifted too
}

// Trips reports whether some part of the call runs into a guardrail.
func (f Findings) Trips(guardrail Guardrail) bool { return slices.Contains(f.Guardrails, guardrail) }

func (f *Findings) addPath(effect shell.Effect) {
	path := cmp.Or(effect.Path.Real, effect.Path.Written)
	if effect.Kind.Changes() {
		f.Changes = append(f.Changes, path)
	} else {
		f.Reads = append(f.Reads, path)
	}
}

func (f Findings) sorted() Findings {
	return Findings{distinct(f.Reads), distinct(f.Changes), distinct(f.Hosts), distinct(f.Guardrails)}
}

func distinct[T cmp.Ordered](list []T) []T { return slices.Compact(slices.Sorted(slices.Values(list))) }
