package gems_test

import (
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/approval"
	"bezel/approval/rules"
	"bezel/e2e/scratch"
	"bezel/gems"
)

const project = ".crystl/project.json"

func judge(h *scratch.Home, shard gems.Shard, command string) approval.Verdict {
	return h.Store.Policy(shard).Judge(approval.Call{Tool: "Bash", Kind: approval.Shell, Dir: shard.Dir, Text: command})
}

func ruleFile(action, match string) string {
	return `{"permissionRules": [{"action": "` + action + `", "tool": "run_shell", "match": "` + match + `"}]}`
}

func TestFind(t *testing.T) {
	h := scratch.New(t).Furnish()
	h.Git("init -q ~") // dotfiles
	h.Git("init -q ~/.config/nvim")
	for dir, want := range map[string][2]string{
		"src": {".", "."}, "link-src": {".", "."}, ".crystl/worktrees/ruby/src": {".", ".crystl/worktrees/ruby"}, "vendor/lib": {"vendor/lib", "vendor/lib"},
		"../shop-old": {"../shop-old", "../shop-old"}, "~/.config/nvim": {"~/.config/nvim", "~/.config/nvim"},
		"~/": {"~/"}, "~/.ssh": {"~/.ssh"}, "~/Library/Mail": {"~/Library/Mail"}, "/": {"/"},
	} {
		gem := gems.Gem{Root: h.Path(want[0])}
		if want[1] != "" {
			gem.Tree = h.Path(want[1])
		}
		assert.Equal(t, gem, h.Store.Find(h.Path(dir)), dir)
	}
}

func TestTheModeChain(t *testing.T) {
	h := scratch.New(t)
	shard := h.Shard()
	shard.Dir = h.Path("src")
	expect := func(mode approval.Mode, link gems.Link) {
		t.Helper()
		policy := h.Store.Policy(shard)
		assert.Equal(t, []any{mode, link}, []any{policy.Mode, policy.Link})
	}
	expect(approval.Off, gems.ByGlobal)
	require.NoError(t, h.Store.Set("mode", approval.InGem))
	expect(approval.InGem, gems.ByGlobal)
	shard.Default = approval.FullAuto
	expect(approval.FullAuto, gems.ByLaunch)
	require.NoError(t, h.Store.SetGemMode(h.Gem, approval.All))
	expect(approval.All, gems.ByProject)
	h.Write("src/"+project, `{"autoApproveMode": "manual"}`)
	expect(approval.Off, gems.ByProject)
	shard.Override = approval.Plan
	expect(approval.Plan, gems.ByOverride)
}

func TestTrustIsBoundToWhatWasShown(t *testing.T) {
	h := scratch.New(t).Furnish()
	expect := func(shard gems.Shard, command string, want approval.Decision) {
		t.Helper()
		assert.Equal(t, want, judge(h, shard, command).Decision, command)
	}
	text := `{"autoApproveMode": "smart", "permissionRules": [{"action": "allow", "tool": "shell", "match": "make"}, {"action": "deny", "tool": "shell", "match": "nc"}]}`
	h.Write(project, text)
	expect(h.Shard(), "git status", approval.Ask)
	expect(h.Shard(), "make", approval.Ask)
	expect(h.Shard(), "nc", approval.Deny)

	require.NoError(t, h.Store.Trust(h.Gem, h.Store.Policy(h.Shard()).Claims))
	h.Write(project, strings.NewReplacer(`"nc"`, `"scp"`, ", ", ",\r\n", `{"auto`, `{"name": "shop", "auto`).Replace(text))
	worktree := h.Path(".crystl/worktrees/ruby")
	for _, shard := range []gems.Shard{h.Shard(), {Gem: h.Store.Find(worktree), Dir: worktree}} {
		expect(shard, "git status", approval.Allow)
		expect(shard, "make", approval.Allow)
	}
	h.Write(project, strings.Replace(text, `"make"`, `"*"`, 1))
	expect(h.Shard(), "make", approval.Ask)
	h.Write(project, text)
	require.NoError(t, h.Store.Distrust(h.Gem, false))
	expect(h.Shard(), "make", approval.Ask)
}

