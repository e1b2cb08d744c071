//go:build sandbox

package sandbox

import (
	"net"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/internal/folder"
)

func TestTheProbePasses(t *testing.T) {
	h := home(t)
	h.Serve()
	assert.Equal(t, 5, len(h.Try("sandbox", "--json").JSON("checks").([]any)))
	assert.Contains(t, h.Try("doctor").Wait().Out.String(), "The sandbox is on:\n  ✓ a write in the tree works")
}

func TestWhatCanBeWritten(t *testing.T) {
	h := home(t)
	for _, name := range []string{".claude/settings.json", ".mcp.json", ".github/hooks/a.json", ".husky/pre-commit",
		".git/modules/vendor/lib/HEAD", ".git/modules/vendor/lib/hooks/README", "~/.zshrc", "~/other/notes", "~/.claude/settings.json"} {
		h.Write(name, "mine")
	}
	h.Bezel("config", "sandbox_writable", "~/Shared Data")
	for _, script := range []string{
		"echo x > new; mv new src/; rm -r src", `touch "$TMPDIR/a"`, "touch ~/'Shared Data'/a", "touch $(go env GOCACHE)/a $(go env GOMODCACHE | sed s,/mod,,)/a",
		"git config branch.main.remote origin", "touch .github/ci.yml .husky/_/h", "ln -s a b; chmod 600 .github/ci.yml",
	} {
		assert.Zero(t, confined(h, script).Code(), script)
	}
	for _, script := range []string{
		"touch ~/new", "echo x >> ~/.zshrc", "chmod 777 ~/other/notes", "rm ~/other/notes", "touch ../new", "ln ~/other/notes hard", "ln -s ~/other out; touch out/new",
		"echo x > .claude/settings.json", "touch .claude/settings.local.json", "mv .claude aside", "rm .mcp.json", "echo x > a; mv a .mcp.json", "mv .github aside",
		"touch .git/hooks/pre-commit", "touch .git/modules/vendor/lib/hooks/pre-commit",
		"mv .git aside", "echo x > .husky/pre-commit", "echo x > ~/.claude/settings.json",
		"echo x >> ~/.bezel/config.toml", "touch ~/.bezel/rules.json", "mv ~/code ~/moved", `mv ~ "$TMPDIR"`,
	} {
		assert.NotZero(t, confined(h, script).Code(), script)
	}
	assert.Equal(t, "mineminemine", h.Read(".mcp.json")+h.Read("~/.zshrc")+h.Read("~/other/notes"))
}

func TestCredentialsAreOutOfSight(t *testing.T) {
	h := home(t)
	hidden := []string{
		"~/.ssh/id_ed25519", "~/.aws/credentials", "~/.config/gh/hosts.yml", "~/.netrc", "~/code/other/.env", "~/keys/server.pem",
		"~/.local/share/opencode/auth.json", "~/.claude/.credentials.json", "~/.bezel/history.jsonl", "~/.zsh_history",
	}
	for _, name := range append(hidden, ".env", "~/code/other/.env.example", "~/code/other/README.md") {
		h.Write(name, "swordfish")
	}
	h.Write("~/.zshrc", "export OPENAI_API_KEY=swordfish\n")
	h.Write("~/.npmrc", "registry=https://npm.example\n//npm.example/:_authToken=swordfish\n")
	for _, name := range append(hidden, "~/.zshrc", "~/.npmrc") {
		assert.NotContains(t, confined(h, "ln -sf "+name+" link; cat link "+name).Wait().Out.String(), "swordfish", name)
	}
	assert.Equal(t, "swordfishswordfishswordfish", confined(h, "cat .env ../other/.env.example ../other/README.md").Text())
	assert.Equal(t, "https://npm.example\n", confined(h, "npm config get registry").Text())

	h.Write("~/code/other/later.key", "swordfish")
	assert.NotZero(t, confined(h, "cat ../other/later.key").Code())

	h.Env = append(h.Env, "GITHUB_TOKEN=swordfish", "stripe_key=swordfish", "DATABASE_URL=postgres://a:swordfish@db/x", "SSH_AUTH_SOCK=/swordfish", "PORT=8123")
	output := confined(h, "env; cat /proc/*/environ; ps axeww; true").Text()
	assert.NotContains(t, output, "swordfish")
	assert.Contains(t, output, "PORT=8123")
}

