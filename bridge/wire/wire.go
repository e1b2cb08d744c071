// Package wire holds what crosses the bridge's socket. Scripts depend on these shapes: fields may be added, never changed.
package wire

import (
	"errors"
	"time"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/approval/rules"
	"bezel/approval/shell"
	"bezel/gems"
	"bezel/gems/checks"
	"bezel/terminal"
	"bezel/terminal/process"
)

// MaxPayload is the size past which a call goes straight back to its agent.
const MaxPayload = 32 << 20

// The variables through which "bezel run" sets up a shard.
const (
	OverrideVariable = "BEZEL_APPROVAL"
	DefaultVariable  = "BEZEL_DEFAULT_APPROVAL"
	LeadVariable     = "BEZEL_LEAD"
)

// DeadlineHeader holds the Unix time, in milliseconds, after which a caller no longer wants its call begun.
// A call that is in time gets the status 102 at once, and then its result.
const DeadlineHeader = "Bezel-Deadline"

// Failures that have a status of their own.
var (
	ErrNotFound = errors.New("not found")
	ErrChanged  = errors.New("changed")
)

// ProbeSession starts the id of a session that only tests the way to the bridge. Its calls are denied with that id as the reason.
const ProbeSession = "bezel-doctor-"

// Hook is what a hook sends.
type Hook struct {
	Agent string            `json:"agent"`
	Event adapter.Event     `json:"event"`
	Env   map[string]string `json:"env,omitempty"`
}

// HookLine is a line of the answer to a hook: first Held, if the request must wait, and then Reply.
type HookLine struct {
	Held  *Held          `json:"held,omitempty"`
	Reply *adapter.Reply `json:"reply,omitempty"`
}

// Held tells a hook that its request waits, and which process to watch meanwhile.
type Held struct {
	ID    int             `json:"id"`
	Agent process.Process `json:"agent"`
}

// The kinds of request that no tool call raises.
const (
	Trust    approval.Kind = "trust"
	GitHooks approval.Kind = "git-hooks"
)

// Origin says whose a request or a denial is.
type Origin struct {
	Agent    string `json:"agent"`
	Shard    string `json:"shard"`
	Gem      string `json:"gem"`
	Branch   string `json:"branch,omitempty"`
	Subagent string `json:"subagent,omitempty"`
	Task     string `json:"task,omitempty"` // from the session's latest prompt
	Host     string `json:"host,omitempty"` // of an attached machine, on whose disk the paths then lie

	AgentTitle string `json:"agentTitle"`
}

// Request is something that waits for an answer.
type Request struct {
	ID       int `json:"id"`
	Revision int `json:"revision"` // goes up when always or for the run would do something else, or the risk changes
	Origin
	Kind   approval.Kind   `json:"kind"`
	Tool   string          `json:"tool"`
	Target string          `json:"target"`
	Intent string          `json:"intent,omitempty"` // in its agent's own words
	Reason string          `json:"reason"`
	Source approval.Source `json:"source,omitempty"`
	Span   shell.Span      `json:"span,omitzero"` // the part of a command that made it ask
	Since  time.Time       `json:"since"`
	Risk   approval.Risk   `json:"risk"`

	Always        []rules.Rule `json:"always,omitempty"`
	AlwaysInAgent bool         `json:"alwaysInAgent,omitempty"` // those rules go into the agent's own settings
	AlwaysDeny    []rules.Rule `json:"alwaysDeny,omitempty"`
	ForRun        []string     `json:"forRun,omitempty"`
	LosesWork     bool         `json:"losesWork,omitempty"`
	Stake         *Stake       `json:"stake,omitempty"`      // what it would lose
	Unconfined    bool         `json:"unconfined,omitempty"` // the sandbox is on, and an allow runs the command outside it
	Command       string       `json:"command,omitempty"`    // that wants to reach a host
	CanStop       bool         `json:"canStop,omitempty"`
	OwnPrompt     bool         `json:"ownPrompt,omitempty"`
	WithLead      string       `json:"withLead,omitempty"` // the shard that is asked first; no card shows meanwhile

	Checks   []checks.Check `json:"checks,omitempty"`
	Tree     string         `json:"tree,omitempty"`
	Call     *approval.Call `json:"call,omitempty"` // only where one request is fetched
	Terminal terminal.Ref   `json:"-"`

	Before []FileState `json:"before,omitempty"` // with the call of another machine: how each of its files stands there
	Cut    bool        `json:"cut,omitempty"`    // that call was too large to bring here whole
}

