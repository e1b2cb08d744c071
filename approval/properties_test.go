package approval_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"bezel/approval"
	"bezel/approval/internal/catalogue"
	"bezel/approval/rules"
	"bezel/approval/shell"
	"bezel/e2e/scratch"
)

// TestMain seeds the properties. For a longer search, pass -rapid.seed=0 -rapid.checks=100000.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "400", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func one[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

// respellWord changes a word's quoting, and not what a shell makes of it.
func respellWord(t *rapid.T, word string) string {
	at := rapid.IntRange(0, len(word)-1).Draw(t, "at")
	head, c, tail := word[:at], word[at], word[at+1:]
	return one(t, word, word, "'"+word+"'", `"`+word+`"`, "$'"+word+"'",
		fmt.Sprintf(`%s\%c%s`, head, c, tail), fmt.Sprintf(`%s''%c%s`, head, c, tail), fmt.Sprintf(`%s"%c"%s`, head, c, tail),
		fmt.Sprintf(`%s$'\x%02x'%s`, head, c, tail), fmt.Sprintf(`%s$'\%03o'%s`, head, c, tail), fmt.Sprintf("%s\\\n%c%s", head, c, tail))
}

// respell returns a line that runs the same command.
func respell(t *rapid.T, command string) string {
	var line string
	for i, word := range strings.Fields(command) {
		if i == 0 {
			line = respellWord(t, one(t, "", "", "/usr/bin/", "/opt/homebrew/bin/")+word)
		} else {
			line += one(t, " ", "  ", "\t", " \\\n ") + respellWord(t, word)
		}
	}
	for range rapid.IntRange(0, 2).Draw(t, "wrappers") {
		line = one(t, "env ", "env -i A=1 ", "nohup ", "timeout 5 ", "timeout -s KILL 5 ", "nice -n 3 ", "stdbuf -oL ", "/usr/bin/env -- ", "rtk ", "caffeinate ") + line
	}
	line = one(t, "", "", "A=1 ", "command ", "exec ", "time ", "! ") + line
	for range rapid.IntRange(0, 3).Draw(t, "levels") {
		if form := one(t, "sh -c %s", "bash -lc %s", "eval %s", "env zsh -c %s", "bash <<< %s", "find . -maxdepth 0 -exec sh -c %s \\;", "", "", ""); form != "" {
			line = fmt.Sprintf(form, "'"+strings.ReplaceAll(line, "'", `'\''`)+"'")
			continue
		}
		line = fmt.Sprintf(one(t, "( %s )", "{ %s; }", "true && %s", "false || %s", "%s | cat", "ls\n%s", "echo $( %s )", `x="$( %s )"`, "cat <( %s )",
			"if true; then %s; fi", "for i in 1 2; do %s; done", "while true; do %s; done", "case a in a) %s ;; esac"), line)
	}
	return line
}

func TestRespellingNeverEscapesADenyRule(t *testing.T) {
	h := scratch.New(t).Furnish()
	policy := setting(t, h, "all | deny shell git push | deny shell npm publish* | deny shell *rm -rf* | deny read docs/**")
	rapid.Check(t, func(r *rapid.T) {
		call := trial(t, h, respell(r, one(r, "git push origin main", "git -C src push", "npm publish", "rm -rf build", "cat docs/guide.md")))
		assert.Equal(r, approval.Deny, policy.Judge(call).Decision, call.Text)
		assert.Equal(r, approval.Deny, policy.Gate(call).Decision, call.Text)
	})
}

func TestRespellingNeverEscapesAGuardrail(t *testing.T) {
	h := scratch.New(t).Furnish()
	policies := []approval.Policy{setting(t, h, "full-auto"), setting(t, h, "in-gem+read-only | allow shell *")}
	rapid.Check(t, func(r *rapid.T) {
		call := trial(t, h, respell(r, one(r, "git reset --hard", "git push --force", "git clean -fd", "rm -rf src", "cat .env", "cat link-env",
			"cp src/main.go .git/hooks/pre-commit", "tee .claude/settings.json", "sudo ls", "bezel approve 1", "find src -delete")))
		assert.Equal(r, approval.Ask, one(r, policies...).Judge(call).Decision, call.Text)
	})
}

