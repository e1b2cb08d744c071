package hookcheck

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bezel/bridge/internal/bounded"
	"bezel/bridge/internal/calls"
	"bezel/bridge/internal/saved"
	"bezel/bridge/internal/sessions"
	"bezel/gems/githooks"
	"bezel/internal/textfile"
)

// A tree's latest snapshot is written when it changes. A running command has a hard link to it, which becomes a finding by a rename.
// So a command costs no write, and a finding needs no free space.
const (
	latestSuffix  = ".latest"
	runningSuffix = ".running"
	foundSuffix   = ".found"

	version = 1
)

// record is a stored format.
type record struct {
	Version  int                `json:"version"`
	Root     saved.Folder       `json:"root"`
	Tree     string             `json:"tree"`
	Snapshot *githooks.Snapshot `json:"snapshot"`
}

// stored is a tree's latest snapshot, and what its file holds.
type stored struct {
	snapshot *githooks.Snapshot
	fresh    bool // taken in this turn
	written  *githooks.Snapshot
	sum      []byte
}

func (c *Check) dir() string { return filepath.Join(c.store.Dir, "git-hooks") }

func (g *gem) snapshot(tree string) *stored {
	if g.latest[tree] == nil {
		g.latest[tree] = &stored{}
	}
	latest := g.latest[tree]
	if !latest.fresh {
		latest.snapshot, latest.fresh = githooks.Take(tree, g.store.Home, latest.snapshot), true
	}
	return latest
}

func (g *gem) outdate() {
	for _, latest := range g.latest {
		latest.fresh = false
	}
}

// rebase moves a baseline to now.
func (g *gem) rebase(b *baseline) {
	latest, old := g.snapshot(b.tree), b.file
	b.before, b.file = latest.snapshot, ""
	defer discard(old)
	if b.call == nil {
		return
	}
	file := filepath.Join(g.dir(), b.session.Key+"-"+rand.Text()+runningSuffix)
	err := g.link(b, latest, file)
	if err == nil {
		b.file = file
	} else {
		latest.written, latest.sum = nil, nil
		err = fmt.Errorf("a git hook that is planted now will be forgotten if Bezel quits: %w", err)
	}
	b.session.SetFault("git hooks", err)
}

func (g *gem) link(b *baseline, latest *stored, file string) error {
	name := sha256.Sum256([]byte(b.tree))
	path := filepath.Join(g.dir(), fmt.Sprintf("%x%s", name[:12], latestSuffix))
	if latest.written != latest.snapshot {
		data, err := json.Marshal(record{version, b.folder, b.tree, latest.snapshot})
		sum := sha256.Sum256(data)
		if err == nil && !bytes.Equal(sum[:], latest.sum) {
			err = textfile.Write(path, data, 0o600)
		}
		if err != nil {
			return err
		}
		latest.written, latest.sum = latest.snapshot, sum[:]
	}
	return os.Link(path, file)
}

// markFound returns the name that a baseline's file has from now on.
func markFound(file string) string {
	base, running := strings.CutSuffix(file, runningSuffix)
	if running && os.Rename(file, base+foundSuffix) == nil {
		return base + foundSuffix
	}
	return file
}

func discard(file string) {
	if file != "" {
		_ = os.Remove(file) // one that stays costs a needless card at worst
	}
}

// Restore takes up the findings and the running commands that an earlier bridge left. It returns once they are in force;
// the channels close as each gem has been looked at.
func (c *Check) Restore(registry *sessions.Registry, tracker *calls.Tracker, chores *bounded.Chores) (looked []<-chan struct{}) {
	for _, file := range c.leftFiles() {
		r, err := readRecord(file)
		if err != nil {
			c.hub.SetFault(file, fmt.Errorf("a planted git hook may have been missed, since %s cannot be read: %w", file, err))
			discard(file)
			continue
		}
		key, _, _ := strings.Cut(filepath.Base(file), "-")
		b := &baseline{session: registry.Get(key), tree: r.Tree, folder: r.Root, before: r.Snapshot, file: file, earlier: true}
		if b.session != nil && strings.HasSuffix(file, runningSuffix) {
			b.call = tracker.Adopt(b.session)
		}
		c.gem(r.Root.Path).enlist(b)
	}
	for _, g := range c.gems {
		looked = append(looked, chores.Go(func() {
			defer g.takeTurn()()
			g.lookAtRunning()
		}))
	}
	return looked
}

// leftFiles lists the oldest snapshot first, since what has changed since then includes the rest.
func (c *Check) leftFiles() (files []string) {
	entries, _ := os.ReadDir(c.dir()) // the first command that cannot be stored there says so
	written := map[string]time.Time{}
	for _, entry := range entries {
		file := filepath.Join(c.dir(), entry.Name())
		info, err := entry.Info()
		if suffix := filepath.Ext(file); suffix == latestSuffix {
			discard(file)
		} else if err == nil && (suffix == runningSuffix || suffix == foundSuffix) {
			files, written[file] = append(files, file), info.ModTime()
		}
	}
	slices.SortStableFunc(files, func(a, b string) int { return written[a].Compare(written[b]) })
	return files
}

func readRecord(file string) (r record, err error) {
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err == nil && (r.Version != version || r.Snapshot == nil || r.Root.Path == "" || r.Tree == "") {
		err = errors.New("it is not in a format that this Bezel knows")
	}
	return r, err
}
