// Package saved is what of a session outlives the bridge, in a file each. The hook reads it when no bridge answers.
package saved

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/approval/disk"
	"bezel/gems"
	"bezel/internal/textfile"
	"bezel/terminal"
	"bezel/terminal/process"
)

const version = 1

// Session is a stored format.
type Session struct {
	Version int       `json:"version"`
	Agent   string    `json:"agent"`
	ID      string    `json:"id"`
	Started time.Time `json:"started"`

	Root       Folder `json:"root"`
	Tree       Folder `json:"tree"`
	FormerRoot string `json:"formerRoot,omitempty"`

	Override approval.Mode `json:"override,omitempty"`
	Default  approval.Mode `json:"default,omitempty"`
	Lead     string        `json:"lead,omitempty"`
	Task     string        `json:"task,omitempty"`
	Plan     Plan          `json:"plan"`

	Process  process.Process `json:"process"` // zero where the hook's parent is not the agent's own program
	Terminal terminal.Ref    `json:"terminal"`
}

// ID returns the id of the session that an event belongs to.
func ID(event adapter.Event) string { return cmp.Or(event.Session, "unnamed") }

// Key names a session among those of all agents. It is safe in a file's name, whatever the agent sent.
func Key(agent, id string) string {
	sum := sha256.Sum256([]byte(agent + " " + id))
	return fmt.Sprintf("%x", sum[:12])
}

// New returns the session that an event is the first of.
func New(store *gems.Store, agent string, event adapter.Event) Session {
	began := event.Began
	if !disk.IsDir(disk.OS{}, began) && disk.IsDir(disk.OS{}, event.Dir) { // it has been renamed
		began = event.Dir
	}
	gem := store.Find(cmp.Or(began, event.Dir))
	return Session{Version: version, Agent: agent, ID: ID(event), Root: FolderAt(gem.Root), Tree: FolderAt(gem.Tree)}
}

// Shard returns what the session's policy depends on, while it works in a folder.
func (s Session) Shard(dir string) gems.Shard {
	gem := gems.Gem{Root: s.Root.Path, Tree: s.Tree.Path}
	return gems.Shard{Gem: gem, Dir: dir, Override: s.Override, Default: s.Default, FormerRoot: s.FormerRoot}
}

// Gone reports whether the session's agent is known to have exited.
func (s Session) Gone() bool { return s.Process.PID != 0 && !s.Process.Alive() }

func file(dir, key string) string { return filepath.Join(dir, "sessions", key+".json") }

// Keys lists the sessions that are stored in Bezel's folder.
func Keys(dir string) (keys []string) {
	entries, _ := os.ReadDir(filepath.Dir(file(dir, ""))) // reading a session by its key says what is wrong
	for _, entry := range entries {
		if key, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			keys = append(keys, key)
		}
	}
	return keys
}

// Read returns a stored session, if there is one.
func Read(dir, key string) (s Session, found bool, err error) {
	data, err := textfile.Read(file(dir, key))
	if err == nil && data == nil {
		return Session{}, false, nil
	}
	if err == nil {
		err = json.Unmarshal(textfile.Decode(data), &s)
	}
	if err == nil && (s.Version != version || Key(s.Agent, s.ID) != key) {
		err = errors.New("it is not in a format that this Bezel knows")
	}
	if err != nil {
		return Session{}, false, fmt.Errorf("this session's own mode cannot be read from %s: %w", file(dir, key), err)
	}
	return s, true, nil
}

// Write stores the session in Bezel's folder.
func (s Session) Write(dir string) error {
	data, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	return textfile.Write(file(dir, Key(s.Agent, s.ID)), append(data, '\n'), 0o600)
}

// Remove forgets a stored session.
func Remove(dir, key string) error { return os.RemoveAll(file(dir, key)) }
