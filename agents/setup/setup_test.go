package setup_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/e2e/scratch"
)

func TestMain(m *testing.M) { scratch.Main(m) }

// home has Bezel's folder where macOS has it, with a space in its path.
func home(t *testing.T) *scratch.Home {
	t.Parallel()
	h := scratch.New(t)
	h.Store.Dir = h.Path("~/App Support/it's")
	h.Env = append(h.Env, "BEZEL_HOME="+h.Store.Dir)
	return h
}

// contents describes all in the home folder that is not Bezel's own or the gem.
func contents(h *scratch.Home) map[string]string {
	found := map[string]string{}
	require.NoError(h.T, filepath.WalkDir(h.Dir, func(path string, entry fs.DirEntry, _ error) error {
		if path == filepath.Dir(h.Store.Dir) || path == h.Gem {
			return fs.SkipDir
		}
		info, err := entry.Info()
		found[path] = info.Mode().String() + h.Read(path)
		return err
	}))
	return found
}

const others = `{"hooks": [{"type": "command", "command": "say done"}]}`

func TestInstallIsUndoneByteForByte(t *testing.T) {
	const toml = "# mine\ndefault_model = \"k\"\n\n[[hooks]]\nevent = \"Stop\"\ncommand = \"say done\"\n"
	jsonFiles := []string{
		"{}", "{\n\t// mine\n\t\"model\": \"opus\", /* why */\n\t\"z\": 1.50,\n}\n", "\ufeff{\r\n    \"model\": \"opus\"\r\n}\r\n",
		`{"hooks":{"Stop":[` + others + `]},"a":"<é>"}`, "{\n  \"hooks\": {\n    \"Stop\": [\n      " + others + " // mine\n    ]\n  }\n}",
	}
	for agent, c := range map[string]struct {
		file  string
		texts []string
	}{
		"claude": {"~/.claude/settings.json", jsonFiles},
		"codex":  {"~/.codex/hooks.json", jsonFiles},
		"kimi":   {"~/.kimi-code/config.toml", []string{toml, strings.ReplaceAll(toml, "\n", "\r\n"), "\ufeffhooks = [] # none\n[a]\nb = 1"}},
	} {
		for _, text := range c.texts {
			t.Run(agent, func(t *testing.T) {
				h := home(t)
				require.NoError(t, os.Chmod(h.Write("~/dotfiles/settings", text), 0o640))
				require.NoError(t, os.MkdirAll(filepath.Dir(h.Path(c.file)), 0o755))
				require.NoError(t, os.Symlink("../dotfiles/settings", h.Path(c.file)))
				before := contents(h)
				assert.Contains(t, h.Bezel("install", agent, "--dry-run"), "bezel-hook")
				require.Equal(t, before, contents(h))
				for _, forget := range []bool{false, true} {
					h.Bezel("install", agent)
					once := contents(h)
					assert.Contains(t, h.Read("~/dotfiles/settings"), "bezel-hook")
					assert.Equal(t, strings.Contains(text, "\r\n"), strings.Count(h.Read(c.file), "\r\n") == strings.Count(h.Read(c.file), "\n"))
					assert.Contains(t, h.Bezel("install", agent), "already")
					require.Equal(t, once, contents(h))
					if forget { // as on another machine that shares the dotfiles
						require.NoError(t, os.RemoveAll(h.Store.Dir))
					}
					h.Bezel("uninstall")
					require.Equal(t, before, contents(h))
				}
			})
		}
	}
}

func TestEveryAgentConnectsAndLeavesNothing(t *testing.T) {
	h := home(t)
	before := contents(h)
	h.Serve()
	for _, agent := range agents.Names() {
		h.Bezel("install", agent)
		assert.Contains(t, h.Try("doctor", agent).Wait().Out.String(), "registered and alive", agent)
	}
	h.Bezel("uninstall")
	assert.Equal(t, before, contents(h))
}

func TestUninstallKeepsWhatWasAddedSince(t *testing.T) {
	h := home(t)
	file := h.Write("~/.claude/settings.json", "{\n  \"model\": \"opus\"\n}\n")
	h.Bezel("install")
	h.Write(file, strings.Replace(h.Read(file), `"opus"`, `"sonnet"`, 1))
	h.Bezel("uninstall")
	assert.Equal(t, "{\n  \"model\": \"sonnet\"\n}\n", h.Read(file))
}

func TestAFileThatDoesNotParseIsLeftAlone(t *testing.T) {
	h := home(t)
	for agent, c := range map[string][2]string{
		"claude": {"~/.claude/settings.json", "{\n\"a\": }"}, "codex": {"~/.codex/hooks.json", "{\n\"hooks\": []}"}, "kimi": {"~/.kimi-code/config.toml", "a = 1\nb = = 2\n"},
	} {
		h.Write(c[0], c[1])
		install := h.Try("install", agent)
		assert.Equal(t, 1, install.Code())
		assert.Contains(t, install.Err.String(), h.Path(c[0])+" is left alone: line 2")
		assert.Equal(t, c[1], h.Read(c[0]))
	}
}

func TestInstallFindsAgentsWhereTheirVariablesSay(t *testing.T) {
	h := home(t)
	for name, folder := range map[string]string{"CLAUDE_CONFIG_DIR": "a", "CODEX_HOME": "b", "COPILOT_HOME": "c", "OPENCODE_CONFIG_DIR": "d", "KIMI_CODE_HOME": "e", "GOOSE_PATH_ROOT": "f"} {
		h.Write("~/"+folder+"/config/keep", "")
		h.Env = append(h.Env, name+"="+h.Path("~/"+folder))
	}
	said := h.Bezel("install")
	for file, want := range map[string]bool{
		"a/settings.json": true, "b/hooks.json": true, "c/hooks/bezel.json": true, "d/plugins/bezel.js": true, "b/config.toml": false, "e/config.toml": false, "f/.agents": false,
	} {
		assert.Equal(t, want, h.Exists("~/"+file), file)
	}
	assert.Contains(t, said, "Trust all")
	assert.Contains(t, said, "bezel install goose")
}

func TestDoctorNamesEachFaultsFix(t *testing.T) {
	h := home(t)
	h.Write("~/.claude/settings.json", "{}")
	fix := func(command string) {
		doctor := h.Try("doctor", "claude")
		assert.Equal(t, 1, doctor.Code())
		assert.Contains(t, doctor.Out.String(), "fix: "+command)
	}
	fix("bezel install claude")
	h.Bezel("install")
	fix("bezel serve")
	h.Serve()
	assert.Contains(t, h.Bezel("doctor", "claude"), "aider")

	hook := filepath.Join(h.Store.Dir, "bin/bezel-hook")
	require.NoError(t, os.Remove(hook))
	fix("bezel install claude")
	assert.Empty(t, h.Start("{}", "sh", "-c", adapter.Command(hook, "claude")).Text(), "the registered line survives the program's removal")
}