// labelled returns the calls of the verdict table that pass a test.
func labelled(t *testing.T, h *scratch.Home, keep func(approval.Call) bool) (calls []approval.Call) {
	_, table, _ := strings.Cut(read(t, "testdata/verdicts.txt"), "\n\n")
	for line := range strings.SplitSeq(table, "\n") {
		if line != "" && !strings.HasPrefix(line, "== ") && keep(trial(t, h, line)) {
			calls = append(calls, trial(t, h, line))
		}
	}
	require.Greater(t, len(calls), 100)
	return calls
}

func settings(t *testing.T, h *scratch.Home) (policies []approval.Policy) {
	for _, mode := range []string{"off", "in-gem", "in-gem+read-only", "full-auto", "all"} {
		policies = append(policies, setting(t, h, mode), setting(t, h, mode+" | deny shell git push | ask shell curl * | allow shell npm test | allow shell git *"))
	}
	return policies
}

func TestAddingACommandNeverWidensAVerdict(t *testing.T) {
	h := scratch.New(t).Furnish()
	policies, strictness := settings(t, h), []approval.Decision{approval.Allow, approval.Ask, approval.Deny}
	// A line that runs no program, as a lone cd, asks only for want of a command that a rule could cover.
	runs := func(c *shell.Command) bool { return c.Class != shell.Structure && c.Class != shell.Cd }
	lines := labelled(t, h, func(call approval.Call) bool {
		return call.Kind == approval.Shell && slices.ContainsFunc(shell.Read(call.Text, h.Gem, &policies[0].Place).Commands, runs)
	})
	leading := labelled(t, h, func(call approval.Call) bool { // one that leaves the next command's meaning alone
		return call.Kind == approval.Shell && shell.Read(call.Text, h.Gem, &policies[0].Place).Plain && !strings.HasPrefix(call.Text, "cd")
	})
	rapid.Check(t, func(r *rapid.T) {
		policy, line := one(r, policies...), one(r, lines...)
		for _, text := range []string{line.Text + "\n" + one(r, lines...).Text, strings.TrimSpace(one(r, leading...).Text) + one(r, "; ", " && :; ", " || :; ", " | :; ") + line.Text} {
			before, after := policy.Judge(line).Decision, policy.Judge(trial(t, h, text)).Decision
			assert.GreaterOrEqual(r, slices.Index(strictness, after), slices.Index(strictness, before), text)
		}
	})
}

func TestWhatAlwaysSavesSettlesItsCall(t *testing.T) {
	h := scratch.New(t).Furnish()
	calls, policies, saved := labelled(t, h, func(approval.Call) bool { return true }), settings(t, h), 0
	rapid.Check(t, func(r *rapid.T) {
		policy, call := one(r, policies...), one(r, calls...)
		if policy.Judge(call).Decision != approval.Ask {
			return
		}
		offer := policy.Offer(call)
		for want, list := range map[approval.Decision][]rules.Rule{approval.Allow: offer.Always, approval.Deny: offer.AlwaysDeny} {
			if len(list) == 0 {
				continue
			}
			saved++
			// Through the file, so that what is stored is what is judged.
			h.Write(h.Store.RulesFile, "{}")
			require.NoError(r, h.Store.AddRules(h.Gem, "always", list...))
			stored, err := h.Store.Rules()
			require.NoError(r, err)
			after := policy
			if want == approval.Deny { // it is saved ahead of the others
				after.Tiers = nil
			}
			assert.Equal(r, want, after.WithUserRules(stored...).Judge(call).Decision, "%s by %v", call.Target(), list)
		}
	})
	assert.Greater(t, saved, 100)
}

