package undo_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"bezel/approval"
	"bezel/e2e/scratch"
	"bezel/internal/undo"
	"bezel/internal/undo/checkpoint"
)

// rig is a gem whose calls are checkpointed.
type rig struct {
	*scratch.Home
	undo.Undoer
	tree string
}

func start(t *testing.T) *rig {
	t.Parallel()
	h := scratch.New(t)
	return &rig{h, undo.For(h.Store), h.Gem}
}

func committed(t *testing.T) *rig {
	r := start(t)
	r.Write(".gitignore", "*.db\n.env\nbuild/\n")
	r.Git("add . && git commit -qm start")
	return r
}

func (r *rig) footprint(kind, target string) approval.Footprint {
	call, err := approval.Trial(kind, target, r.tree)
	require.NoError(r.T, err)
	shard := r.Shard()
	shard.Tree = r.tree
	return r.Home.Store.Policy(shard).Judge(call).Footprint
}

func (r *rig) begin(shard, kind, target string) *checkpoint.Open {
	call := checkpoint.Call{Gem: checkpoint.Name(r.Gem), Tree: checkpoint.Name(r.tree), Agent: "claude", Shard: shard, Turn: shard, Tool: kind, Target: target}
	return r.Undoer.Store.Begin(r.T.Context(), call, r.footprint(kind, target))
}

func (r *rig) finish(open *checkpoint.Open) checkpoint.Record {
	record, err := open.Finish(r.T.Context(), checkpoint.Reported)
	require.NoError(r.T, err)
	return record
}

// run runs a test's own line as a call whose text Bezel sees.
func (r *rig) run(line string) checkpoint.Record {
	open := r.begin("s1", "shell", line)
	r.Sh(line)
	return r.finish(open)
}

// script runs one as a call that names nothing.
func (r *rig) script(line string) checkpoint.Record {
	open := r.begin("s1", "shell", "make")
	r.Sh(line)
	return r.finish(open)
}

func (r *rig) undo(choice undo.Choice) *undo.Plan {
	choice.Gem = r.Gem
	plan, err := undo.Prepare(r.T.Context(), r.Undoer.Store, choice)
	require.NoError(r.T, err)
	require.NotEmpty(r.T, plan.Preview(r.T.Context()))
	_, err = r.Apply(r.T.Context(), plan)
	require.NoError(r.T, err)
	return plan
}

// contents describes all in a folder but repositories' own folders.
func (r *rig) contents(root string) map[string]string {
	found := map[string]string{}
	require.NoError(r.T, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		require.NoError(r.T, err)
		if info.IsDir() && info.Name() == ".git" && path != root {
			return fs.SkipDir
		}
		text, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			text = r.Read(path)
		}
		found[path[len(root):]] = fmt.Sprintf("%v %q", info.Mode(), text)
		return nil
	}))
	return found
}
