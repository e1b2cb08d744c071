package cli

import (
	"crypto/sha256"
	"fmt"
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
		assert.Equal(t, 3, strings.Count(tour, "╭ ◆"))
		assert.Contains(t, tour, "denied by policy")
		assert.Regexp(t, `^bezel version \d+\.\d+\.\d+\n$`, h.Start("", program, "--version").Text())
	}
	assert.Equal(t, before, h.Sh("find ~ $TMPDIR"))

	h.Start("", prefix+"/bin/bezel", "install", "claude").Text()
	build(`make uninstall SYSTEM=Linux PREFIX="$2"; rmdir "$2/bin"`)
	h.Serve()
	assert.Contains(t, h.Bezel("doctor", "claude"), "registered and alive", "the hook outlives the copy that installed it")
}

// TestTheMacTargets runs make as on a Mac, with stand-ins for the compiler and for Apple's tools. It shows what they are asked to do.
func TestTheMacTargets(t *testing.T) {
	h := home(t)
	h.Sh("cd '" + scratch.Project(".") + "'; tar -c Makefile Info.plist LICENSE README.md docs scripts app/entitlements.plist | tar -x -C ~/code/shop")
	h.StandIn("go", `while [ $# -gt 0 ] && [ "$1" != -o ]; do shift; done
case "${2-}" in */) mkdir -p "$2"; touch "$2/bezel" "$2/bezel-hook";; ?*) printf '#!/bin/sh\necho "$*" > ~/app-args\n' > "$2";; esac`)
	h.StandIn("codesign", "")
	h.StandIn("xcrun", `[ "$1" != stapler ] || { [ ! -e ~/rejected ] && touch "$3/ticket"; }`)
	h.StandIn("ditto", `tar -cf "$5" -C "$4" .`)
	h.Write("~/Library/LaunchAgents/app.bezel.login.plist", "")
	run := func(args string) *scratch.Process {
		return h.Start("", "sh", "-c", `make SYSTEM=Darwin TARGETS=darwin/arm64 APPLICATIONS="$HOME/Applications" `+args)
	}

	assert.Contains(t, run("dist").Wait().Err.String(), "not notarised")
	assert.Empty(t, h.Calls("xcrun"))
	assert.Contains(t, h.Calls("codesign"), "--sign - --entitlements app/entitlements.plist "+h.Path("~/.cache/bezel/app-"))
	assert.True(t, h.Exists("build/Bezel.app/Contents/Helpers/bezel"))

	const release = "dist IDENTITY='Developer ID' NOTARY_PROFILE=mine RELEASE_URL=https://example.org/v1"
	run(release).Text()
	assert.Contains(t, h.Calls("codesign"), "--sign Developer ID --options runtime --timestamp --entitlements")
	assert.Contains(t, h.Calls("xcrun"), "--keychain-profile mine --wait")
	assert.Contains(t, h.Sh("tar -tf dist/*.zip"), "ticket", "the archive is made again once the ticket is on the app")
	archive := strings.TrimSpace(h.Sh("cd dist; echo *.zip"))
	assert.Contains(t, h.Read("dist/bezel.rb"), fmt.Sprintf(`sha256 "%x"`, sha256.Sum256([]byte(h.Read("dist/"+archive)))))
	assert.Contains(t, h.Read("dist/bezel.rb"), `url "https://example.org/v1/`+archive+`"`)
	h.Write("~/rejected", "")
	assert.NotZero(t, run(release).Code())
	assert.False(t, h.Exists("dist/"+archive) || h.Exists("dist/bezel.rb"))

	run("install uninstall").Text()
	assert.Equal(t, "--forget-login\n", h.Read("~/app-args"))
	assert.Empty(t, h.Sh("find ~/Applications ~/Library/LaunchAgents -mindepth 1"))
}
