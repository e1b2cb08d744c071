// Package backend is all that the windows and "bezel watch" need of a bridge, wherever it runs.
package backend

import (
	"context"
	"fmt"
	"slices"

	"bezel/bridge"
	"bezel/bridge/wire"
)

// Backend is a bridge, as a person uses it. The socket's client is one.
type Backend interface {
	// View returns the events from now on. The channel closes with the context, or when the bridge drops the reader.
	View(ctx context.Context) (<-chan wire.Event, error)
	// State may leave the calls out of its requests; Request has them.
	State() (wire.State, error)
	Request(id int) (wire.Request, error)

	Decide(id int, answer wire.Answer) (wire.Result, error)
	AllowAll(ids []int) (wire.Batch, error)
	Retry(denial int) error
	Dismiss(denial int) error
	DismissLoss(id int) error
	SetShardMode(id string, mode wire.ShardMode) error
	Refresh() error
}

// Local is a bridge in this process.
type Local struct{ *bridge.Bridge }

const (
	asViewer     = true
	withRetry    = true
	withoutRetry = false
)

func (l Local) View(ctx context.Context) (<-chan wire.Event, error) {
	events, cancel := l.Subscribe(asViewer)
	context.AfterFunc(ctx, cancel)
	return events, nil
}

func (l Local) State() (wire.State, error) { return l.Bridge.State(), nil }

func (l Local) Request(id int) (wire.Request, error) {
	requests := l.Bridge.State().Requests
	if at := slices.IndexFunc(requests, func(r wire.Request) bool { return r.ID == id }); at >= 0 {
		return requests[at], nil
	}
	return wire.Request{}, fmt.Errorf("%w: request %d", wire.ErrNotFound, id)
}

func (l Local) AllowAll(ids []int) (wire.Batch, error) { return l.Bridge.AllowAll(ids), nil }
func (l Local) Retry(denial int) error                 { return l.Bridge.Dismiss(denial, withRetry) }
func (l Local) Dismiss(denial int) error               { return l.Bridge.Dismiss(denial, withoutRetry) }

func (l Local) SetShardMode(id string, mode wire.ShardMode) error {
	return l.Bridge.SetShardMode(id, mode.Mode)
}

func (l Local) Refresh() error {
	l.Bridge.Refresh()
	return nil
}
