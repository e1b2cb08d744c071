package wire

// Remote is another machine, whose bridge this one attaches to.
type Remote struct {
	Host     string `json:"host"`
	Attached bool   `json:"attached"`
	Problem  string `json:"problem,omitempty"` // why it is not
	Paused   bool   `json:"paused"`
}

// Standing says how the link is, in a few words.
func (r Remote) Standing() string {
	switch {
	case r.Attached && r.Paused:
		return "attached, paused"
	case r.Attached:
		return "attached"
	case r.Problem == "":
		return "connecting"
	}
	return "not attached: " + r.Problem
}

// FileState is a file as it stands before a call changes it.
type FileState struct {
	Data    []byte `json:"data,omitempty"`
	Exists  bool   `json:"exists"`
	Problem string `json:"problem,omitempty"` // why its data is missing
}

// The channels that Answer.Via may name.
const (
	ViaPhone = "phone"
	ViaSSH   = "ssh"
)
