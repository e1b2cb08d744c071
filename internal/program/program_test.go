package program_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/e2e/scratch"
	"bezel/internal/program"
)

func TestNoProgramComesFromATreeOrFromTemp(t *testing.T) {
	h := scratch.New(t)
	h.Git("init -q ~") // dotfiles
	for _, name := range []string{".venv/bin/tool", "~/notes/bin/tool", "~/../tmp/tool", "~/bin/tool"} {
		h.Script(name, "")
	}
	h.Write("~/links/other", "")
	require.NoError(t, os.Symlink(h.Path(".venv/bin/tool"), h.Path("~/links/tool")))
	t.Chdir(h.Gem)
	t.Setenv("HOME", h.Dir)
	t.Setenv("TMPDIR", h.Path("~/../tmp"))
	dirs := []string{".venv/bin", h.Path(".venv/bin"), h.Path("~/notes/bin"), h.Path("~/../tmp"), h.Path("~/links"), h.Path("~/bin")}
	t.Setenv("PATH", strings.Join(dirs, ":"))

	path, err := program.Find("tool", program.Around(h.Path("~/notes/deep/down")), program.Around(h.Dir))
	require.NoError(t, err)
	assert.Equal(t, h.Path("~/bin/tool"), path)
}
