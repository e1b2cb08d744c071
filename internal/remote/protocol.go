package remote

import (
	"fmt"
	"os"
	"time"

	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/internal/folder"
)

// Protocol goes up only if an older Bezel could no longer understand a newer one.
const Protocol = 1

// The far end keeps within these. The near end hangs up on one that does not.
const (
	MostFrameBytes  = 4 << 20
	MostFrameValues = 150_000  // three bytes of JSON can take hundreds once decoded
	MostHeldBytes   = 48 << 20 // of all the requests that wait
)

// Values counts the members and items in some JSON by their commas, without decoding it.
func Values(encoded []byte) (count int) {
	quoted := false
	for at := 0; at < len(encoded); at++ {
		switch c := encoded[at]; {
		case c == '\\':
			at++
		case c == '"':
			quoted = !quoted
		case c == ',' && !quoted:
			count++
		}
	}
	return count
}

// Beat is how often the near end shows that it is there, and learns that the far end is.
const Beat = 30 * time.Second

// Frame is one line from the far end, with one of its fields. Nothing in it is an order.
type Frame struct {
	Hello    *Hello        `json:"hello,omitempty"`
	Request  *wire.Request `json:"request,omitempty"` // with its call, before the first snapshot that has it so
	Snapshot *Snapshot     `json:"snapshot,omitempty"`
	Event    *wire.Event   `json:"event,omitempty"`
	Reply    *Reply        `json:"reply,omitempty"`
}

// Hello is the first frame.
type Hello struct {
	Protocol int    `json:"protocol"`
	Version  string `json:"version"`
	Bridge   string `json:"bridge"`  // tells it from every other
	Started  bool   `json:"started"` // its bridge was not running
	Agents   int    `json:"agents"`  // that are connected there
}

// Welcome says what adding a host has done, and what is left to do.
func (h Hello) Welcome(host string) string {
	text := fmt.Sprintf("%s is added, with Bezel %s.", host, h.Version)
	if h.Started {
		text += " Its bridge has been started."
	}
	if h.Agents == 0 {
		text += " No agent is connected there yet: run bezel setup on it."
	}
	return text
}

// Snapshot is the far bridge's own state, with its requests as ids.
type Snapshot struct {
	wire.State
	Waiting []int `json:"waiting"`
}

// Order is one line from the near end.
type Order struct {
	Number int    `json:"number"`
	Do     Action `json:"do"`

	ID     int           `json:"id,omitempty"`
	Answer wire.Answer   `json:"answer,omitzero"`
	Shard  string        `json:"shard,omitempty"`
	Mode   approval.Mode `json:"mode,omitempty"`
	Grant  string        `json:"grant,omitempty"`
	Viewer string        `json:"viewer,omitempty"` // who pauses or resumes
}

// Action is what an order asks for.
type Action string

const (
	Ping        Action = "ping"
	Pause       Action = "pause"
	Resume      Action = "resume"
	View        Action = "view" // somebody sees the cards
	Unview      Action = "unview"
	Decide      Action = "decide"
	Retry       Action = "retry"
	Dismiss     Action = "dismiss"
	DismissLoss Action = "dismiss-loss"
	SetMode     Action = "set-mode"
	Withdraw    Action = "withdraw"
)

// Reply is what came of the order with that number.
type Reply struct {
	Number int    `json:"number"`
	Note   string `json:"note,omitempty"`
	Error  string `json:"error,omitempty"`
}

// Cut keeps only the start of a request's call.
func Cut(r wire.Request) wire.Request {
	const most = 2000
	start := func(text string) string { return string([]byte(text[:min(len(text), most)])) }
	r.Target, r.Command, r.Reason = start(r.Target), start(r.Command), start(r.Reason)
	r.Call = &approval.Call{Tool: r.Tool, Kind: r.Kind, Dir: r.Tree, Text: r.Target}
	r.Before, r.Checks, r.Stake, r.Always, r.AlwaysDeny, r.ForRun, r.Cut = nil, nil, nil, nil, nil, nil, true
	return r
}

// Identity tells the running bridge of a folder from every other, on any machine.
func Identity(dir string) string {
	machine, _ := os.Hostname() // the folder and the process then have to do
	holder, _ := folder.Holder(dir)
	return fmt.Sprint(machine, ":", dir, holder)
}
