package gitrepo_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/approval/disk"
	"bezel/approval/gitrepo"
	"bezel/e2e/scratch"
)

// The tables in testdata were written by git 2.56.
func TestTheBranchOfARepositoryWithReftables(t *testing.T) {
	for tables, want := range map[string]string{"unborn": "main", "switched": "fix/cart", "detached": ""} {
		h := scratch.New(t)
		h.Write(".git/HEAD", "ref: refs/heads/.invalid\n")
		require.NoError(t, os.CopyFS(h.Path(".git/reftable"), os.DirFS("testdata/"+tables)))
		repo, ok := gitrepo.At(disk.OS{}, h.Gem)
		require.True(t, ok)
		assert.Equal(t, want, repo.Branch(disk.OS{}), tables)
	}
}
