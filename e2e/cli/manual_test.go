package cli

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/e2e/scratch"
)

// TestTheManualsExamples runs each console block of the page on rules, in order, and compares what it prints.
func TestTheManualsExamples(t *testing.T) {
	h := home(t)
	h.Env = append(h.Env, h.SearchPath(filepath.Dir(scratch.Program("bezel"))))
	blocks := regexp.MustCompile("(?s)```console(\n.*?)\n```").FindAllStringSubmatch(h.Read(scratch.Project("docs/rules.md")), -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		for _, example := range strings.Split(block[1], "\n$ ")[1:] {
			command, want, _ := strings.Cut(example, "\n")
			require.True(t, strings.HasPrefix(command, "bezel "))
			assert.Equal(t, want, strings.TrimSuffix(h.Sh(command), "\n"), command)
		}
	}
}
