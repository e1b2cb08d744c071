package patch_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/approval/patch"
)

const sample = `*** Begin Patch
*** Add File: a b.txt
+*** Delete File: only text
*** Update File: old.go
*** Move to: new.go
@@ func main
-x
+y
*** Delete File: gone.txt
*** End Patch
`

func TestParse(t *testing.T) {
	for _, text := range []string{sample, strings.ReplaceAll(sample, "\n", "\r\n")} {
		files, err := patch.Parse(text)
		require.NoError(t, err)
		assert.Equal(t, []patch.File{
			{Action: patch.Add, Path: "a b.txt", Lines: []string{"+*** Delete File: only text"}},
			{Action: patch.Update, Path: "old.go", MoveTo: "new.go", Lines: []string{"@@ func main", "-x", "+y"}},
			{Action: patch.Delete, Path: "gone.txt"},
		}, files)
	}
}

func TestABrokenPatchStillNamesItsFiles(t *testing.T) {
	files, err := patch.Parse(strings.Replace(sample, "-x", "stray", 1))
	require.ErrorContains(t, err, "line 7")
	assert.Len(t, files, 3)
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add("*** Begin Patch\n  *** Add File: .git/x\n*** Move to: y\n*** End Patch")
	f.Fuzz(func(t *testing.T, text string) {
		files, err := patch.Parse(text)
		require.True(t, err != nil || len(files) > 0)
		headers := 0
		for line := range strings.Lines(text) {
			for _, verb := range []string{"Add", "Update", "Delete"} {
				if strings.HasPrefix(strings.TrimSpace(line), "*** "+verb+" File: ") {
					headers++
				}
			}
		}
		require.GreaterOrEqual(t, len(files), headers, "no file goes unjudged")
	})
}
