package approval_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"bezel/approval"
	"bezel/approval/rules"
	"bezel/e2e/scratch"
)

func sandboxed(h *scratch.Home) approval.Policy {
	p := h.Store.Policy(h.Shard()).Policy
	p.Mode, p.Sandbox, p.SandboxWritable = approval.FullAuto, true, []string{h.Path("~/shared")}
	return p.WithUserRules(
		rules.Rule{Action: rules.Allow, Tool: "shell", Match: "make deps"}, rules.Rule{Action: rules.Deny, Tool: "shell", Match: "nc"},
	)
}

func outcome(j approval.Judgement) string {
	switch {
	case j.Confined:
		return "confined"
	case j.Summon:
		return "summoned"
	case j.Decision == approval.Allow:
		return "outside"
	case j.Decision == approval.Pass:
		return "left"
	}
	return string(j.Decision)
}

func decide(h *scratch.Home, p approval.Policy, c approval.Case, command string) string {
	c.Call = approval.Call{Tool: "Bash", Kind: approval.Shell, Dir: h.Gem, Text: command}
	return outcome(p.Decide(c))
}

var confinable = approval.Case{Raised: true, Confinement: approval.Confinement{Possible: true}}

func TestWhereALineRuns(t *testing.T) {
	h := scratch.New(t).Furnish()
	for want, lines := range map[string]string{
		"confined": `./run.sh|npm install && npm test|ls|git commit -m x|cat ~/other/notes.md|cd ~/other && grep -r x .|cat "$X"|f() { make; }; f
			./tool ~/other|touch ~/shared/a|make deps && ./run.sh|lsof -ti :3000 && npm start|./gh pr view|git -C vendor/lib fetch|git push ./vendor/lib
			git clone https://github.com/a/b && make -C b|echo "# bezel: outside"`,
		"outside": `gh pr view 1|git push|git add . && git commit -m x && git push|git pull; git log|docker ps|docker compose up -d && sleep 2|make deps
			cd src && make deps|xcodebuild test|git commit -S -m x|kubectl get pods|ps aux|bezel status|N=1; gh pr view $N|gh pr view "$(git branch --show-current)"
			docker run --rm alpine ./run.sh|git worktree add .crystl/worktrees/new|make deps && git push`,
		"ask": `git reset --hard|dropdb shop|npm publish|cat ~/.ssh/id_ed25519|./tool ~/.aws/credentials|cat .env|echo $GITHUB_TOKEN|touch ~/other/a|rm -rf src
			echo x > .mcp.json|curl https://new.example|./run.sh && git push|gh pr view && npm test|git push $(./run.sh)|PATH=.:$PATH; gh pr view
			LD_LIBRARY_PATH=. docker ps|export A=1; git push|xcrun python3 a.py; docker ps|gh pr view ; eval "$X"|git -c core.sshCommand=./a push
			gh pr view && cat ~/other/notes.md|f() { ./run.sh; }; gh pr view|$X example.org 80; git fetch`,
		"deny": "./run.sh; nc example.org 80",
	} {
		for line := range strings.FieldsFuncSeq(lines, func(r rune) bool { return r == '|' || r == '\n' }) {
			assert.Equal(t, want, decide(h, sandboxed(h), confinable, strings.TrimSpace(line)), line)
		}
	}
	for line, want := range map[string]string{"./run.sh": "ask", "ls": "ask", "> a": "ask", "make deps": "outside", "make deps; ./run.sh": "ask"} {
		assert.Equal(t, want, decide(h, sandboxed(h), confinable, approval.OutsideMark+"\n"+line), line)
	}
}

