package adapter

import (
	"cmp"

	"bezel/approval"
	"bezel/approval/rules"
	"bezel/internal/visible"
)

// Stage is where in an agent's work an event comes.
type Stage string

const (
	Ignored      Stage = ""
	Start        Stage = "start"
	Prompt       Stage = "prompt"
	PreTool      Stage = "pre-tool" // before any call, whether or not the agent will ask
	Request      Stage = "request"  // the agent asks
	PostTool     Stage = "post-tool"
	Answered     Stage = "answered" // in the agent's own terminal
	Stop         Stage = "stop"     // the turn has ended
	SubagentStop Stage = "subagent-stop"
	Interrupt    Stage = "interrupt"
	End          Stage = "end"
)

// Event is a hook's payload in Bezel's terms.
type Event struct {
	Stage        Stage         `json:"stage"`
	Session      string        `json:"session"`
	Subagent     string        `json:"subagent,omitempty"`
	SubagentType string        `json:"subagentType,omitempty"`
	Began        string        `json:"began,omitempty"` // the folder where the session began, if the agent says
	Dir          string        `json:"dir"`
	Call         approval.Call `json:"call,omitzero"`
	CallID       string        `json:"callID,omitempty"`    // shared by several requests for one call
	RequestID    string        `json:"requestID,omitempty"` // by which an Answered event names a request; with none, Bezel's own id does
	Failed       bool          `json:"failed,omitempty"`    // after a call: it ended in an error
	Task         string        `json:"task,omitempty"`      // the start of a prompt
	PID          int           `json:"-"`                   // the agent's process, if it says

	Own       []rules.Rule `json:"own,omitempty"`       // its ask and deny settings
	Suggested []rules.Rule `json:"suggested,omitempty"` // what it would save for "always"
	Unasked   []rules.Rule `json:"unasked,omitempty"`   // what it would run in the project without asking
	AllowsAll bool         `json:"allowsAll,omitempty"` // it would run anything without asking

	GitSettings []string `json:"gitSettings,omitempty"` // the files that its environment names

	Confinement approval.Confinement `json:"confinement,omitzero"`
	Refusals    []string             `json:"refusals,omitempty"` // after a command: the lines of its output that a sandbox may have caused

	// What the agent takes in reply to this event.
	CanStop     bool `json:"canStop,omitempty"`
	TakesText   bool `json:"takesText,omitempty"`   // context for the model
	ShowsNotice bool `json:"showsNotice,omitempty"` // a line for the user

	Native any `json:"-"` // whatever the adapter's Encode needs back
}

// Asks reports whether the event comes before a call, so that a reply can stop it.
func (e Event) Asks() bool { return e.Stage == PreTool || e.Stage == Request }

// Case returns the event's call as policy takes it.
func (e Event) Case() approval.Case {
	raised := e.Stage == Request && !e.AllowsAll
	return approval.Case{
		Call: e.Call, Raised: raised, Own: e.Own, Unasked: e.Unasked, Suggested: e.Suggested, GitFiles: e.GitSettings, Confinement: e.Confinement,
	}
}

// CannotRead records that the agent's settings are unreadable, so that nothing is approved against what they may say.
func (e *Event) CannotRead(err error) {
	if err != nil {
		e.Call.Unclear = cmp.Or(e.Call.Unclear, "the agent's own settings cannot be read: "+err.Error())
	}
}

// Reply is Bezel's answer to an event.
type Reply struct {
	Decision approval.Decision `json:"decision,omitempty"` // allow, deny or none; ask has the agent put up its own prompt
	Reason   string            `json:"reason,omitempty"`
	Stop     bool              `json:"stop,omitempty"`
	Always   bool              `json:"always,omitempty"` // the agent is to save what it suggested
	Answers  map[string]string `json:"answers,omitempty"`
	Notice   string            `json:"notice,omitempty"`
	Alert    bool              `json:"alert,omitempty"` // the notice says that Bezel stepped aside, and must not be missed
	Context  string            `json:"context,omitempty"`
	Run      *Run              `json:"run,omitempty"`
}

// Run is how a command that is let through must run. An adapter uses one of the two.
type Run struct {
	Line string            `json:"line"` // in the command's place
	Env  map[string]string `json:"env"`  // for a shell that Bezel has wrapped
}

// Denial returns the reply for a call that policy denies. Its reason quotes the call, whose hidden characters stay text.
func Denial(verdict approval.Verdict) Reply {
	return Reply{Decision: approval.Deny, Reason: "Bezel denied this call: " + visible.Line(verdict.Reason) + "."}
}

// Object is a JSON object in an adapter's reply.
type Object = map[string]any
