// Package adapter is what every agent's folder fills in, and the parts that several of them share.
package adapter

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Adapter translates between one agent and Bezel. It decides nothing.
type Adapter struct {
	Name     string   // as commands take it; also the program that starts the agent
	Title    string   // as people read it
	Programs []string // the names under which its process runs
	OptIn    string   // why it is connected only when named
	// SharedServer is the argument that marks a process which serves several terminals, and so belongs to none.
	SharedServer string
	Abilities

	Decode func(payload []byte, env Env) (Event, error)
	Encode func(event Event, reply Reply) any // what the hook prints as JSON; nil for nothing

	Folder  func(env Env) string // its settings folder
	Hooks   func(env Env, hook string) []Registration
	Next    string // what the user must do after an install
	Inspect func(env Env) []Finding
	Sample  string // a payload that asks to run {command} in {dir}, for {session}

	// These may be left out.
	CanAsk        bool                                            // told so at the pre-tool event, it asks its user
	Reviewer      bool                                            // it can have a reviewer of its own answer its requests
	SampleEdit    string                                          // like Sample, asking to replace {old} by {new} in {path}
	Answered      func(env Env) func() bool                       // returns a test of whether a request was answered in the terminal
	Permissions   func(env Env) ([]Permission, error)             // its own allow, ask and deny lists, as they hold in env.Dir
	LocalSettings string                                          // the file in a project that "always" has it save into
	Revoke        func(data []byte, entry string) ([]byte, error) // takes an allow entry out of that file
	Sandbox       string                                          // what its commands get while the sandbox is on, unless they cannot be confined
	Versioned     bool                                            // its Hooks depend on Env.Version
	AsksFirst     bool                                            // its request comes before its pre-tool event
	RunsAbandoned bool                                            // it runs a held call when its terminal closes, unless the hook denies it
	Launch        func(args []string) []string                    // adapts the arguments of "bezel run"
}

// Fill puts values into one of an adapter's samples.
func Fill(sample string, values map[string]string) string {
	var pairs []string
	for name, value := range values {
		pairs = append(pairs, "{"+name+"}", strings.TrimSpace(string(Indented(value))))
	}
	return strings.NewReplacer(pairs...).Replace(sample)
}

// Abilities is what an agent lets Bezel do.
type Abilities struct {
	OwnPrompt bool          `json:"ownPrompt"` // its terminal asks too while a card waits
	OwnRules  bool          `json:"ownRules"`  // "always" can go into its own settings
	Stop      bool          `json:"stop"`
	Listens   bool          `json:"listens"` // a hook can add to its context
	Wait      time.Duration `json:"wait"`    // how long a card may wait
}

// HoldSeconds is the timeout that a hook is registered with where an agent sets no limit, and LongWait the wait that fits it.
const (
	HoldSeconds = 86400
	LongWait    = HoldSeconds*time.Second - time.Minute
)

// Finding is one line of what doctor says. One with a fix is a fault.
type Finding struct {
	Text string `json:"text"`
	Fix  string `json:"fix,omitempty"`
}

// Env is the surroundings of an agent, or of the user who connects it.
type Env struct {
	Home string
	Dir  string
	Get  func(name string) string

	Version string // of the agent that is being connected; empty if it is not installed

	// AsRequests has a pre-tool event read as the request that would follow it, with the agent's own settings.
	AsRequests bool
}

// NeedsSettings reports whether an event may be approved, so that the agent's own settings must go with it.
func (e Env) NeedsSettings(event Event) bool {
	return event.Stage == Request || e.AsRequests && event.Asks()
}

// Current returns this process's surroundings.
func Current() Env {
	dir, _ := os.Getwd() // if it is gone, relative paths ask
	return Env{Home: os.Getenv("HOME"), Dir: dir, Get: os.Getenv}
}

// UnknownVersion is that of an installed agent which does not say.
const UnknownVersion = "unknown"

// Expand spells out a path that starts with "~/".
func (e Env) Expand(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(e.Home, rest)
	}
	return path
}

// Folder returns the folder that a variable names, or else one below home.
func (e Env) Folder(variable, belowHome string) string {
	return cmp.Or(e.Get(variable), filepath.Join(e.Home, belowHome))
}
