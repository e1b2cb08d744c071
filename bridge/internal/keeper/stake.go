package keeper

import (
	"context"
	"time"

	"bezel/approval"
	"bezel/bridge/internal/calls"
	"bezel/bridge/wire"
	"bezel/internal/undo/checkpoint"
)

const (
	stakeWait  = 500 * time.Millisecond
	namedFiles = 100
)

// ready calls a function with a call's checkpoint, and reports whether there is one that is not still being taken.
func (k *Keeper) ready(call *calls.Call, use func(*checkpoint.Open)) bool {
	t := k.of(call)
	if t == nil || !t.work.TryLock() {
		return false
	}
	defer t.work.Unlock()
	if t.open != nil {
		use(t.open)
	}
	return t.open != nil
}

// Unkept returns the files that a call would overwrite or remove and that neither git nor its checkpoint holds, and why.
func (k *Keeper) Unkept(call *calls.Call, footprint approval.Footprint) (unkept map[string]string) {
	ready := k.ready(call, func(open *checkpoint.Open) { unkept = open.Unkept(footprint.Overwrites) })
	if ready || !k.Has(call) {
		return unkept
	}
	unkept = map[string]string{}
	for _, path := range footprint.Overwrites {
		unkept[path] = checkpoint.Late
	}
	return unkept
}

// Stake says what a call would lose, and whether that can be undone.
func (k *Keeper) Stake(call *calls.Call, footprint approval.Footprint) *wire.Stake {
	shard, found := call.Session.Shard(), make(chan checkpoint.Stake, 1)
	ctx, cancel := context.WithTimeout(context.Background(), stakeWait)
	defer cancel()
	k.Chores.Go(func() {
		if !k.Has(call) {
			stake := k.Store.Glimpse(ctx, checkpoint.Call{Tree: checkpoint.Name(shard.Tree)}, footprint).Stake(ctx, footprint.Losses)
			stake.Beyond = "it takes no checkpoints here"
			found <- stake
		}
		k.ready(call, func(open *checkpoint.Open) { found <- open.Stake(ctx, footprint.Losses) })
	})
	select {
	case stake := <-found:
		return describe(stake)
	case <-time.After(stakeWait + saveTime):
		return describe(checkpoint.Stake{Beyond: "its checkpoint is partial: " + checkpoint.Late})
	}
}

func describe(stake checkpoint.Stake) *wire.Stake {
	named := append([]string{}, stake.Files[:min(len(stake.Files), namedFiles)]...)
	described := &wire.Stake{Summary: stake.Summary, Files: named, More: len(stake.Files) - len(named), Undoable: stake.Beyond == ""}
	switch {
	case stake.Beyond != "":
		described.Undo = "Bezel cannot undo all of this: " + stake.Beyond + "."
	case stake.Commits:
		described.Undo = "Bezel can restore the files, and give the git command for the rest."
	default:
		described.Undo = "Bezel can undo this."
	}
	return described
}
