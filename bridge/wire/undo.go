package wire

// Stake is the work that a call would lose.
type Stake struct {
	Summary  string   `json:"summary,omitempty"` // such as "discards changes to 3 files (+120 −14) and removes 2 untracked files"
	Files    []string `json:"files"`             // the first hundred
	More     int      `json:"more,omitempty"`
	Undoable bool     `json:"undoable"`
	Undo     string   `json:"undo"` // the same in a sentence, with the cause
}

// Loss is uncommitted work that the calls of one turn removed or reverted with no card, and without naming it.
type Loss struct {
	ID int `json:"id"`
	Origin
	Target      string   `json:"target"` // the latest of those calls
	Files       []string `json:"files"`
	Checkpoints []int    `json:"checkpoints"`
}

// Gem names a gem by its root.
type Gem struct {
	Root string `json:"gem"`
}
