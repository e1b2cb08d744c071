// Package actor says who is acting on the bridge, by which channel, and what they may do.
package actor

import (
	"errors"
	"fmt"

	"bezel/bridge/history"
	"bezel/bridge/wire"
	"bezel/terminal/process"
)

// Role is what kind of party acts.
type Role int

const (
	Stranger Role = iota // another user's process, or one that cannot be traced
	Agent                // a process that descends from an agent
	Lead                 // such a process, toward a request of that agent's worker
	Person
)

// Channel is the way by which an actor reaches the bridge.
type Channel string

const (
	Window Channel = "window"
	Socket Channel = "socket"
	Phone  Channel = wire.ViaPhone
	SSH    Channel = wire.ViaSSH
)

// Rights is a set of things that may be done.
type Rights uint

const (
	Look       Rights = 1 << iota // read the state, send events and reports
	AnswerOnce                    // allow or deny one call
	Extend                        // with an answer: save a rule, grant for the run, stop a session
	Steer                         // allow all, retry, change modes and policy, be the one who sees cards

	everything = Look | AnswerOnce | Extend | Steer
)

// Actor is one party. The zero Actor may do nothing.
type Actor struct {
	Role    Role
	Channel Channel
	Rights  Rights

	Process process.Process   // the agent that it descends from
	Workers map[string]string // for each session that it leads, by key, the id of its own
	Paused  bool              // so that a lead may not answer

	shard string // a lead's own
}

// Someone returns the user, on a channel.
func Someone(channel Channel) Actor { return Actor{Role: Person, Channel: channel, Rights: everything} }

// OnPhone returns the user at a phone, who can allow or deny one call and no more.
func OnPhone() Actor { return Actor{Role: Person, Channel: Phone, Rights: AnswerOnce} }

// Via returns a person as the channel that their answer was passed on from. That can only narrow their rights.
func (a Actor) Via(channel string) Actor {
	switch {
	case a.Role == Person && channel == wire.ViaPhone:
		return OnPhone()
	case a.Role == Person && channel == wire.ViaSSH:
		a.Channel = SSH
	}
	return a
}

// Toward returns the actor as it stands to the calls of a session: as their lead, if it is.
func (a Actor) Toward(session string) Actor {
	if shard, leads := a.Workers[session]; leads {
		a.Role, a.shard = Lead, shard
		if !a.Paused {
			a.Rights |= AnswerOnce
		}
	}
	return a
}

// ErrRefused is for an actor who lacks a right.
var ErrRefused = errors.New("refused")

// May returns an error that says why, unless the actor has the rights.
func (a Actor) May(rights Rights) error {
	why := "the process that asked has gone, or cannot be traced"
	switch {
	case a.Rights&rights == rights:
		return nil
	case a.Rights == 0:
		why = "this bridge is another user's"
	case a.Channel == Phone:
		why = "a phone can allow or deny one call, and no more"
	case a.Role == Agent:
		why = "an agent cannot decide requests or loosen Bezel's policy; ask the user to do this in a terminal of their own"
	case a.Role == Lead && a.Paused:
		why = "auto-approvals are paused, so only the user can answer"
	case a.Role == Lead:
		why = "a lead can approve or deny one call, and no more"
	}
	return fmt.Errorf("%w: %s", ErrRefused, why)
}

// Name returns who the history says decided.
func (a Actor) Name() string {
	if a.Role == Lead {
		return "lead " + a.shard
	}
	return history.ByUser
}
