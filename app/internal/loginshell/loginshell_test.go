package loginshell

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/e2e/scratch"
)

// fromFinder moves the process to a home whose shell is bash, with a profile.
func fromFinder(t *testing.T, profile string) {
	h := scratch.New(t)
	h.Write("~/.bash_profile", profile)
	for name, value := range map[string]string{"HOME": h.Dir, "SHELL": "/bin/bash", "TERM": "", "PATH": "/usr/bin:/bin", "KEPT": "mine", "ADDED": ""} {
		t.Setenv(name, value)
	}
	require.NoError(t, os.Unsetenv("ADDED"))
}

func TestAProfilesVariablesAreAdopted(t *testing.T) {
	fromFinder(t, "echo Hello=there; export ADDED='a\nb=c' KEPT=theirs PATH=/more:$PATH")
	require.NoError(t, Adopt(scratch.Patience))
	assert.Equal(t, []string{"a\nb=c", "mine", ""}, []string{os.Getenv("ADDED"), os.Getenv("KEPT"), os.Getenv("Hello")})
	assert.Contains(t, os.Getenv("PATH"), "/more:")
}

func TestAProfileThatHangsIsGivenUpOn(t *testing.T) {
	fromFinder(t, "export ADDED=1; while :; do :; done")
	require.ErrorContains(t, Adopt(200*time.Millisecond), "took more than")
	assert.Empty(t, os.Getenv("ADDED"))

	t.Setenv("TERM", "xterm")
	assert.NoError(t, Adopt(200*time.Millisecond), "a terminal's own variables are the ones")
}
