// Package history is the log of every decision and its cause: append-only, capped, with secrets redacted.
package history

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"bezel/approval"
	"bezel/approval/rules"
	"bezel/approval/secrets"
)

// Outcome is how a request ended.
type Outcome string

const (
	Allowed     Outcome = "allowed"
	Denied      Outcome = "denied"
	Stopped     Outcome = "stopped"
	Answered    Outcome = "answered in the terminal"
	Interrupted Outcome = "interrupted"
	Expired     Outcome = "expired"
	HandedBack  Outcome = "handed back"
	Unasked     Outcome = "unasked" // its agent did not ask, and Bezel did not stop it
	Found       Outcome = "found"   // a change to git's hooks, which waits for an answer
)

// Who decided, besides a lead, which is "lead" and its shard.
const (
	ByPolicy = "policy"
	ByUser   = "user"
)

// Entry is one line of the log.
type Entry struct {
	Time    time.Time       `json:"time"`
	ID      int             `json:"id,omitempty"`
	Agent   string          `json:"agent"`
	Shard   string          `json:"shard"`
	Gem     string          `json:"gem"`
	Kind    approval.Kind   `json:"kind"`
	Tool    string          `json:"tool"`
	Target  string          `json:"target"`
	Outcome Outcome         `json:"outcome"`
	By      string          `json:"by,omitempty"`
	Channel string          `json:"channel,omitempty"` // by which an answer came
	Source  approval.Source `json:"source,omitempty"`
	Reason  string          `json:"reason"`
	Guarded bool            `json:"guarded,omitempty"`
	Always  []rules.Rule    `json:"always,omitempty"` // the rules that would have spared the card
	Call    string          `json:"call,omitempty"`   // as in its checkpoint, if it left one
	Branch  string          `json:"branch,omitempty"`
	Task    string          `json:"task,omitempty"`
	Answer  string          `json:"answer,omitempty"` // Always or ForTheRun, where it was for more than this call
	Deeds

	Confined *bool `json:"confined,omitempty"` // for a command that was let through while the sandbox was on
}

// How far an answer reached.
const (
	Always    = "always"
	ForTheRun = "for the run"
)

// Deeds is what a call was seen to do beyond the files.
type Deeds struct {
	Hosts   []string `json:"hosts,omitempty"`
	Commits bool     `json:"commits,omitempty"`
	Pushes  bool     `json:"pushes,omitempty"`
}

// DeedsOf takes them from a verdict.
func DeedsOf(v approval.Verdict) Deeds {
	const most = 10
	return Deeds{Hosts: v.Found.Hosts[:min(len(v.Found.Hosts), most)], Commits: v.Footprint.Commits, Pushes: v.Footprint.Pushes}
}

const (
	// The log is two files of this size at most: the one being written and the one before it.
	// One holds 70,000 entries of 700 bytes: five agents that make 2,000 calls each on every day of a week.
	maxFile = 48 << 20
	maxText = 2000
)

func files(dir string) (older, current string) {
	return filepath.Join(dir, "history.1.jsonl"), filepath.Join(dir, "history.jsonl")
}

// Log appends to the history in one folder. Only the bridge writes it.
type Log struct {
	Dir string
	mu  sync.Mutex
}

// Append adds an entry in one write, so that a crash cannot tear it.
func (l *Log) Append(entry Entry) error {
	entry.Tool, entry.Target, entry.Reason = redact(entry.Tool), redact(entry.Target), redact(entry.Reason)
	if encoded, _ := json.Marshal(entry.Always); len(encoded) > maxText {
		entry.Always = nil
	}
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	older, current := files(l.Dir)
	file, err := os.OpenFile(current, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return fmt.Errorf("cannot write the history: %w", err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	last := []byte{'\n'}
	_, _ = file.ReadAt(last, info.Size()-1)
	if last[0] != '\n' { // a power cut left part of a line
		line = append([]byte{'\n'}, line...)
	}
	if _, err := file.Write(append(line, '\n')); err != nil {
		_ = file.Truncate(info.Size()) // a full disk may have taken half of it
		return fmt.Errorf("cannot write the history: %w", err)
	}
	if info.Size() > maxFile {
		return os.Rename(current, older)
	}
	return nil
}

// redact cuts after it has redacted, since half a secret has no shape to be known by.
func redact(text string) string {
	text = secrets.Redact(text[:min(len(text), 8*maxText)])
	if len(text) > maxText {
		return string(bytes.ToValidUTF8([]byte(text[:maxText]), nil)) + "…"
	}
	return text
}
