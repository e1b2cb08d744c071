package confine

import (
	"errors"
	"os/exec"
	"sync"
	"time"

	"bezel/agents/setup"
	"bezel/internal/sandbox"
)

// How long a probe's result stands.
const (
	passHolds    = 10 * time.Minute
	failureHolds = 15 * time.Second
)

// trial is one run of the probe, which all who come meanwhile wait for.
type trial struct {
	flaw  func() string
	began time.Time
}

// Flaw says why no approval may rely on the sandbox, or "". It runs the probe if need be.
func (s *Sandbox) Flaw() string {
	latest := s.trialAfter(nil)
	flaw, holds := latest.flaw(), passHolds
	if flaw != "" {
		holds = failureHolds
	}
	_, noRunner := exec.LookPath(sandbox.Runner(s.Store.Dir))
	if s.Hub.Now().Sub(latest.began).Abs() > holds || noRunner != nil && flaw == "" {
		return s.trialAfter(latest).flaw()
	}
	return flaw
}

// trialAfter returns the latest trial, or a new one if that is the outdated one.
func (s *Sandbox) trialAfter(outdated *trial) *trial {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.trial == nil || s.trial == outdated {
		s.trial = &trial{sync.OnceValue(s.probe), s.Hub.Now()}
	}
	return s.trial
}

func (s *Sandbox) forgetProof() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trial = nil
}

func (s *Sandbox) probe() string {
	_ = setup.Setup{Dir: s.Store.Dir}.CopyHook() // the probe tells whether the copy that is there will do
	flaw := sandbox.Prove(sandbox.Runner(s.Store.Dir), s.Store.Dir).Flaw()
	var fault error
	if flaw != "" {
		fault = errors.New(flaw + ", so full-auto approves only what in-gem would; see bezel doctor")
	}
	s.Hub.SetFault("sandbox", fault)
	sandbox.Sweep(s.Store.Dir)
	return flaw
}
