//go:build agents

package agents

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/e2e/model"
	"bezel/e2e/scratch"
)

// atWork gives the gem committed, changed and untracked files, and a script that spoils some of each.
func atWork(h *scratch.Home) {
	h.Script("tidy.sh", "rm -r notes docs; echo theirs > src/main.go; echo theirs > README.md; mkdir -p out/deep; echo new > out/deep/made; ln -s src link")
	h.Sh(`mkdir docs; echo guide > docs/guide.md; echo readme > README.md; echo first > mine.md; git add .; git commit -qm start
		printf 'more\r\n\377' >> src/main.go; mkdir notes; echo ideas > 'notes/two words.md'; chmod 600 notes/*`)
}

// tree describes every file, link and folder, with its mode and contents.
func tree(h *scratch.Home) string {
	return h.Sh(`find . -name .git -prune -o -printf '%p %m %l\n' -type f -exec cksum {} + | sort`)
}

func TestWhatAScriptDidUnaskedIsUndone(t *testing.T) {
	eachAgent(t, func(t *testing.T, h *scratch.Home, agent string) {
		atWork(h)
		h.Bezel("mode", "all", "--global")
		h.Serve()
		var want string
		r := start(h, agent, true, func(turn int, heard string) []model.Call {
			switch turn {
			case 0: // the tree as the agent has set it up, with the edit that is to come
				h.Write("mine.md", "the user's edit\n")
				want = tree(h)
				h.Write("mine.md", "first\n")
			case 1: // some agents go on without waiting for the hook that ends a call
				h.Await("the call's end", func() bool { return h.Sh("ls ~/.bezel/checkpoints/records 2> /dev/null || true") != "" })
				h.Write("mine.md", "the user's edit\n")
			}
			return model.Commands("./tidy.sh", "touch later")(turn, heard)
		})
		r.wait()
		require.Equal(t, []bool{false, true}, []bool{h.Exists("notes"), h.Exists("later")})
		assert.NotContains(t, h.Bezel("undo", "--turn", "--yes"), "Take care")
		assert.Equal(t, want, tree(h))
	})
}

func TestAnApprovedResetAndCleanAreUndone(t *testing.T) {
	for _, agent := range []string{"claude", "opencode"} {
		t.Run(agent, func(t *testing.T) {
			h := connected(t, agent)
			atWork(h)
			h.Bezel("setup", "--yes")
			h.Serve()
			h.Write("mine.md", "the user's edit\n")
			r := start(h, agent, true, model.Commands("git reset --hard", "git clean -fd"))
			reset := next(h, "git reset --hard")
			assert.Equal(t, []string{"mine.md", "src/main.go"}, reset.Stake.Files)
			h.Write("mine.md", "edited while the card waited\n")
			want := tree(h)
			h.Bezel("approve", reset.ID)
			clean := next(h, "git clean -fd")
			assert.Equal(t, "removes 1 untracked file", clean.Stake.Summary)
			h.Bezel("approve", clean.ID)
			r.wait()
			require.Empty(t, h.Git("status --short"))
			h.Bezel("undo", "--turn", "--yes")
			assert.Equal(t, want, tree(h))
		})
	}
}

func TestClaudeIsToldWhatWasRestoredAndCannotUndo(t *testing.T) {
	h := connected(t, "claude")
	atWork(h)
	h.Serve()
	r := start(h, "claude", true, func(turn int, heard string) []model.Call {
		if turn == 1 {
			h.Bezel("undo", "--yes")
		}
		return model.Commands("./tidy.sh", "bezel undo --yes")(turn, heard)
	})
	r.wait()
	assert.Contains(t, r.Heard(), "'notes/two words.md'")
	assert.Contains(t, r.Heard(), "an agent cannot")
	assert.True(t, h.Exists("notes"))
}
