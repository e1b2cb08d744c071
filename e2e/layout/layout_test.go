// Package layout pins which package may import which.
package layout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/agents"
	"bezel/approval/shell"
	"bezel/bridge/wire"
	"bezel/e2e/scratch"
)

// list runs "go list" as for the real app: on macOS, with Cocoa.
func list(t *testing.T, args ...string) []string {
	command := exec.Command("go", append([]string{"list"}, args...)...)
	command.Dir, command.Env, command.Stderr = scratch.Project("."), append(os.Environ(), "GOOS=darwin", "GOARCH=arm64", "CGO_ENABLED=1"), os.Stderr
	output, err := command.Output()
	require.NoError(t, err)
	return strings.Fields(string(output))
}

func TestImports(t *testing.T) {
	const cocoa, chroma = "github.com/progrium/darwinkit", "github.com/alecthomas/chroma"
	for _, rule := range []struct{ packages, never, why string }{
		{"./approval/...", "bezel/gems bezel/agents bezel/bridge bezel/panels bezel/terminal bezel/internal net/http", "the judge only looks at the disk"},
		{"./gems/...", "bezel/agents bezel/bridge bezel/panels bezel/terminal net/http", "policy on disk knows no agent and no window"},
		{"./internal/undo/checkpoint", "bezel/agents bezel/bridge bezel/panels", "a checkpoint knows only the disk and git"},
		{"./internal/sandbox/...", "bezel/gems bezel/agents bezel/bridge bezel/panels", "the sandbox enforces, and decides nothing"},
		{"./agents", "bezel/gems bezel/bridge/ bezel/panels", "an adapter decides nothing"},
		{"./bridge/...", "bezel/panels bezel/menubar " + cocoa, "the bridge runs with no windows"},
		{"./cmd/bezel", cocoa + " " + chroma, "it is pure Go, and starts at once"},
		{"./cmd/bezel-hook", cocoa + " " + chroma + " github.com/spf13 github.com/fsnotify bezel/panels bezel/bridge/history bezel/internal/undo net/http", "it runs before every tool call"},
		{"./bridge/internal/queue", "bezel/gems bezel/internal os/exec net", "the queue does no I/O"},
		{"./panels/card ./panels/preview ./panels/internal/...", cocoa, "what a card says is tested without Cocoa"},
		{"./app ./cmd/...", "bezel/e2e testing", "those are for tests"},
	} {
		for _, imported := range list(t, append([]string{"-deps"}, strings.Fields(rule.packages)...)...) {
			for never := range strings.FieldsSeq(rule.never) {
				assert.False(t, strings.HasPrefix(imported, never), "%s imports %s, but %s", rule.packages, imported, rule.why)
			}
		}
	}
}

func TestTheRestOfInternalIsLeaves(t *testing.T) {
	leaves := slices.DeleteFunc(list(t, "./internal/..."), func(name string) bool {
		return strings.HasPrefix(name, "bezel/internal/undo") || strings.HasPrefix(name, "bezel/internal/sandbox") ||
			strings.HasPrefix(name, "bezel/internal/remote") || slices.Contains([]string{"warden", "recap", "before"}, filepath.Base(name))
	})
	for _, imported := range list(t, append([]string{"-deps"}, leaves...)...) {
		leaf := strings.HasPrefix(imported, "bezel/internal/") || imported == "bezel/approval/disk"
		assert.True(t, leaf || !strings.HasPrefix(imported, "bezel/"), imported)
	}
}

func TestNothingOutsideAgentsNamesOne(t *testing.T) {
	files := list(t, "-deps", "-f", `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.ImportPath}}/{{.}} {{end}}{{end}}`, "./app", "./cmd/...")
	require.Greater(t, len(files), 100)
	for _, file := range files {
		// Every agent's files are protected, whether or not it has an adapter.
		if strings.HasPrefix(file, "bezel/agents/") || filepath.Dir(file) == "bezel/approval/paths" {
			continue
		}
		tree, err := parser.ParseFile(token.NewFileSet(), scratch.Project(strings.TrimPrefix(file, "bezel/")), nil, 0)
		require.NoError(t, err)
		for node := range ast.Preorder(tree) {
			if text, ok := node.(*ast.BasicLit); ok {
				names := func(name string) bool { return strings.Contains(strings.ToLower(text.Value), name) }
				assert.False(t, slices.ContainsFunc(agents.Names(), names), "%s: %s", file, text.Value)
			}
		}
	}
}

func TestReleasedTypesCanStillBeCompared(t *testing.T) {
	assert.True(t, reflect.TypeFor[wire.Shard]().Comparable())
	assert.True(t, reflect.TypeFor[shell.Effect]().Comparable())
}