func TestPauseNeverAllows(t *testing.T) {
	h := scratch.New(t).Furnish()
	calls, policies := labelled(t, h, func(approval.Call) bool { return true }), append(settings(t, h), setting(t, h, "plan | allow * *"))
	rapid.Check(t, func(r *rapid.T) {
		policy, call := one(r, policies...), one(r, calls...)
		policy.Grants, policy.WatchEveryCall = policy.Offer(call).ForRun, one(r, true, false)
		before := policy.Judge(call).Decision
		policy.Paused = true
		after := policy.Judge(call).Decision
		assert.NotEqual(r, approval.Allow, after)
		assert.NotEqual(r, approval.Allow, policy.Gate(call).Decision)
		assert.Equal(r, before == approval.Deny, after == approval.Deny)
	})
}

// examples returns the shell lines of the verdict table and of the catalogue.
func examples(t *testing.T, h *scratch.Home) []approval.Call {
	calls := labelled(t, h, func(call approval.Call) bool { return call.Kind == approval.Shell })
	files, err := filepath.Glob(scratch.Project("approval/internal/catalogue/programs/*.toml"))
	require.NoError(t, err)
	for _, file := range files {
		entries, err := catalogue.Parse(file, h.Read(file))
		require.NoError(t, err)
		for _, entry := range entries {
			for _, verdict := range slices.Sorted(maps.Keys(entry.Examples)) {
				for _, line := range entry.Examples[verdict] {
					calls = append(calls, trial(t, h, line))
				}
			}
		}
	}
	return calls
}

// Every rule that "always" saves for a command is held against every other guarded one, also with more arguments.
func TestWhatAlwaysSavesLiftsNoGuardrailForAnotherCommand(t *testing.T) {
	h := scratch.New(t).Furnish()
	calls, off, fullAuto := examples(t, h), setting(t, h, "off"), setting(t, h, "full-auto")
	var saved []rules.Rule
	var guarded []approval.Call
	for _, call := range calls {
		if fullAuto.Judge(call).Risk == approval.Routine {
			saved = slices.Concat(saved, off.Offer(call).Always, fullAuto.Offer(call).Always)
		} else {
			guarded = append(guarded, call)
		}
	}
	require.Greater(t, len(saved), 300)
	afterRoutine := fullAuto.WithUserRules(saved...)
	for _, call := range guarded {
		assert.Equal(t, approval.Ask, afterRoutine.Judge(call).Decision, call.Text)
	}
	rapid.Check(t, func(r *rapid.T) {
		call := one(r, guarded...)
		own := fullAuto.Offer(call).Always
		if slices.ContainsFunc(own, func(rule rules.Rule) bool { return rule.Tool == rules.Comment }) || !shell.Read(call.Text, h.Gem, &off.Place).Plain {
			return
		}
		other := trial(t, h, call.Text+" another")
		assert.Equal(r, fullAuto.Judge(other).Decision, fullAuto.WithUserRules(own...).Judge(other).Decision, "%s after %v", other.Text, own)
	})
}

func TestARunnerNeverWidensAVerdict(t *testing.T) {
	h := scratch.New(t).Furnish()
	policies, strictness := settings(t, h), []approval.Decision{approval.Allow, approval.Ask, approval.Deny}
	// A builtin means nothing once a runner starts it as a program.
	calls := slices.DeleteFunc(examples(t, h), func(call approval.Call) bool {
		script := shell.Read(call.Text, h.Gem, &policies[0].Place)
		return !script.Plain || slices.Contains([]string{"cd", "pushd", "set", "export", "source", "."}, strings.Fields(call.Text)[0])
	})
	runners := []string{
		"timeout 5 ", "nice ", "env ", "rtk ", "op run -- ", "aws-vault exec prod -- ", "doppler run -- ", "corepack ", "uv run ", "npx ", "pnpm exec ",
		"poetry run ", "bundle exec ", "mise exec -- ", "fnm exec --using=20 ", "asdf exec ", "xcrun ", "dotenv -- ", "ssh-agent ", "nix develop -c ",
	}
	rapid.Check(t, func(r *rapid.T) {
		policy, call := one(r, policies...), one(r, calls...)
		run := trial(t, h, one(r, runners...)+one(r, append(runners, "", "", "", "")...)+call.Text)
		before, after := policy.Judge(call).Decision, policy.Judge(run).Decision
		assert.GreaterOrEqual(r, slices.Index(strictness, after), slices.Index(strictness, before), run.Text)
	})
}
