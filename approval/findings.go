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
	GuardDestroys   Guardrail = "destroys"
	GuardCredential Guardrail = "credential"
	GuardControl    Guardrail = "control-file"
	GuardOutside    Guardrail = "outside"
	GuardNoProject  Guardrail = "no-project"
	GuardOpaque     Guardrail = "opaque"
	GuardRemote     Guardrail = "remote"
	GuardHost       Guardrail = "host" // it only wants a destination confirmed
)

// gravity orders the guardrails, so that a reason names the worst.
func (g Guardrail) gravity() int {
	return 1 + slices.Index([]Guardrail{GuardOutside, GuardOpaque, GuardControl, GuardCredential, GuardRemote, GuardDestroys, GuardLosesWork}, g)
}

// guardsEveryCall reports whether the setting of that name applies the guardrail to calls that an agent runs unasked.
func (g Guardrail) guardsEveryCall() bool { return g.gravity() > GuardOpaque.gravity() }

// Risk says how much a wrong allow would cost.
type Risk string

const (
	Routine     Risk = "routine"
	Sensitive   Risk = "sensitive"
	Destructive Risk = "destructive"
)

func (g Guardrail) risk() Risk {
	switch {
	case g.gravity() >= GuardRemote.gravity():
		return Destructive
	case g.gravity() >= GuardOpaque.gravity():
		return Sensitive
	}
	return Routine
}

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
