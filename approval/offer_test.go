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
		"aws s3 sync s3://a docs":            "allow shell exactly `aws s3 sync s3://a docs`",
		"aws s3 ls s3://a":                   "allow shell `aws s3 ls`",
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
		"docker compose *": false, "aws s3 *": false, "npx prisma *": false, "npx prisma migrate *": false, "acmectl project *": false, "npm run *": false,
		"psql shop *": false, "kubectl get *": false, "docker compose ps *": true, "aws s3 ls *": true, "npx prisma generate *": true, "go test *": true,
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

func always(policy approval.Policy, c approval.Case) string {
	var names []string
	for _, rule := range policy.Decide(c).Offer.Always {
		names = append(names, rule.String())
	}
	return strings.Join(names, "; ")
}

func TestAlwaysRemembersTheDestination(t *testing.T) {
	h := scratch.New(t).Furnish()
	for line, want := range map[string]string{
		"curl -d a=b https://example.org/a":  "allow host `example.org`",
		"ssh example.org ls":                 "allow host `example.org`",
		"cat ~/other/notes.md":               "allow read `~/other/**`",
		"ls ../shop-old/build":               "allow read `~/code/shop-old/build/**`",
		"gh pr comment 1 -b ok":              "allow comment `example/shop`",
		"@fetch https://example.org/a":       "allow fetch `https://example.org/*`",
		"cat ~/.zshrc":                       "allow shell exactly `cat ~/.zshrc`",
		"cd ~/other && make":                 "allow shell exactly `cd ~/other`",
		"curl -X DELETE https://example.org": "allow shell exactly `curl -X DELETE https://example.org`",
		"npm publish":                        "allow shell exactly `npm publish`",
		"rm -rf ~":                           "",
		"rm -rf /":                           "",
		"rm -rf .":                           "",
		"rm -rf ./*":                         "",
		"cd .. && sudo rm -rf shop":          "",
		"rm -rf ~/other":                     "",
		"rm -rf docs":                        "allow shell exactly `rm -rf docs`",
	} {
		assert.Equal(t, want, always(setting(t, h, "full-auto"), approval.Case{Call: trial(t, h, line), Raised: true}), line)
	}
}

func TestNoAlwaysWhereTheAgentWouldAskAgain(t *testing.T) {
	h := scratch.New(t).Furnish()
	c := approval.Case{Call: trial(t, h, "make lint"), Raised: true, Own: []rules.Rule{{Action: rules.Ask, Tool: "shell", Match: "make"}}}
	assert.Empty(t, always(setting(t, h, "off"), c))
	c.Own = nil
	assert.Equal(t, "allow shell `make lint`", always(setting(t, h, "off"), c))
}

func TestRiskIsFoundWhateverAsks(t *testing.T) {
	h := scratch.New(t).Furnish()
	for line, want := range map[string][2]string{
		"make lint":                    {"routine", ""},
		"cat ~/other/notes.md":         {"routine", ""},
		"sudo ls":                      {"sensitive", "runs as another user"},
		"@read .env":                   {"sensitive", "holds credentials"},
		"npm publish":                  {"destructive", "publishes"},
		"cat .env; sudo dropdb shop":   {"destructive", "deletes or resets"},
		"make lint && git clean -fdx ": {"destructive", "lose work"},
	} {
		for _, name := range []string{"off", "full-auto", "all", "all | ask * *", "off | allow * *"} {
			policy := setting(t, h, name)
			policy.Paused = true
			for _, raised := range []bool{true, false} {
				j := policy.Decide(approval.Case{Call: trial(t, h, line), Raised: raised})
				assert.Equal(t, approval.Risk(want[0]), j.Risk, "%s under %s", line, name)
				if j.Decision == approval.Ask {
					assert.Contains(t, j.Reason, want[1], "%s under %s", line, name)
				}
			}
		}
	}
}

func TestGuardEveryCallRaisesOnlyItsOwnCards(t *testing.T) {
	h := scratch.New(t).Furnish()
	gate := func(name, line string) approval.Decision {
		policy := setting(t, h, name)
		policy.GuardEveryCall = true
		return policy.Gate(trial(t, h, line)).Decision
	}
	for _, line := range []string{"git reset --hard", "sudo dropdb shop", "npm publish", "@read .env", "@write .git/config", "rm ~/other/notes.md"} {
		for _, mode := range []string{"off", "in-gem", "full-auto"} {
			assert.Equal(t, approval.Ask, gate(mode, line), "%s under %s", line, mode)
		}
		assert.Equal(t, approval.Pass, gate("all", line), line)
	}
	for _, line := range []string{"git status", "make", "sudo ls", "$CMD", "cat ~/other/notes.md", "@write ~/other/a", "curl example.org", "@mcp mcp__a__b"} {
		assert.Equal(t, approval.Pass, gate("off", line), line)
	}
	assert.Equal(t, approval.Pass, gate("off | allow shell exact git reset --hard", "git reset --hard"))
	assert.Equal(t, approval.Ask, gate("in-gem", "@fetch https://me:hunter2@example.org"), "the guard denies nothing")
}

func TestWhichOfAnAgentsAllowsGetPastAGuardrail(t *testing.T) {
	h := scratch.New(t).Furnish()
	for text, want := range map[string]bool{
		"shell git *": true, "shell *": true, "shell rm *": true, "shell docker compose *": true, "shell npx prisma *": true, "shell cat *": true,
		"shell git push *": true, "shell * --version": true, "write *": true, "read ~/**": true, "write **/.env": true,
		"shell npm test *": false, "shell git status *": false, "shell go test *": false, "shell ls *": false, "write src/**": false, "fetch *": false,
	} {
		tool, match, _ := strings.Cut(text, " ")
		assert.Equal(t, want, setting(t, h, "off").GetsPast(rules.Rule{Action: rules.Allow, Tool: tool, Match: match}), text)
	}
}
