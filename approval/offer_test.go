package approval_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"bezel/approval"
	"bezel/approval/rules"
	"bezel/e2e/scratch"
)

func TestAlways(t *testing.T) {
	h := scratch.New(t).Furnish()
	for line, want := range map[string]string{
		"cd src && go test -run Cart ./...":  "allow shell `go test`",
		"npm run lint -- --fix":              "allow shell `npm run lint`",
		"cargo test --workspace | tail -5":   "allow shell `cargo test`; allow shell `tail`",
		"uv run pytest -k cart":              "allow shell `pytest`",
		"python3 -c 'print(1)'":              "allow shell exactly `python3 -c 'print(1)'`",
		"rm docs/*.md":                       "allow shell exactly `rm docs/*.md`",
		"sudo ls":                            "allow shell exactly `sudo ls`",
		"nice cat .env":                      "allow shell exactly `nice cat .env`",
		"yarn workspace web test":            "allow shell `yarn test`",
		"xvfb-run npm test":                  "allow shell `xvfb-run npm test`",
		"dotenv run pytest -x":               "allow shell `dotenv run pytest`",
		"STRIPE_KEY=abcdef123456 npm test":   "",
		"DB_PASS=hunter2 npm test":           "",
		"redis-cli -a hunter2 ping":          "",
		"twine upload -p hunter2 dist/a":     "",
		"python3 manage.py migrate shop":     "allow shell `python3 manage.py migrate`",
		"npm --silent install":               "allow shell `npm install`",
		"git reset --hard":                   "allow shell exactly `git reset --hard`",
		"@write ~/other/notes.md":            "allow write exactly `~/other/notes.md`",
		"@fetch https://example.com/a":       "allow fetch exactly `https://example.com/a`",
		"deploy --token abcdef123456 --to *": "",
	} {
		var names []string
		for _, rule := range setting(t, h, "off").Offer(trial(t, h, line)).Always {
			names = append(names, rule.String())
		}
		assert.Equal(t, want, strings.Join(names, "; "), line)
	}
}

func TestAGrantCoversItsDestinationAndNoOther(t *testing.T) {
	h := scratch.New(t).Furnish()
	for _, c := range [][3]string{ // what is allowed for the run, what then passes, and what still asks
		{"@fetch https://example.com/a", "@fetch https://EXAMPLE.com/b", "@fetch https://example.org/a"},
		{"curl https://example.com/a", "wget -O- example.com/b", "curl https://example.com.evil.example"},
		{"gh pr comment 1 -b ok", "gh issue create -t a -b b", "gh pr merge 1"},
		{"gh pr comment 1 -b ok", "gh pr ready 2", "gh pr comment 1 -b ok -R other/shop"},
		{"@mcp mcp__db__query", "@mcp mcp__db__query", "@mcp mcp__db__drop"},
		{"@read .env", "cat .env", "@write .env"},
	} {
		policy := setting(t, h, "full-auto")
		assert.Equal(t, approval.Ask, policy.Judge(trial(t, h, c[1])).Decision, c[1])
		policy.Grants = policy.Offer(trial(t, h, c[0])).ForRun
		assert.Equal(t, approval.Allow, policy.Judge(trial(t, h, c[1])).Decision, c[1])
		assert.Equal(t, approval.Ask, policy.Judge(trial(t, h, c[2])).Decision, c[2])
	}
	assert.Empty(t, setting(t, h, "full-auto").Offer(trial(t, h, "git reset --hard")).ForRun)
}

func TestOnlySoundSuggestionsGoBackToAnAgent(t *testing.T) {
	h := scratch.New(t).Furnish()
	for pattern, want := range map[string]bool{
		"npm test *": true, "make build": true, "git *": false, "git push *": false, "git reset *": false, "rm *": false, "*": false, "cat .env": false,
	} {
		suggested := []rules.Rule{{Action: rules.Allow, Tool: "shell", Match: pattern}}
		assert.Equal(t, want, setting(t, h, "off").Sound(trial(t, h, "npm test"), suggested), pattern)
	}
}

func TestTheGateStopsOnlyWhatTheUserAskedFor(t *testing.T) {
	h := scratch.New(t).Furnish()
	for _, c := range []struct {
		setting, call   string
		paused, watched bool
		want            approval.Decision
	}{
		{setting: "off", call: "git reset --hard"},
		{setting: "all | allow shell ls", call: "ls"},
		{setting: "plan", call: "@read src/main.go"},
		{setting: "plan", call: "@write src/main.go", want: approval.Deny},
		{setting: "all | ask shell ls", call: "ls", want: approval.Ask},
		{setting: "all", call: "@read src/main.go", paused: true},
		{setting: "all", call: "ls", paused: true, want: approval.Ask},
		{setting: "in-gem", call: "git status", watched: true},
		{setting: "in-gem", call: "@read .env", watched: true, want: approval.Ask},
	} {
		policy := setting(t, h, c.setting)
		policy.Paused, policy.WatchEveryCall = c.paused, c.watched
		assert.Equal(t, c.want, policy.Gate(trial(t, h, c.call)).Decision, "%+v", c)
	}
}
