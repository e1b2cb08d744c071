// Package cli tests bezel and bezel-hook as their users run them.
package cli

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"bezel/e2e/scratch"
)

func TestMain(m *testing.M) { scratch.Main(m) }

type fields = scratch.Fields

func home(t *testing.T) *scratch.Home {
	t.Parallel()
	return scratch.New(t)
}

// ask starts the hook on a request to run a command.
func ask(h *scratch.Home, command string, more ...fields) *scratch.Process {
	return h.Hook("claude", h.Payload("PermissionRequest", "Bash", fields{"command": command}, more...))
}

// TestScripts runs the files in testdata. Each starts in a folder of its own, with a home of its own.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			h := scratch.New(t)
			env.Vars = append(append(env.Vars, h.Env...), h.SearchPath(filepath.Dir(scratch.Program("bezel"))))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE ARGUMENT… runs bezel, and checks its exit code.
			"exits": func(script *testscript.TestScript, _ bool, args []string) {
				code := 0
				if err := script.Exec("bezel", args[1:]...); err != nil {
					code, _ = strconv.Atoi(strings.TrimPrefix(err.Error(), "exit status "))
				}
				if strconv.Itoa(code) != args[0] {
					script.Fatalf("the exit code is %d", code)
				}
			},
		},
	})
}
