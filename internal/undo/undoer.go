package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"bezel/bridge/client"
	"bezel/gems"
	"bezel/internal/undo/checkpoint"
)

// Undoer undoes for a person. It works on the store itself, so it needs no bridge, and keeps a running one informed.
type Undoer struct {
	Store  *checkpoint.Store
	bridge client.Client
}

// For returns a user's undoer.
func For(store *gems.Store) Undoer {
	return Undoer{checkpoint.In(store), client.Client{Dir: store.Dir}}
}

// Settle records what the calls whose ends have not been seen have changed so far.
func (u Undoer) Settle(ctx context.Context, gem string) error {
	err := u.bridge.Settle(gem)
	if !errors.Is(err, client.ErrDown) {
		return err
	}
	left, problem := u.Store.Left()
	for _, open := range left {
		_, err := open.Finish(ctx, checkpoint.Inferred)
		problem = cmp.Or(problem, err)
	}
	return problem
}

// Apply carries a plan out and has the agents told. It returns the id of the undo's own checkpoint, if it changed anything.
func (u Undoer) Apply(ctx context.Context, plan *Plan) (id int, err error) {
	record, err := plan.apply(ctx)
	if err != nil || record.ID == 0 {
		return 0, err
	}
	if err := u.bridge.Announce(record.ID); err != nil {
		return record.ID, fmt.Errorf("the files are restored, but the agents have not been told: %w", err)
	}
	return record.ID, nil
}
