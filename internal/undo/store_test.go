package undo_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/internal/undo"
	"bezel/internal/undo/checkpoint"
)

// stored returns the files in one of the store's folders, and their size.
func (r *rig) stored(folder string) (files map[string]fs.FileInfo, size int64) {
	files = map[string]fs.FileInfo{}
	_ = filepath.Walk(r.Path("~/.bezel/checkpoints/"+folder), func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			assert.Zero(r.T, info.Mode().Perm()&0o077, path)
		}
		if err == nil && !info.IsDir() {
			files[path], size = info, size+info.Size()
		}
		return nil
	})
	return files, size
}

func (r *rig) ids() (ids []int) {
	for record, err := range r.Undoer.Store.All(r.Gem) {
		require.NoError(r.T, err)
		ids = append(ids, record.ID)
	}
	return ids
}

// settle lets the disk's clock move on, so that what has just been written counts as old.
func settle() { time.Sleep(30 * time.Millisecond) }

func TestOnlyWhatGitCannotGiveBackIsStoredAndOnlyOnce(t *testing.T) {
	r := committed(t)
	r.Write("notes.md", "mine\n")
	r.Write("node_modules/a/index.js", "installed\n")
	settle()
	assert.Zero(t, r.script("true").ID)
	first, size := r.stored("copies")
	assert.EqualValues(t, len("mine\n"), size)

	assert.Zero(t, r.script("touch src/main.go").ID)
	assert.NotZero(t, r.script("rm src/main.go").ID)
	second, _ := r.stored("copies")
	require.Len(t, second, 1)
	for path, info := range first {
		assert.True(t, os.SameFile(info, second[path]), "it was not copied again")
	}
	open, _ := r.stored("open")
	assert.Empty(t, open)
}

func TestTheOldestGoFirst(t *testing.T) {
	r := committed(t)
	require.NoError(t, r.Home.Store.Set("checkpoint_store_mb", 1))
	for i := range 5 {
		r.Write("big", strings.Repeat(fmt.Sprint(i), 300<<10))
		r.script("rm big")
	}
	settle()
	require.True(t, r.Undoer.Store.Due())
	require.NoError(t, r.Undoer.Store.Prune())
	assert.Equal(t, []int{5, 4, 3}, r.ids())
	_, size := r.stored("")
	assert.Less(t, size, int64(1<<20))
	r.undo(undo.Choice{IDs: []int{3}})
	assert.Equal(t, strings.Repeat("2", 300<<10), r.Read("big"))

	r.Sh(`for f in ~/.bezel/checkpoints/records/4-*; do sed 's/"time":"2/"time":"1/' $f > ~/old; cat ~/old > $f; done`)
	require.NoError(t, r.Undoer.Store.Prune())
	assert.Equal(t, []int{6, 5, 3}, r.ids())
}

func TestWithBrokenSettingsOnlyWhatNoRecordNeedsGoes(t *testing.T) {
	r := committed(t)
	r.Write("notes.md", "needed\n")
	r.Write("log", "not needed\n")
	r.script("rm notes.md")
	r.Write("~/.bezel/config.toml", "checkpoint_days = [")
	settle()
	require.NoError(t, checkpoint.In(r.Home.Store).Prune())
	_, size := r.stored("copies")
	assert.EqualValues(t, len("needed\n"), size)
	assert.Equal(t, []int{1}, r.ids())
}

func TestPruningSparesWhatARunningCallNeeds(t *testing.T) {
	r := committed(t)
	r.Write("notes.md", "mine\n")
	open := r.begin("s1", "shell", "make")
	settle()
	require.NoError(t, checkpoint.In(r.Home.Store).Prune())
	r.Sh("rm notes.md")
	r.finish(open)
	r.undo(undo.Choice{})
	assert.Equal(t, "mine\n", r.Read("notes.md"))
}

func TestWhatIsPastALimitIsNeverPassedOffAsKept(t *testing.T) {
	r := committed(t)
	require.NoError(t, r.Home.Store.Set("checkpoint_file_mb", 1))
	huge := strings.Repeat("x", 2<<20)
	r.Write("tracked", huge)
	r.Git("add tracked && git commit -qm more")
	r.Write("untracked", huge)
	r.Write("small", "x")
	const line = "rm tracked untracked small"
	open := r.begin("s1", "shell", line)
	assert.Equal(t, map[string]string{r.Path("untracked"): "it is larger than 1 MB"}, open.Unkept(r.footprint("shell", line).Overwrites))
	r.Sh(line)
	assert.Equal(t, "no copy of untracked (it is larger than 1 MB)", r.finish(open).Partial)
	plan := r.undo(undo.Choice{})
	assert.Equal(t, []string{"untracked"}, plan.Names(undo.Leave))
	assert.True(t, plan.Failed())
	assert.Equal(t, len(huge), len(r.Read("tracked")))
}

func TestACheckpointThatIsNotReadyIsRecordedAsSuch(t *testing.T) {
	r := committed(t)
	r.Write("notes.md", "mine\n")
	over, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	footprint := r.footprint("shell", "rm notes.md && make")
	open := r.Undoer.Store.Begin(over, checkpoint.Call{Gem: checkpoint.Name(r.Gem), Tree: checkpoint.Name(r.Gem), Agent: "claude"}, footprint)
	assert.Equal(t, checkpoint.Late, open.Trouble())
	assert.Equal(t, map[string]string{r.Path("notes.md"): checkpoint.Late}, open.Unkept(footprint.Overwrites))
	r.Sh("rm src/main.go")
	assert.Equal(t, checkpoint.Late, r.finish(open).Partial)
}

func TestDamageIsNamedAndRestoresNothingWrong(t *testing.T) {
	r := committed(t)
	r.Write("notes.md", "mine\n")
	r.script("echo theirs > notes.md; rm src/main.go")
	r.Sh("for f in ~/.bezel/checkpoints/copies/*/*; do echo junk > $f; done")
	plan := r.undo(undo.Choice{})
	assert.Equal(t, "it cannot be restored: its copy is damaged", plan.Steps[0].Note)
	assert.Equal(t, []string{"theirs\n", "package main\n"}, []string{r.Read("notes.md"), r.Read("src/main.go")})

	r.Sh("for f in ~/.bezel/checkpoints/records/2-*; do echo '{' > $f; done")
	_, err := undo.Prepare(t.Context(), r.Undoer.Store, undo.Choice{Gem: r.Gem})
	assert.ErrorContains(t, err, "is damaged")
	assert.Equal(t, 3, r.script("rm notes.md").ID)

	r.Sh(`for f in ~/.bezel/checkpoints/records/2-*; do echo '{"format": 99}' > $f; done`)
	assert.ErrorContains(t, r.Undoer.Store.Prune(), "a newer Bezel")
}
