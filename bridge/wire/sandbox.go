package wire

import "bezel/approval"

// Host is the kind of request that a confined command's connection raises.
const Host approval.Kind = "host"

// Confined says which confined command something is about.
type Confined struct {
	Session string `json:"session,omitempty"`
	Dir     string `json:"dir"`
	Command string `json:"command"`
}

// Connection is one that a confined command wants to open.
type Connection struct {
	Confined
	Host string `json:"host"`
	For  string `json:"for,omitempty"` // the name that resolves to it, where it is a private address
}

// Permit is the answer to a Connection. With no decision, nobody has made one.
type Permit struct {
	Decision approval.Decision `json:"decision,omitempty"`
	Reason   string            `json:"reason,omitempty"`
}

// Breach is something that the user must hear about a confined command.
type Breach struct {
	Confined
	Text string `json:"text"`
}