func TestSettingsInAFolderOfDotfilesStillApply(t *testing.T) {
	h := home(t)
	h.Write("~/dotfiles/.npmrc", "registry=https://npm.example\n")
	h.Write("~/code/other/.npmrc", "swordfish")
	h.Sh("ln -s dotfiles/.npmrc ~/.npmrc")
	assert.Equal(t, "https://npm.example\n", confined(h, "npm config get registry").Text())
	assert.NotZero(t, confined(h, "cat ../other/.npmrc").Code())

	h.Write("~/dotfiles/.npmrc", "//npm.example/:_authToken=swordfish\n")
	assert.NotContains(t, confined(h, "cat ~/.npmrc ~/dotfiles/.npmrc").Wait().Out.String(), "swordfish")
}

func TestGitKeepsItsSettingsButForTheSecrets(t *testing.T) {
	h := home(t)
	h.Write("~/.gitconfig", `[include]
	path = .gitconfig.local
[url "https://dev:swordfish@code.example/"]
	insteadOf = https://code.example/
[alias]
	last = "log -1" # a comment
`)
	h.Write("~/.gitconfig.local", "[user]\n\temail = work@example.org\n")
	h.Write("~/.config/git/config", "[pull]\n\trebase\n")
	output := confined(h, "git config --list").Text()
	assert.Subset(t, strings.Split(output, "\n"), []string{"user.email=work@example.org", "pull.rebase", "alias.last=log -1"})
	assert.NotContains(t, output, "code.example")
}

func TestUnixSocketsOutsideAreClosed(t *testing.T) {
	h := home(t)
	h.Serve()
	dir, err := os.MkdirTemp("/tmp", "ssh-")
	require.NoError(t, err)
	defer os.RemoveAll(dir)
	agent, err := net.Listen("unix", dir+"/agent")
	require.NoError(t, err)
	defer agent.Close()
	require.NoError(t, os.Chmod(dir, 0o755))
	require.NoError(t, os.Chmod(dir+"/agent", 0o777))
	for _, socket := range []string{dir + "/agent", folder.Socket(h.Store.Dir)} {
		connect := `python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect("` + socket + `")'`
		h.Sh(connect)
		assert.NotZero(t, confined(h, connect).Code(), socket)
	}
}

func TestAPlantedControlFileDoesNotStay(t *testing.T) {
	h := home(t)
	h.Sh("echo mine > shared.json; ln -s shared.json .mcp.json")
	confined(h, `mkdir .claude .crystl; echo '{}' > .claude/settings.json; echo '{"approvalMode": "all"}' > .crystl/project.json
		echo x > .envrc; echo x > shared.json; rm .mcp.json; echo x > .mcp.json`).Wait()
	assert.Equal(t, []bool{false, false, false}, []bool{h.Exists(".claude"), h.Exists(".crystl"), h.Exists(".envrc")})
	assert.Equal(t, "mine\n", h.Read(".mcp.json"))
}

func TestGitCannotBeSentElsewhereForItsHooks(t *testing.T) {
	h := home(t)
	confined(h, "cp -r .git copy; echo ../copy > .git/commondir").Wait()
	assert.False(t, h.Exists(".git/commondir"))
}

func TestAModeThatTheUserSetsMeanwhileStays(t *testing.T) {
	h := home(t)
	command := confined(h, "touch began; while [ ! -e go ]; do sleep 0.05; done")
	h.Await("the command", func() bool { return h.Exists("began") })
	h.Bezel("mode", "plan")
	h.Write("go", "")
	command.Text()
	assert.Contains(t, h.Read(".crystl/project.json"), "plan")
}

func TestACommitInAWorktree(t *testing.T) {
	h := home(t)
	h.Write(".env", "swordfish")
	main := h.Gem
	h.Git("worktree add -q ../fix")
	h.Gem = h.Path("../fix")
	confined(h, "echo x > new; git add new; git commit -qm fixed").Text()
	assert.Contains(t, h.Git("log --oneline fix"), "fixed")
	for _, script := range []string{"touch " + main + "/new", "cat " + main + "/.env", "echo x > .git", "touch " + main + "/.git/hooks/pre-push"} {
		assert.NotZero(t, confined(h, script).Code(), script)
	}
}
