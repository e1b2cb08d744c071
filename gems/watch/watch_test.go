package watch

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/e2e/scratch"
	"bezel/gems"
)

func TestOnlyPolicyFoldersThatExistAreWatchedAndTheRestIsPolled(t *testing.T) {
	h := scratch.New(t)
	h.Write(".houston/settings.json", "{}")
	h.Write("~/.bezel/gems.json", "{}")
	require.NoError(t, os.Symlink(h.Write("~/my-rules.json", "{}"), h.Store.RulesFile))
	own, project := make(chan struct{}, 9), make(chan struct{}, 9)
	w, err := New(func() { own <- struct{}{} })
	require.NoError(t, err)
	defer w.Close()
	w.Set(h.Store.Files(gems.Shard{Gem: h.Store.Find(h.Dir), Dir: h.Dir}))
	group := w.Group(func() { project <- struct{}{} })
	group.Set(h.Store.ProjectFiles(h.Shard()))
	assert.ElementsMatch(t, []string{h.Store.Dir, h.Path(".houston")}, w.notify.WatchList())

	h.Write(".crystl/project.json", "{}")
	group.Poll()
	h.Await("the new file", func() bool { return len(project) > 0 })
	assert.Contains(t, w.notify.WatchList(), h.Path(".crystl"))
	h.Write("~/my-rules.json", "{ }")
	h.Await("the change behind the link", func() bool { return len(own) > 0 })

	group.Set(nil)
	assert.Equal(t, []string{h.Store.Dir}, w.notify.WatchList())
}
