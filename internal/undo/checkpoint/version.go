package checkpoint

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"bezel/approval/disk"
)

// Name is a path, or a link's target. It is stored with escapes, since JSON cannot hold every name that a disk can.
type Name string

func (n Name) MarshalText() ([]byte, error) {
	quoted := strconv.Quote(string(n))
	return []byte(quoted[1 : len(quoted)-1]), nil
}

func (n *Name) UnmarshalText(text []byte) error {
	name, err := strconv.Unquote(`"` + string(text) + `"`)
	*n = Name(name)
	return err
}

// Kind is what stands at a path.
type Kind string

const (
	Absent  Kind = ""
	File    Kind = "file"
	Link    Kind = "link"
	Folder  Kind = "folder"
	Special Kind = "special" // a socket or a device, or what cannot be looked at; it is never touched
)

// Version is what stood at a path at one moment.
type Version struct {
	Kind   Kind        `json:"kind,omitempty"`
	Mode   fs.FileMode `json:"mode,omitempty"`
	Target Name        `json:"target,omitempty"`

	// For a file.
	Size   int64      `json:"size,omitempty"`
	Digest string     `json:"digest,omitempty"` // SHA-256 of its contents, if they were read
	Stamp  string     `json:"stamp,omitempty"`  // tells one that was not read from a later one
	Git    *Committed `json:"git,omitempty"`    // where git has the contents; otherwise the store has
	Missed string     `json:"missed,omitempty"` // why neither has
}

// Same reports whether two versions are known to be alike.
func (v Version) Same(other Version) bool {
	switch {
	case v.Kind != other.Kind || v.Mode != other.Mode || v.Target != other.Target:
		return false
	case v.Kind != File:
		return true
	case v.Digest != "" && other.Digest != "":
		return v.Digest == other.Digest
	}
	return v.Stamp != "" && v.Stamp == other.Stamp
}

// HasContents reports whether it is a file or a link.
func (v Version) HasContents() bool { return v.Kind == File || v.Kind == Link }

// Change is what a call did at one path.
type Change struct {
	Path   Name    `json:"path"`
	Before Version `json:"before,omitzero"`
	After  Version `json:"after,omitzero"`
	Lost   bool    `json:"lost,omitempty"` // uncommitted work that the call removed or reverted, and did not name
	Sole   bool    `json:"sole,omitempty"` // the file was there before, or moved there, and the checkpoint holds it under no other name
}

// Record is a finished checkpoint.
type Record struct {
	Format int       `json:"format"`
	ID     int       `json:"id"`
	Began  time.Time `json:"began"`
	Time   time.Time `json:"time"`
	Call

	Exact   bool     `json:"exact,omitempty"` // only the files that the call names were looked at
	Changes []Change `json:"changes"`
	Git     []Advice `json:"git,omitempty"`
	Partial string   `json:"partial,omitempty"` // why it is not whole
	Doubt   string   `json:"doubt,omitempty"`   // why a change may not be the call's
}

// Call says whose a checkpoint is.
type Call struct {
	Gem   Name   `json:"gem"`
	Tree  Name   `json:"tree"`
	Agent string `json:"agent"` // empty for an undo
	Shard string `json:"shard"`
	Turn  string `json:"turn,omitempty"`
	Token string `json:"call,omitempty"` // as in the history

	Tool   string `json:"tool"`
	Target string `json:"target"`
	Undoes []int  `json:"undoes,omitempty"`
}

// Show spells a path from the call's tree, if it lies there.
func (c Call) Show(path Name) string {
	if relative, ok := disk.Below(string(c.Tree), string(path)); ok && c.Tree != "" {
		return relative
	}
	return string(path)
}

// Files names what was changed. It names folders only where nothing else was.
func (r Record) Files() []string {
	files, folders := []string{}, []string{}
	for _, change := range r.Changes {
		if change.Before.HasContents() || change.After.HasContents() {
			files = append(files, r.Show(change.Path))
		} else {
			folders = append(folders, r.Show(change.Path)+"/")
		}
	}
	if len(files) == 0 {
		return folders
	}
	return files
}

// Some names the first few of a list, and counts the rest.
func Some(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}

// Count spells "1 file" and "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
