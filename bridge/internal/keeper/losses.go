package keeper

import (
	"fmt"
	"slices"
	"strings"

	"bezel/bridge/internal/sessions"
	"bezel/bridge/internal/team"
	"bezel/bridge/wire"
	"bezel/internal/undo/checkpoint"
	"bezel/internal/visible"
)

const mostLosses = 20

// loss is one turn's panel.
type loss struct {
	wire.Loss
	turn      string
	dismissed bool
}

// noteLoss raises the turn's one panel, or adds to it, if a call has lost work that it did not name.
func (k *Keeper) noteLoss(s *sessions.Session, origin wire.Origin, record checkpoint.Record) {
	var files []string
	for _, change := range record.Changes {
		if change.Lost {
			files = append(files, record.Show(change.Path))
		}
	}
	if len(files) == 0 {
		return
	}
	id := k.NextID()
	k.mu.Lock()
	at := slices.IndexFunc(k.losses, func(l loss) bool { return l.turn == record.Turn })
	if at < 0 {
		k.losses = append(k.losses[max(len(k.losses)-mostLosses+1, 0):], loss{Loss: wire.Loss{ID: id, Origin: origin}, turn: record.Turn})
		at = len(k.losses) - 1
	}
	l := &k.losses[at]
	l.Target, l.Checkpoints = record.Target, append(slices.Clone(l.Checkpoints), record.ID)
	l.Files = slices.Compact(slices.Sorted(slices.Values(slices.Concat(l.Files, files))))
	id = l.ID
	k.mu.Unlock()
	text := fmt.Sprintf("%s removed or reverted uncommitted work that it did not name: %s. To take it back: bezel undo %d",
		visible.Short(record.Target, 80), checkpoint.Some(files), record.ID)
	s.Tell(text)
	k.Hub.Log.Warn(text, "shard", s.ID)
	k.Hub.Publish(wire.Event{Type: wire.LossesChanged, ID: id, Shard: s.ID, Text: text})
}

// Losses lists the panels that show.
func (k *Keeper) Losses() []wire.Loss {
	k.mu.Lock()
	defer k.mu.Unlock()
	list := []wire.Loss{}
	for _, l := range k.losses {
		if !l.dismissed {
			list = append(list, l.Loss)
		}
	}
	return list
}

// Dismiss clears a panel. Its turn raises no other.
func (k *Keeper) Dismiss(id int) error {
	k.mu.Lock()
	at := slices.IndexFunc(k.losses, func(l loss) bool { return l.ID == id })
	if at >= 0 {
		k.losses[at].dismissed = true
	}
	k.mu.Unlock()
	if at < 0 {
		return fmt.Errorf("%w: loss %d", wire.ErrNotFound, id)
	}
	k.Hub.Publish(wire.Event{Type: wire.LossesChanged, ID: id})
	return nil
}

// Undone tells the agents in a tree which files an undo has restored, and clears the panels that it has answered.
func (k *Keeper) Undone(id int) error {
	record, err := k.Store.Get(id)
	if err != nil || len(record.Undoes) == 0 {
		return fmt.Errorf("%w: undo %d", wire.ErrNotFound, id)
	}
	var names []string
	files := record.Files()
	for _, name := range files[:min(len(files), namedFiles)] {
		names = append(names, team.Inert(name))
	}
	if len(files) > len(names) {
		names = append(names, fmt.Sprintf("and %d more", len(files)-len(names)))
	}
	text := "Bezel: the user has undone some changes. These files were restored to an earlier state, or removed, so read them again " +
		"before you rely on them: " + strings.Join(names, ", ") + "."
	for _, s := range k.Sessions.All() {
		if shard := s.Shard(); shard.Root == string(record.Gem) && shard.Tree == string(record.Tree) {
			s.Post(sessions.Message{Text: text})
		}
	}
	k.mu.Lock()
	for i := range k.losses {
		l := &k.losses[i]
		l.Files = slices.DeleteFunc(slices.Clone(l.Files), func(name string) bool { return l.Gem == string(record.Gem) && slices.Contains(files, name) })
	}
	k.losses = slices.DeleteFunc(k.losses, func(l loss) bool { return len(l.Files) == 0 })
	k.mu.Unlock()
	k.Hub.Publish(wire.Event{Type: wire.LossesChanged})
	k.Hub.Publish(wire.Event{Type: wire.Checkpointed, ID: id})
	return nil
}
