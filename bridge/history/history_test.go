package history_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/approval"
	"bezel/approval/rules"
	"bezel/bridge/history"
	"bezel/e2e/scratch"
)

func TestSecretsAreRedacted(t *testing.T) {
	log, secret := history.Log{Dir: t.TempDir()}, strings.Repeat("s3cr", 9)
	lines := []string{
		"git clone https://me:%s@example.com/a", "curl -H 'Authorization: Bearer %s' x", "API_KEY=%s make", "gh auth login <<< ghp_%s", "deploy --password %s",
		`{"api_key": "%s"}`, "mysql -u root -p%s", "curl -u me:%s x", strings.Repeat("a", 1990) + " sk-%s",
		"twine upload -p %s dist/a", "docker login -u me -p %s", "cargo login %s", "npm config set //example.com/:_authToken %s",
		"aws configure set aws_secret_access_key %s",
	}
	for _, line := range lines {
		line = strings.Replace(line, "%s", secret, 1)
		require.NoError(t, log.Append(history.Entry{Target: line, Reason: line}))
	}
	entries, err := history.Read(log.Dir, 0)
	require.NoError(t, err)
	require.Len(t, entries, len(lines))
	for i, entry := range entries {
		assert.NotContains(t, entry.Target+entry.Reason, "s3cr")
		assert.Equal(t, lines[i][:4], entry.Target[:4])
	}
}

func TestTheLogIsCappedAndSurvivesATornLine(t *testing.T) {
	h := scratch.New(t)
	h.Write("~/.bezel/history.jsonl", `{"id":1}`+"\n"+`{"id":2,"tar`)
	log := history.Log{Dir: h.Store.Dir}
	require.NoError(t, log.Append(history.Entry{ID: 3}))
	entries, err := history.Read(log.Dir, 0)
	require.NoError(t, err)
	assert.Equal(t, []history.Entry{{ID: 1}, {ID: 3}}, entries)

	const fileCap = 48 << 20
	long := strings.Repeat("a", 5000)
	h.Write("~/.bezel/history.1.jsonl", strings.Repeat(long+"\n", fileCap/5001))
	h.Write("~/.bezel/history.jsonl", strings.Repeat(long+"\n", (fileCap-8<<20)/5001))
	for id := range 2500 {
		require.NoError(t, log.Append(history.Entry{ID: id, Target: long, Reason: long}))
	}
	assert.InDelta(t, fileCap, len(h.Read("~/.bezel/history.1.jsonl")), 1<<14)
	assert.Less(t, len(h.Read("~/.bezel/history.jsonl")), 4<<20)
	entries, err = history.Read(log.Dir, 900)
	require.NoError(t, err)
	assert.Equal(t, []int{1600, 2499}, []int{entries[0].ID, entries[899].ID})
}

func TestSuggestSkipsWhatWasDeniedOrGuarded(t *testing.T) {
	h := scratch.New(t)
	var entries []history.Entry
	add := func(count int, outcome history.Outcome, command string) {
		policy, call := h.Store.Policy(h.Shard()), approval.Call{Tool: "Bash", Kind: approval.Shell, Dir: h.Gem, Text: command}
		for range count {
			entries = append(entries, history.Entry{
				Gem: h.Gem, Kind: call.Kind, Tool: call.Tool, Target: command, Outcome: outcome, By: history.ByUser,
				Guarded: policy.Judge(call).Guarded, Always: policy.Offer(call).Always,
			})
		}
	}
	add(3, history.Allowed, "go vet ./...")
	add(5, history.Allowed, "go test ./...")
	add(1, history.Allowed, "make once")
	add(9, history.Allowed, "npm install")
	add(1, history.Denied, "env npm 'install' left-pad")
	add(9, history.Allowed, "git push")
	add(9, history.Allowed, "git push --force")
	suggestion := func(match string, saves int) history.Suggestion {
		return history.Suggestion{Rule: rules.Rule{Action: rules.Allow, Tool: "shell", Match: match, Gem: h.Gem}, Saves: saves}
	}
	assert.Equal(t, []history.Suggestion{suggestion("go test", 5), suggestion("go vet", 3)}, history.Suggest(h.Store, entries))
}
