// Package undo takes back what checkpoints have recorded. It restores the files that a call changed, and touches nothing else.
package undo

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"bezel/approval/disk"
	"bezel/internal/undo/checkpoint"
)

// Choice says what to take back.
type Choice struct {
	Gem   string
	IDs   []int    // with none, the gem's latest checkpoint
	Turn  bool     // and all of that shard's since its prompt
	Paths []string // only what lies at or below these; a file among them is restored even if it has changed since
}

// ErrNothing says that a gem has no checkpoint.
var ErrNothing = errors.New("there is nothing to undo in this gem")

func (c Choice) covers(change checkpoint.Change) bool {
	path := string(change.Path)
	return len(c.Paths) == 0 || slices.ContainsFunc(c.Paths, func(given string) bool {
		return disk.Within(given, path) || disk.Within(path, given) && change.Before.Kind == checkpoint.Folder // which the file needs
	})
}

// records returns the chosen ones, the newest first.
func (c Choice) records(store *checkpoint.Store) (list []checkpoint.Record, err error) {
	for _, id := range slices.Backward(slices.Sorted(slices.Values(c.IDs))) {
		r, err := store.Get(id)
		if err != nil {
			return nil, err
		}
		if string(r.Gem) != c.Gem {
			return nil, fmt.Errorf("checkpoint %d is in another gem, %s", id, r.Gem)
		}
		list = append(list, r)
	}
	if len(list) == 0 {
		list, err = c.latest(store)
	}
	if err == nil && c.Turn && list[0].Turn != "" {
		list, err = turnOf(store, list[0])
	}
	if err != nil {
		return nil, err
	}
	for _, path := range c.Paths {
		touches := func(r checkpoint.Record) bool {
			return slices.ContainsFunc(r.Changes, func(change checkpoint.Change) bool { return disk.Within(path, string(change.Path)) })
		}
		if !slices.ContainsFunc(list, touches) {
			return nil, fmt.Errorf("checkpoint %d has no change to %s", list[0].ID, list[0].Show(checkpoint.Name(path)))
		}
	}
	return list, nil
}

// latest returns the newest that the rest of the choice fits. It does not pass over one that cannot be read.
func (c Choice) latest(store *checkpoint.Store) ([]checkpoint.Record, error) {
	for r, err := range store.All(c.Gem) {
		if err != nil {
			return nil, err
		}
		if (!c.Turn || r.Turn != "") && (len(c.Paths) == 0 || slices.ContainsFunc(r.Changes, c.covers)) {
			return []checkpoint.Record{r}, nil
		}
	}
	if len(c.Paths) > 0 {
		return nil, fmt.Errorf("no checkpoint has a change to %s", strings.Join(c.Paths, " or "))
	}
	return nil, ErrNothing
}

// turnOf fails where a record amid the turn's cannot be read, since it may be one of them.
func turnOf(store *checkpoint.Store, one checkpoint.Record) (list []checkpoint.Record, err error) {
	var damaged error
	for r, err := range store.All(string(one.Gem)) {
		switch {
		case err != nil && len(list) > 0:
			damaged = err
		case r.Turn == one.Turn && damaged != nil:
			return nil, damaged
		case r.Turn == one.Turn:
			list = append(list, r)
		}
	}
	return list, nil
}
