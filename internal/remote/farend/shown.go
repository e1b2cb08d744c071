package farend

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/internal/before"
	"bezel/internal/remote"
	"bezel/internal/visible"
)

const (
	mostRequestBytes  = remote.MostFrameBytes / 2
	mostRequestValues = remote.MostFrameValues / 4 // each of its files adds up to three
	roomForWhole      = remote.MostHeldBytes / 2   // the rest is for those that are cut
	mostListed        = 200                        // of shards, and of denials and losses
)

// shown is what the other machine has been told.
type shown struct {
	*end
	requests map[int]sent
}

type sent struct {
	listed wire.Request // as the state had it, with no call
	size   int
}

// update sends what has changed. What this bridge has from further machines stays here, so that no ring forms.
func (s *shown) update(news []wire.Event) error {
	state, err := s.bridge.State()
	if err != nil {
		return err
	}
	own := slices.DeleteFunc(state.Requests, func(r wire.Request) bool { return r.Host != "" })
	earlier, held := s.requests, 0
	s.requests = map[int]sent{}
	for _, known := range earlier { // the other machine has them until the snapshot
		held += known.size
	}
	for _, r := range own {
		known, found := earlier[r.ID]
		if !found || !reflect.DeepEqual(known.listed, r) {
			known.listed = r
			known.size, found = s.sendRequest(r.ID, roomForWhole-held)
			held += known.size
		}
		if found {
			s.requests[r.ID] = known
		}
	}
	s.send(remote.Frame{Snapshot: &remote.Snapshot{State: brief(state), Waiting: slices.Sorted(maps.Keys(s.requests))}})
	for _, event := range news {
		if event.Host == "" {
			event.Text = visible.Short(event.Text, 1000)
			s.send(remote.Frame{Event: &event})
		}
	}
	return nil
}

func (s *shown) sendRequest(id, room int) (size int, waits bool) {
	r, err := s.bridge.Request(id)
	if err != nil {
		return 0, false
	}
	whole, _ := json.Marshal(remote.Frame{Request: &r})
	spare := min(room, mostRequestBytes) - len(whole)
	if spare < 0 || remote.Values(whole) > mostRequestValues {
		r = remote.Cut(r)
	} else if r.Kind == approval.Write {
		r.Before = filesOf(*r.Call, spare/2) // JSON makes them larger
	}
	return s.send(remote.Frame{Request: &r}), true
}

func filesOf(call approval.Call, room int) (files []wire.FileState) {
	for _, file := range call.Files {
		state := before.Read(call.Dir, file.Path)
		if len(state.Data) > room {
			state.Data, state.Problem = nil, "the file is too large to bring here"
		}
		files, room = append(files, state), room-len(state.Data)
	}
	return files
}

// brief keeps a state to this machine's own, and within one frame.
func brief(state wire.State) wire.State {
	state.Shards = last(slices.DeleteFunc(state.Shards, func(s wire.Shard) bool { return s.Host != "" }))
	state.Denials = last(slices.DeleteFunc(state.Denials, func(d wire.Denial) bool { return d.Host != "" }))
	state.Losses = last(slices.DeleteFunc(state.Losses, func(l wire.Loss) bool { return l.Host != "" }))
	for i := range state.Denials {
		d := &state.Denials[i]
		d.Target, d.Reason = visible.Short(d.Target, 1000), visible.Short(d.Reason, 300)
	}
	for i := range state.Losses {
		l := &state.Losses[i]
		l.Target, l.Files = visible.Short(l.Target, 1000), last(l.Files)
	}
	state.Faults = last(slices.DeleteFunc(state.Faults, func(fault string) bool {
		return slices.ContainsFunc(state.Remotes, func(further wire.Remote) bool { return strings.HasPrefix(fault, further.Host+": ") })
	}))
	state.Requests, state.Remotes = nil, nil
	return state
}

func last[T any](list []T) []T { return list[max(len(list)-mostListed, 0):] }