func TestWhatAConfinedCommandCanPlantDoesNotRunOutside(t *testing.T) {
	h := scratch.New(t).Furnish()
	h.Git("config remote.origin.url https://github.com/acme/shop.git")
	h.Git("config alias.st status")
	h.Sh("mkdir -p planted other.git origin")
	for want, lines := range map[string]string{
		"confined": `git push planted|git push other main|git push --repo=planted|git pull --depth 1 planted|git --git-dir=planted fetch|ps; git --git-dir planted status
			git -c remote.origin.pushurl=planted push|mv planted b; git push b|cp -r planted b && cd b && git fetch|gh repo clone a/b -- --template=planted
			docker --config . ps|docker --config . run alpine ls|ssh -F settings github.com|ssh -F settings github.com ls|scp -F settings a github.com:b
			ssh -o PKCS11Provider=./a.so github.com|swift a.swift|xcrun swift -e 'print(1)'|xcrun simctl spawn booted ./run.sh`,
		"ask": `git remote add x planted && git push x|git config remote.origin.url planted; git push|git fetch; git merge-index ./run.sh -a
			git ls-remote --exec=./run.sh origin|git fetch; install -s --strip-program=./run.sh a b`,
		"outside": `git push origin planted|git st && git push|git --version; gh --version|git remote add up https://github.com/a/b && git fetch up|gh repo clone a/b
			mv a b && git add . && git push|git worktree add new && cd new && git push|ssh -F /dev/null github.com|swift test|swift --version`,
	} {
		for line := range strings.FieldsFuncSeq(lines, func(r rune) bool { return r == '|' || r == '\n' }) {
			assert.Equal(t, want, decide(h, sandboxed(h), confinable, strings.TrimSpace(line)), line)
		}
	}
	for key, value := range map[string]string{"branch.main.pushRemote": "planted", "remote.pushDefault": "other", "url.planted.insteadOf": "https://", "remote.x.url": "./a:b"} {
		h.Git("config " + key + " " + value)
		assert.Equal(t, "confined", decide(h, sandboxed(h), confinable, "git push"), key)
		h.Git("config --unset " + key)
	}
}

func TestNothingPassesForAConfinementThatItWillNotGet(t *testing.T) {
	h := scratch.New(t).Furnish()
	const relaxed = "cat ~/other/notes.md"
	unasked := func(reach approval.Reach) approval.Case {
		return approval.Case{Confinement: approval.Confinement{Possible: true, Unasked: reach}}
	}
	listed := unasked(approval.ByAsking)
	listed.Unasked = []rules.Rule{{Action: rules.Allow, Tool: "shell", Match: "./run.sh"}}
	for name, test := range map[string]struct {
		change  func(*approval.Policy)
		c       approval.Case
		command string
		want    string
	}{
		"a failed probe":            {func(p *approval.Policy) { p.Unconfinable = "no" }, confinable, "./run.sh", "ask"},
		"a failed probe, and reads": {func(p *approval.Policy) { p.Unconfinable = "no" }, confinable, "ls src", "outside"},
		"another agent":             {nil, approval.Case{Raised: true}, "./run.sh", "ask"},
		"its own sandbox":           {nil, approval.Case{Raised: true, Confinement: approval.Confinement{Own: true, Leaves: true}}, "git add .", "ask"},
		"the setting off":           {func(p *approval.Policy) { p.Sandbox = false }, confinable, relaxed, "ask"},
		"mode all":                  {func(p *approval.Policy) { p.Mode = approval.All }, confinable, "./run.sh", "outside"},
		"pause":                     {func(p *approval.Policy) { p.Paused = true }, confinable, "./run.sh", "ask"},
		"unasked":                   {nil, unasked(approval.AtOnce), "./run.sh", "confined"},
		"unasked, by asking":        {nil, unasked(approval.ByAsking), "./run.sh", "summoned"},
		"in its allow list":         {nil, listed, "./run.sh", "left"},
		"watched, out of reach":     {func(p *approval.Policy) { p.WatchEveryCall = true }, unasked(approval.OutOfReach), relaxed, "ask"},
		"an untrusted narrower mode": {
			func(p *approval.Policy) { p.Mode, p.Caps = approval.InGem, []approval.Mode{approval.FullAuto} }, unasked(approval.AtOnce), "git commit -m x", "confined",
		},
	} {
		p := sandboxed(h)
		if test.change != nil {
			test.change(&p)
		}
		assert.Equal(t, test.want, decide(h, p, test.c, test.command), name)
	}
}
