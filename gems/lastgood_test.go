package gems_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/approval"
	"bezel/approval/rules"
	"bezel/e2e/scratch"
	"bezel/gems"
)

const guarded = `{"permissionRules": [
	{"action": "allow", "tool": "shell", "match": "git push origin topic"},
	{"action": "deny", "tool": "shell", "match": "git push"},
	{"action": "ask", "tool": "shell", "match": "make"}]}`

func gate(store *gems.Store, h *scratch.Home, command string) approval.Decision {
	return store.Policy(h.Shard()).Gate(approval.Call{Kind: approval.Shell, Dir: h.Gem, Text: command}).Decision
}

func TestTheLastGoodRulesHoldInEveryProcess(t *testing.T) {
	for damage, fault := range map[string]string{
		`sed 's/"match": "git push"/"mtach": "git push"/' $F > ~/new; mv ~/new $F`: `"mtach"`,
		`sed 's/"ask",/"ask", "why": 1,/' $F > ~/new; mv ~/new $F`:                 `"why"`,
		`sed 's/"deny"/"dney"/' $F > ~/new; mv ~/new $F`:                           `"dney"`,
		`echo '{"permissionRules": 1}' > $F`:                                       "must be a list",
		`rm $F; ln -s nowhere $F`:                                                  "a link to nothing",
		`printf '\357\273\277\n' > $F`:                                             "is empty",
		`: > $F`:                                                                   "is empty",
		`mv $F ~/old`:                                                              "has just gone",
		`rm $F; mkdir $F`:                                                          "not a regular file",
	} {
		for _, file := range []string{"~/.bezel/rules.json", ".houston/settings.json"} {
			h := scratch.New(t)
			h.Store.KeepLastGood(func(err error) { t.Error(err) })
			h.Write(file, guarded)
			exception := gate(h.Store, h, "git push origin topic")
			h.Sh("F=" + file + "; " + damage)
			for _, store := range []*gems.Store{h.Store, h.NewStore()} {
				assert.Equal(t, approval.Deny, gate(store, h, "git push"), damage)
				assert.Equal(t, approval.Ask, gate(store, h, "make"), damage)
				assert.Equal(t, exception, gate(store, h, "git push origin topic"), damage)
				assert.Contains(t, strings.Join(store.Policy(h.Shard()).Faults, ""), fault)
			}
		}
	}
}

func TestRulesThatWereRemovedOnPurposeStayRemoved(t *testing.T) {
	h := scratch.New(t)
	h.Store.KeepLastGood(func(err error) { t.Error(err) })
	for _, text := range []string{guarded, "{}", "{"} {
		h.Write(h.Store.RulesFile, text)
		h.Store.Policy(h.Shard())
	}
	assert.Equal(t, approval.Pass, gate(h.NewStore(), h, "git push"))
}

func TestANewRuleDoesNotReplaceRulesThatAreOutOfReach(t *testing.T) {
	h := scratch.New(t)
	add := func(match string) error {
		return h.Store.AddRules("", "a test", rules.Rule{Action: rules.Deny, Tool: "shell", Match: match})
	}
	require.NoError(t, add("nc"))
	h.Write(h.Store.RulesFile, "")
	require.ErrorContains(t, add("scp"), "is empty")
	require.NoError(t, os.Remove(h.Store.RulesFile))
	require.NoError(t, add("scp"))
	assert.Equal(t, approval.Pass, gate(h.Store, h, "nc"))
}

func TestACopyThatCannotBeWrittenIsReportedOnce(t *testing.T) {
	h := scratch.New(t)
	var failures []error
	h.Store.KeepLastGood(func(err error) { failures = append(failures, err) })
	h.Write("~/.bezel/last-good", "in the way")
	h.Write(h.Store.RulesFile, guarded)
	for range 2 {
		assert.Equal(t, approval.Deny, gate(h.Store, h, "git push"))
	}
	require.Len(t, failures, 1)
	assert.ErrorContains(t, failures[0], "will not hold")
}

func TestGitLeavesAModeThatBezelWroteAlone(t *testing.T) {
	h := scratch.New(t)
	h.Write(".git/info/exclude", "*.log")
	h.Git("add -A && git commit -qm start")
	note, err := h.Store.WriteGemMode(h.Gem, approval.Plan)
	require.NoError(t, err)
	assert.Contains(t, note, "info/exclude")
	assert.Empty(t, h.Git("stash -qu; git add -A; git status --short"))
	assert.Equal(t, approval.Plan, h.Store.Policy(h.Shard()).Mode)

	note, err = h.Store.WriteGemMode(h.Gem, approval.Off)
	require.NoError(t, err)
	assert.Empty(t, note)
	assert.Equal(t, "*.log\n/.crystl/project.json\n", h.Read(".git/info/exclude"))
}

func TestAProjectsRulesOutliveAMisspeltKeyAndAFolderThatDangles(t *testing.T) {
	for damage, fault := range map[string]string{
		`sed s/permissionRules/permisionRules/ ~/linked/project.json > ~/new; mv ~/new ~/linked/project.json`: `"permisionRules" holds rules`,
		`mv ~/linked ~/moved`: ".crystl is a link to nothing",
	} {
		h := scratch.New(t)
		h.Write("~/linked/project.json", guarded)
		h.Sh("ln -s ~/linked .crystl")
		h.Store.Policy(h.Shard())
		h.Sh(damage)
		assert.Equal(t, approval.Deny, gate(h.Store, h, "git push"))
		assert.Contains(t, h.Store.Policy(h.Shard()).Fault, fault)
	}
}

func TestADenyRuleThatWasNeverValidOnlyAsks(t *testing.T) {
	h := scratch.New(t)
	h.Write(h.Store.RulesFile, `{"permissionRules": [{"action": "deny", "tool": "shell", "match": "make", "gme": "/other"}]}`)
	assert.Equal(t, approval.Ask, gate(h.Store, h, "make"))
}