// Routine reports whether "allow all" takes the request.
func (r Request) Routine() bool {
	return !r.Kind.ForUser() && r.Kind != Trust && r.Kind != GitHooks && !r.LosesWork && !r.Cut && (r.Risk == approval.Routine || r.Risk == "")
}

// Answer decides a request. On a trust card allow is Trust, deny is Not now, and always deny is Never.
// On a git-hooks card allow is Keep and deny is Undo.
type Answer struct {
	Decision approval.Decision `json:"decision"`
	Reason   string            `json:"reason,omitempty"`
	Always   bool              `json:"always,omitempty"`
	ForRun   bool              `json:"forRun,omitempty"`
	Stop     bool              `json:"stop,omitempty"`
	Answers  map[string]string `json:"answers,omitempty"`  // by question
	Revision int               `json:"revision,omitempty"` // of the request as it was shown; with none, as it is now
	Via      string            `json:"via,omitempty"`      // the channel of an answer that is passed on from another machine
}

// Result is what came of a change.
type Result struct {
	Note string `json:"note,omitempty"`
}

// Batch is the requests that "allow all" is given, and how many of them it allowed and left.
type Batch struct {
	IDs     []int `json:"ids,omitempty"`
	Allowed int   `json:"allowed"`
	Left    int   `json:"left"`
}

// Denial is a call that was denied with nobody asked.
type Denial struct {
	ID int `json:"id"`
	Origin
	Tool     string `json:"tool"`
	Target   string `json:"target"`
	Reason   string `json:"reason"`
	Count    int    `json:"count"`
	CanRetry bool   `json:"canRetry"`
}

// Shard is one agent session.
type Shard struct {
	ID      string        `json:"id"`
	Agent   string        `json:"agent"`
	Gem     string        `json:"gem"`
	Branch  string        `json:"branch,omitempty"`
	Lead    string        `json:"lead,omitempty"`
	Mode    approval.Mode `json:"mode"`
	Link    gems.Link     `json:"link"`
	PID     int           `json:"pid,omitempty"`
	Pending int           `json:"pending"`
	State   Activity      `json:"state"`
	Task    string        `json:"task,omitempty"`
	Grants  *[]string     `json:"grants,omitempty"` // what is allowed for the run; a pointer, so that shards can be compared
	Host    string        `json:"host,omitempty"`

	AgentTitle string       `json:"agentTitle"`
	Terminal   terminal.Ref `json:"-"`
}

// Activity is a shard's state.
type Activity string

const (
	Idle    Activity = "idle" // it has had no prompt, was interrupted, or has sent nothing since the bridge started
	Working Activity = "working"
	Waiting Activity = "waiting" // for an answer
	Done    Activity = "done"
)

// Withdrawal names something that was allowed for the run, as Shard.Grants does.
type Withdrawal struct {
	Grant string `json:"grant"`
}

// State is the bridge at one moment.
type State struct {
	PID      int           `json:"pid"`
	Paused   bool          `json:"paused"`
	Mode     approval.Mode `json:"mode"` // the global one
	Requests []Request     `json:"requests"`
	Denials  []Denial      `json:"denials"`
	Shards   []Shard       `json:"shards"`
	Faults   []string      `json:"faults"`
	Losses   []Loss        `json:"losses"`
	Remotes  []Remote      `json:"remotes,omitempty"`
}

// The types of event.
const (
	PendingChanged = "pending_changed"
	PolicyChanged  = "policy_changed"
	DenialsChanged = "denials_changed"
	ModeChanged    = "mode_changed"
	StateChanged   = "state_changed"
	ShardEnded     = "shard_ended"
	Decided        = "decided"
	Reported       = "report"
	Noticed        = "notice"
	LossesChanged  = "losses_changed"
	Checkpointed   = "checkpoint"
	RemotesChanged = "remotes_changed"
)

// Alert is the kind of a notice which says that a protection has lapsed, and must not be missed.
const Alert = "alert"

// Event is one entry of the event stream.
type Event struct {
	Type    string    `json:"type"`
	Time    time.Time `json:"time"`
	Pending int       `json:"pending"`
	ID      int       `json:"id,omitempty"`
	Shard   string    `json:"shard,omitempty"`
	Kind    string    `json:"kind,omitempty"` // a report's command, a decision's outcome, the new mode or state, or Alert
	Text    string    `json:"text,omitempty"`
	Host    string    `json:"host,omitempty"`
}

// Report is what a worker tells its lead.
type Report struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
	Lead string `json:"lead"`
}

// ShardMode sets or, with no mode, removes a session override.
type ShardMode struct {
	Mode approval.Mode `json:"mode"`
}

// Failure is the body of a reply that is not a success.
type Failure struct {
	Error string `json:"error"`
}
