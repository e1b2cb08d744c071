package machines

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	"bezel/approval/shell"
	"bezel/bridge/wire"
	"bezel/internal/remote"
	"bezel/internal/visible"
)

const (
	mostText     = 1000 // characters of anything but a call
	mostItems    = 500  // in any list
	mostRequests = 3000
	mostLines    = 100_000 // in a call, and in its files: a preview takes memory for each
)

// mirror turns what a machine sends into a state that is safe here: bounded, with ids of this bridge's and the host on everything.
type mirror struct {
	host   string
	nextID func() int

	requests map[int]held // by their id there
	bytes    int
	ids      map[thing]int // they outlast a link, so that a card returns as it was
}

type held struct {
	wire.Request
	size int
}

// thing tells a request from one that got the same id after the machine's folder was wiped.
type thing struct {
	id    int
	since int64
}

func (m *mirror) forgetRequests() { m.requests, m.bytes = nil, 0 }

// hold keeps a request for the next snapshot.
func (m *mirror) hold(r wire.Request, size int) error {
	if m.requests == nil {
		m.requests = map[int]held{}
	}
	m.bytes += size - m.requests[r.ID].size
	if m.bytes > remote.MostHeldBytes || len(m.requests) >= mostRequests {
		return remote.ErrTooMuch
	}
	if r.Call == nil || longList(reflect.ValueOf(r.Call)) || len(r.Before) > mostItems || lines(reflect.ValueOf(r.Call)) > mostLines {
		r = remote.Cut(r)
	}
	if lines(reflect.ValueOf(r.Before)) > mostLines {
		r.Before = nil
	}
	// The card must show the call, all of it, as what it is. Previews make such text safe themselves.
	call, before := r.Call, r.Before
	r.Call, r.Before = nil, nil
	tame(reflect.ValueOf(&r))
	r.Call, r.Before, r.Target, call.Kind = call, before, call.Target(), r.Kind
	if r.Span.Start < 0 || r.Span.End > len(call.Text) || r.Span.Start > r.Span.End {
		r.Span = shell.Span{}
	}
	m.requests[r.ID] = held{r, size}
	return nil
}

// apply returns the state of a snapshot, and the ids that its things have there.
func (m *mirror) apply(snapshot remote.Snapshot, now time.Time) (seen wire.State, there map[int]int) {
	seen = wire.State{Paused: snapshot.Paused, Denials: snapshot.Denials, Losses: snapshot.Losses, Shards: snapshot.Shards, Faults: snapshot.Faults}
	tame(reflect.ValueOf(&seen))
	seen.Faults = seen.Faults[:min(len(seen.Faults), 5)]
	earlier, requests := m.ids, m.requests
	m.ids, m.requests, m.bytes, there = map[thing]int{}, map[int]held{}, 0, map[int]int{}
	rename := func(id *int, origin *wire.Origin, since int64) {
		key := thing{*id, since}
		*id = earlier[key]
		if *id == 0 || m.ids[key] != 0 {
			*id = m.nextID()
		}
		m.ids[key], there[*id] = *id, key.id
		origin.Host, origin.Shard = m.host, shardHere(m.host, origin.Shard)
	}
	for _, id := range snapshot.Waiting {
		h, found := requests[id]
		if !found {
			continue
		}
		delete(requests, id)
		r := h.Request
		rename(&r.ID, &r.Origin, r.Since.UnixNano())
		r.Since = r.Since.UTC()                          // some zones can be read, and not written
		if r.Since.After(now) || r.Since.Year() < 2000 { // its clock is not this one's
			r.Since = now
		}
		m.requests[id], m.bytes, seen.Requests = h, m.bytes+h.size, append(seen.Requests, r)
	}
	for i := range seen.Denials {
		rename(&seen.Denials[i].ID, &seen.Denials[i].Origin, 0)
	}
	for i := range seen.Losses {
		rename(&seen.Losses[i].ID, &seen.Losses[i].Origin, 0)
	}
	// An empty id takes no host, and would stand for this machine's global mode.
	seen.Shards = slices.DeleteFunc(seen.Shards, func(s wire.Shard) bool { return s.ID == "" })
	for i := range seen.Shards {
		shard := &seen.Shards[i]
		shard.Host, shard.ID, shard.Lead, shard.PID = m.host, shardHere(m.host, shard.ID), shardHere(m.host, shard.Lead), 0
	}
	return seen, there
}

func shardHere(host, id string) string {
	if id == "" {
		return ""
	}
	return host + ":" + visible.Short(id, mostText)
}

// tame makes every text in a value one short, visible line, and every list short. It goes by reflection so that no field can be forgotten.
func tame(v reflect.Value) {
	if v.Kind() == reflect.String && v.CanSet() {
		v.SetString(visible.Short(v.String(), mostText))
	}
	if v.Kind() == reflect.Slice && v.Len() > mostItems && v.CanSet() {
		v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v.Slice(0, mostItems)))
	}
	for _, part := range parts(v) {
		tame(part)
	}
}

func longList(v reflect.Value) bool {
	return isList(v) && v.Len() > mostItems || slices.ContainsFunc(parts(v), longList)
}

// lines counts the line breaks in a value, and what may stand for one in a tool's arguments.
func lines(v reflect.Value) (count int) {
	switch value := v.Interface().(type) {
	case string:
		return strings.Count(value, "\n")
	case []byte:
		return bytes.Count(value, []byte("\n"))
	case json.RawMessage:
		return bytes.Count(value, []byte(`\n`)) + bytes.Count(value, []byte(`\u000`))
	}
	for _, part := range parts(v) {
		count += lines(part)
	}
	return count
}

func isList(v reflect.Value) bool {
	return v.Kind() == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8
}

// parts returns what a value holds directly, as far as JSON could have set it.
func parts(v reflect.Value) (found []reflect.Value) {
	switch {
	case v.Kind() == reflect.Pointer && !v.IsNil():
		found = append(found, v.Elem())
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				found = append(found, v.Field(i))
			}
		}
	case isList(v):
		for i := range v.Len() {
			found = append(found, v.Index(i))
		}
	}
	return found
}