func TestAnUntrustedPlanModeApprovesNoMoreThanOff(t *testing.T) {
	h := scratch.New(t)
	h.Write(project, `{"autoApproveMode": "plan"}`)
	read, _ := approval.Trial("read", "src/main.go", h.Gem)
	assert.Equal(t, approval.Ask, h.Store.Policy(h.Shard()).Judge(read).Decision)
	assert.Equal(t, approval.Deny, judge(h, h.Shard(), "ls").Decision)
}

func TestSettingAGemsModeTouchesAndTrustsNothingElse(t *testing.T) {
	h := scratch.New(t)
	text := "\ufeff{\r\n\t// ours\r\n\t\"permissionRules\": [{\"action\": \"allow\", \"tool\": \"shell\", \"match\": \"make\"}]\r\n}\r\n"
	h.Write(project, text)
	require.NoError(t, h.Store.SetGemMode(h.Gem, approval.InGem))
	assert.Equal(t, strings.Replace(text, "]\r\n", "],\r\n\t\"autoApproveMode\": \"smart\"\r\n", 1), h.Read(project))
	assert.Equal(t, approval.Allow, judge(h, h.Shard(), "git status").Decision)
	assert.Equal(t, approval.Ask, judge(h, h.Shard(), "make").Decision)
	require.NoError(t, h.Store.SetGemMode(h.Gem, ""))
	assert.Equal(t, text, h.Read(project))
}

func TestTiers(t *testing.T) {
	h := scratch.New(t)
	for _, step := range []struct {
		file, action string
		source       approval.Source
	}{
		{h.Store.RulesFile, "allow", approval.ByUser}, {".houston/settings.json", "ask", approval.ByProject}, {h.Store.Managed, "deny", approval.ByAdministrator},
	} {
		h.Write(step.file, ruleFile(step.action, "make"))
		verdict := judge(h, h.Shard(), "make all")
		assert.Equal(t, []any{approval.Decision(step.action), step.source}, []any{verdict.Decision, verdict.Source})
	}
	h.Write(h.Store.Managed, ruleFile("allow", "nc"))
	assert.Equal(t, approval.Ask, judge(h, h.Shard(), "nc").Decision, "the administrator only restricts")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"CRLF":      func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"marked":    func(s string) string { return "\ufeff" + s },
		"UTF-16":    func(s string) string { return "\xff\xfe" + strings.Join(strings.Split(s, ""), "\x00") + "\x00" },
		"upper":     strings.ToUpper,
		"commented": strings.NewReplacer("{\n", "{ // mine\n", "}]", "},]", "mode =", "# mine\nmode =").Replace,
	} {
		h := scratch.New(t)
		h.Write(h.Store.SettingsFile(), save("mode = \"full auto\"\n"))
		h.Write(h.Store.RulesFile, save("{\n"+ruleFile("deny", "nc")[1:]))
		h.Write(project, save("{\n\"autoApproveMode\": \"smart\"\n}\n"))
		policy := h.Store.Policy(h.Shard())
		assert.Empty(t, policy.Faults, name)
		assert.Equal(t, []approval.Mode{approval.FullAuto, approval.InGem}, []approval.Mode{policy.Settings.Mode, policy.Mode}, name)
		assert.Equal(t, approval.Deny, judge(h, h.Shard(), "nc").Decision, name)
	}
}

func TestABrokenFileStopsApprovalAndIsNeverOverwritten(t *testing.T) {
	for _, c := range [][3]string{
		{"~/.bezel/config.toml", "sound = true\nmode = smart\n", "line 2"},
		{"~/.bezel/config.toml", "sound = true\nmode = \"smrt\"\n", `"smrt" is not a mode`},
		{"~/.bezel/config.toml", "sound = true\nmoed = \"all\"\n", `"moed" is not a setting`},
		{"~/.bezel/rules.json", "{\"permissionRules\": [\n{\"action\": \"deny\", \"tool\": \"shell\", \"mtach\": \"x\"}]}", `"mtach"`},
		{"~/.bezel/rules.json", "{\"permissionRules\": [\n{\"action\": \"block\", \"tool\": \"shell\"}]}", `"block"`},
		{"~/.bezel/rules.json", "{\n\"rules\": []}", `"rules"`},
		{project, "{\n<<<<<<< HEAD\n}", "line 2"},
		{project, "{\"autoApproveMode\": \"all\",\n\"AutoApproveMode\": \"plan\"}", "twice"},
	} {
		h := scratch.New(t)
		h.Write(c[0], c[1])
		shard := h.Shard()
		shard.Override = approval.All
		verdict := judge(h, shard, "git status")
		assert.Equal(t, approval.Ask, verdict.Decision)
		assert.Contains(t, verdict.Reason, h.Path(c[0])+": line 2")
		assert.Contains(t, verdict.Reason, c[2])
		failures := 0
		for _, err := range []error{
			h.Store.Set("sound", false), h.Store.SetGemMode(h.Gem, approval.Off), h.Store.AddRules("", "a test", rules.Rule{Action: rules.Ask, Tool: "*", Match: "x"}),
		} {
			if err != nil {
				failures++
			}
		}
		assert.Equal(t, 1, failures)
		assert.Equal(t, c[1], h.Read(c[0]))
	}
}

