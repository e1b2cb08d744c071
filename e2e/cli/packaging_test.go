package cli

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/e2e/scratch"
)

func TestAnInstalledCopyNeedsNoCheckout(t *testing.T) {
	h := home(t)
	checkout, prefix := t.TempDir(), filepath.Join(t.TempDir(), "my prefix")
	build := func(script string) {
		command := exec.Command("sh", "-ec", script, "sh", checkout, prefix)
		command.Dir = scratch.Project(".")
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	// SYSTEM leaves the app out, and TARGETS the other processors.
	build(`tar -c --exclude ./build --exclude ./dist --exclude ./.git . | tar -x -C "$1"; cd "$1"
		make install dist SYSTEM=Linux PREFIX="$2" TARGETS=` + runtime.GOOS + "/" + runtime.GOARCH + `
		(cd dist; sha256sum -c SHA256SUMS || shasum -c SHA256SUMS); tar -xzf dist/*.tar.gz -C "$2"; rm -r "$1"`)
	unpacked, err := filepath.Glob(prefix + "/bezel-*/bezel")
	require.NoError(t, err)
	before := h.Sh("find ~ $TMPDIR")
	for _, program := range []string{prefix + "/bin/bezel", unpacked[0]} {
		tour := h.Start("", program, "demo").Text()
		assert.Equal(t, 3, strings.Count(tour, "asks because"))
		assert.Contains(t, tour, "denied by policy")
		assert.Regexp(t, `^bezel version \d+\.\d+\.\d+\n$`, h.Start("", program, "--version").Text())
	}
	assert.Equal(t, before, h.Sh("find ~ $TMPDIR"))

	h.Start("", prefix+"/bin/bezel", "install", "claude").Text()
	build(`make uninstall SYSTEM=Linux PREFIX="$2"; rmdir "$2/bin"`)
	h.Serve()
	assert.Contains(t, h.Bezel("doctor", "claude"), "registered and alive", "the hook outlives the copy that installed it")
}
