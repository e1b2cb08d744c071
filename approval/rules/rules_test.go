package rules_test

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/approval/rules"
	"bezel/approval/shell"
	"bezel/e2e/scratch"
)

// list reads "ACTION TOOL PATTERN | …".
func list(text string) (list []rules.Rule) {
	for part := range strings.SplitSeq(text, " | ") {
		fields := strings.SplitN(part, " ", 3)
		rule := rules.Rule{Action: rules.Action(fields[0]), Tool: fields[1]}
		rule.Match, rule.Exact = strings.CutPrefix(fields[2], "exact ")
		list = append(list, rule)
	}
	return list
}

func TestReview(t *testing.T) {
	for text, want := range map[string]rules.Problem{
		"deny shell git * | allow shell git status":              {Text: "rule 1 comes first and covers it", Dead: true},
		"allow write src/** | allow write src/a/*":               {Text: "rule 1 comes first and covers it", Dead: true},
		"allow shell git * | deny shell git push":                {Text: "rule 1 comes first and covers it"}, // it still catches respellings
		"allow shell git * | allow shell exact git reset --hard": {},                                         // it lifts a guardrail
		"allow shell git status | allow shell git *":             {},
		"allow read src | allow write src":                       {},
		"allow shell ":                                           {Text: "its pattern is empty, so it matches nothing", Dead: true},
		"allow shell *":                                          {Text: "it allows every call of its kind"},
	} {
		problems := rules.Review(list(text))
		assert.Equal(t, want, problems[len(problems)-1], text)
		assert.Equal(t, want.Dead, len(rules.Clean(list(text))) < len(problems), text)
	}
}

func TestAddPutsARuleWhereItHolds(t *testing.T) {
	var all []rules.Rule
	for _, rule := range list("allow shell a | ask shell b | deny shell c | allow shell d | ask shell e | allow shell a") {
		all = rules.Add(all, rule)
	}
	assert.Equal(t, list("deny shell c | ask shell e | ask shell b | allow shell a | allow shell d"), all)
}

func TestMergeKeepsBothEdits(t *testing.T) {
	base := list("allow shell a | allow shell b | allow shell c")
	mine, theirs := list("allow shell c | allow shell a | allow shell b | allow shell mine"), list("deny shell theirs | allow shell a | allow shell c")
	merged := rules.Merge(base, mine, theirs)
	assert.Equal(t, list("deny shell theirs | allow shell c | allow shell a | allow shell mine"), merged)
	assert.Equal(t, "adds 2 rules; removes allow shell `b`; changes the order", rules.Changes(base, merged))
}

func FuzzMatcher(f *testing.F) {
	for _, seed := range [][2]string{{"git *", "git status"}, {"*a*b", "xaab"}, {"src/**/*.go", "src/a/b.go"}, {"https://*.example.com/*", "https://a.example.com/b"}, {"'", "["}} {
		f.Add(seed[0], seed[1])
	}
	h := scratch.New(f)
	place := h.Store.Policy(h.Shard()).Place
	f.Fuzz(func(t *testing.T, pattern, text string) {
		both := rules.Compile(rules.Rule{Action: rules.Allow, Tool: "*", Match: pattern}, rules.Rule{Action: rules.Deny, Tool: "*", Match: pattern})
		allow, deny := both[0], both[1]
		if utf8.ValidString(pattern+"\n"+text) && len(pattern) < 200 {
			expression := regexp.MustCompile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + `$`)
			require.Equal(t, expression.MatchString(text), allow.Text(text))
		}
		require.True(t, !allow.URL(text) || deny.URL(text), "a deny covers every address that the same allow does")
		allow.File(&place, place.Locate(h.Gem, text))
		deny.File(&place, place.Locate(h.Gem, text))
		for _, command := range shell.Read(text, h.Gem, &place).Commands {
			allow.Command(command)
			deny.Command(command)
		}
	})
}

func TestARuleThatCannotMeanWhatItSaysIsFlagged(t *testing.T) {
	for text, want := range map[string]string{
		"allow shell git push:*": "write just 'git push'", "deny shel rm": "write shell", "deny raed .env": "write read", "deny command rm": "write shell",
		"deny shell Bash(rm:*)": "an agent's own way", "deny read $PWD/a": "not expanded", "allow fetch domain:example.org": "just the host",
		"allow host https://example.org": "no scheme", "deny shell ^rm .*": "regular expression",

		"deny shell git push:*": "", "allow shell npm run test:*": "", "deny read $HOME/a": "", "deny Edit src/**": "", "deny mcp__db__* *": "",
	} {
		fields := strings.SplitN(text, " ", 3)
		problem := rules.Review([]rules.Rule{{Action: rules.Action(fields[0]), Tool: fields[1], Match: fields[2]}})[0]
		assert.Contains(t, problem.Text, want, text)
		assert.Equal(t, want == "", problem.Text == "", text)
		assert.False(t, problem.Dead, text)
	}
}