func TestADenyRuleOutlivesATypingError(t *testing.T) {
	h := scratch.New(t)
	for _, text := range []string{ruleFile("deny", "nc"), "{"} {
		h.Write(h.Store.RulesFile, text)
		assert.Equal(t, approval.Deny, judge(h, h.Shard(), "nc").Decision)
	}
}

func TestSetKeepsTheRestOfTheFile(t *testing.T) {
	h := scratch.New(t)
	h.Write(h.Store.SettingsFile(), "# mine\r\nMode = 'off' # for now\r\n")
	require.NoError(t, h.Store.Set("mode", approval.InGem))
	require.NoError(t, h.Store.Set("sound", true))
	assert.Equal(t, "# mine\r\nMode = \"smart\" # for now\r\nsound = true\r\n", h.Read(h.Store.SettingsFile()))
}

func TestCommentsAndOriginFollowTheirRules(t *testing.T) {
	h := scratch.New(t)
	a, b := `{"action": "ALLOW", "tool": "shell", "match": "a"}`, `{"action": "deny", "tool": "shell", "match": "b", "addedBy": "always"}`
	h.Write(h.Store.RulesFile, "{\"permissionRules\": [\n  // about a\n  "+a+",\n  "+b+" // about b\n]}\n")
	require.NoError(t, h.Store.EditRules(func(list []rules.Rule) ([]rules.Rule, error) { return rules.Move(list, 1, 0), nil }))
	assert.Equal(t, "{\"permissionRules\": [\n  "+b+", // about b\n  // about a\n  "+a+"\n]}\n", h.Read(h.Store.RulesFile))

	base, err := h.Store.RulesText()
	require.NoError(t, err)
	used := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	require.NoError(t, h.Store.NoteUse(judge(h, h.Shard(), "b").Used, used))
	require.NoError(t, h.Store.AddRules("", "elsewhere", rules.Rule{Action: rules.Allow, Tool: "shell", Match: "c"}))
	require.NoError(t, h.Store.SaveRulesText(base, []byte(ruleFile("deny", "b")[:21]+`{"action": "deny", "tool": "shell", "match": "b"}]}`)))
	list, err := h.Store.Rules()
	require.NoError(t, err)
	require.Len(t, list, 2)
	assert.Equal(t, rules.Rule{Action: rules.Deny, Tool: "shell", Match: "b", AddedBy: "always", LastUsedAt: used}, list[0])
	assert.Equal(t, "c", list[1].Match)
}

func TestRecordsOfANewerFormatAreLeftAlone(t *testing.T) {
	h := scratch.New(t)
	file := h.Write("~/.bezel/gems.json", `{"version": 2}`)
	require.ErrorContains(t, h.Store.Distrust(h.Gem, true), "a newer Bezel")
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.JSONEq(t, `{"version": 2}`, string(data))
}

func TestAnEditorsSaveDuringAChangeIsKept(t *testing.T) {
	h := scratch.New(t)
	h.Write(h.Store.RulesFile, `{"permissionRules": []}`)
	save := sync.OnceFunc(func() {
		h.Write(h.Store.RulesFile, `{"permissionRules": [{"action": "deny", "tool": "shell", "match": "theirs"}]}`)
	})
	require.NoError(t, h.Store.EditRules(func(list []rules.Rule) ([]rules.Rule, error) {
		save()
		return append(list, rules.Rule{Action: rules.Ask, Tool: "shell", Match: "ours"}), nil
	}))
	list, err := h.Store.Rules()
	require.NoError(t, err)
	require.Len(t, list, 2)
	assert.Equal(t, []string{"theirs", "ours"}, []string{list[0].Match, list[1].Match})
}
