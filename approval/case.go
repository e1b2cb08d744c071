package approval

import (
	"bezel/approval/disk"
	"bezel/approval/internal/catalogue"
	"bezel/approval/paths"
	"bezel/approval/rules"
	"bezel/approval/shell"
)

// Case is a call, with what its agent says about it.
type Case struct {
	Call      Call
	Raised    bool         // the agent asks, and will not run the call unless somebody allows it
	Own       []rules.Rule // its ask and deny settings
	Unasked   []rules.Rule // what it would run in the project without asking, even though it raised it
	Suggested []rules.Rule // what it would save for "always"

	Confinement Confinement
	GitFiles    []string // git's settings files that its environment names
}

// Judgement is all that a policy says about a case.
type Judgement struct {
	Verdict
	Gate   bool // the agent would not have asked, so Bezel may stop the call but never allows it
	Summon bool // its agent is to be told to ask, so that the command can be confined

	// Only for a call that asks.
	Offer      Offer
	AgentSaves bool // "always" hands the agent's own suggestions back to it
}

// Decide judges a case, from one reading of its call.
func (p Policy) Decide(c Case) Judgement {
	p.Place.GitFiles = c.GitFiles
	p = p.forOneCall().confining(c.Confinement)
	p.Own = c.Own
	listed := p.Unasked(c.Call, c.Unasked)
	if listed { // the user has allowed it there
		p.confinement.Unasked = OutOfReach
	}
	j := Judgement{Gate: !c.Raised || listed}
	if j.Gate {
		j.Verdict = p.Gate(c.Call)
	} else {
		j.Verdict = p.Judge(c.Call)
	}
	j.Summon = j.Gate && j.Decision == Pass && j.Source == "" && p.reaches(c.Call) == ByAsking
	if j.Decision == Ask {
		j.Offer = p.Offer(c.Call)
		if p.asksRegardless(c.Call) && (!j.Gate || p.WatchEveryCall) {
			j.Offer.Always = nil
		}
		// A rule in the agent gets past the mode, and past nothing else but the sandbox.
		j.AgentSaves = !j.Gate && !p.WatchEveryCall && j.Source == ByMode && !p.Sandboxed() && p.Sound(c.Call, c.Suggested)
	}
	return j
}

// asksRegardless reports whether the agent's own settings would raise the card again, whatever rule Bezel saves.
func (p Policy) asksRegardless(call Call) bool {
	agents := p.bare(All)
	agents.Own = p.Own
	return agents.Judge(call).Source == ByAgent
}

// study is what has been learnt about one call, which is weighed many times under variants of its policy.
type study struct {
	place    paths.Place
	programs catalogue.Catalogue
	scripts  map[lineAt]*shell.Script
	patterns map[string]shell.Pattern
}

type lineAt struct{ text, dir string }

// forOneCall returns the policy with a memory of the disk and of lines, which its variants share.
func (p Policy) forOneCall() Policy {
	if p.study == nil {
		p.study = &study{place: p.Place, programs: p.programs, scripts: map[lineAt]*shell.Script{}, patterns: map[string]shell.Pattern{}}
		p.study.place.Disk = disk.Remember(p.Place.Disk)
	}
	return p
}

// bare returns a policy for the same place and call that has a mode and nothing else.
func (p Policy) bare(mode Mode) Policy {
	return Policy{Place: p.Place, programs: p.programs, Mode: mode, study: p.study}
}

func (s *study) read(text, dir string) *shell.Script {
	key := lineAt{text, dir}
	if s.scripts[key] == nil {
		s.scripts[key] = shell.ReadWith(s.programs, text, dir, &s.place)
	}
	return s.scripts[key]
}

func (s *study) spell(text string) shell.Pattern {
	if _, known := s.patterns[text]; !known {
		s.patterns[text] = shell.Spell(text)
	}
	return s.patterns[text]
}
