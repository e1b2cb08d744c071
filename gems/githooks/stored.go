package githooks

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"slices"
)

// stored is a snapshot as a file holds it. Contents are bytes, since a hook may be a binary.
type stored struct {
	Tree     string                 `json:"tree"`
	Home     string                 `json:"home"`
	Hooks    map[string]storedEntry `json:"hooks"`
	Folders  map[string]bool        `json:"folders"`
	Settings map[string][]byte      `json:"settings"`
	Included map[string]bool        `json:"included"`
	Looked   []string               `json:"looked"`
}

type storedEntry struct {
	Content []byte      `json:"content,omitempty"`
	Mode    fs.FileMode `json:"mode,omitempty"`
	Link    string      `json:"link,omitempty"`
}

// MarshalJSON spells all of a snapshot that a comparison and an undo need.
func (s *Snapshot) MarshalJSON() ([]byte, error) {
	hooks := map[string]storedEntry{}
	for path, hook := range s.hooks {
		hooks[path] = storedEntry{[]byte(hook.content), hook.mode, hook.link}
	}
	return json.Marshal(stored{s.tree, s.home, hooks, s.folders, s.settings, s.included, slices.Sorted(maps.Keys(s.stamps))})
}

// UnmarshalJSON reads a snapshot back. Take never reuses one that was read back.
func (s *Snapshot) UnmarshalJSON(data []byte) error {
	var file stored
	if err := json.Unmarshal(data, &file); err != nil {
		return err
	}
	if file.Tree == "" || file.Hooks == nil || file.Settings == nil { // it would pass every hook off as new
		return errors.New("the snapshot is not whole")
	}
	*s = Snapshot{
		tree: file.Tree, home: file.Home, hooks: map[string]entry{}, folders: file.Folders,
		settings: file.Settings, included: file.Included, stamps: map[string]stamp{}, racy: true,
	}
	for path, hook := range file.Hooks {
		s.hooks[path] = entry{string(hook.Content), hook.Mode, hook.Link}
	}
	for _, path := range file.Looked {
		s.stamps[path] = stamp{}
	}
	return nil
}
