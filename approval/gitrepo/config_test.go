package gitrepo_test

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"bezel/approval/gitrepo"
	"bezel/e2e/scratch"
)

// spelling leaves out what versions of git disagree on: whether a tab within a value becomes a space.
func spelling(key, value string) string {
	return key + "=" + strings.NewReplacer("\t", " ", "\r", " ").Replace(value)
}

func TestSettingsAreReadAsGitReadsThem(t *testing.T) {
	h := scratch.New(t)
	random := rand.New(rand.NewPCG(1, 2))
	one := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	accepted := 0
	for range 600 {
		text := one("", "", "\ufeff", "# [not]\n")
		for line := range 1 + random.IntN(4) {
			if line == 0 || random.IntN(3) == 0 {
				text += one("[core]", "[CORE]", `[a "B c"]`, `[a "x\"]y"]`, `[a "b\\"]`, `[a "\q"]`, "[a.B]", `[a.b "C"]`, "[a.b.c]", `[a  "#;"]`, "[a-1]") + one("\n", "\r\n", " ", "")
			}
			text += one("", "\t", "  ") + one("hooksPath", "k", "K-2") + one(" = ", "=", "\t=\t", " = ", "")
			for range random.IntN(5) {
				text += one("v", "x y", "  ", "\t", `"a b"`, `" "`, `""`, `"#"`, "#c", `;c\`, `\"`, `\\`, `\n`, `\t`, `\b`, "\\\n", "\\\r\n", "\"a\\\nb\"", "[s]", "=", "é", "\r")
			}
			text += one("\n", "\n", "\r\n", " \n\n")
		}
		git := exec.Command("git", "config", "--list", "--null", "--file", h.Write("~/config", text))
		git.Env = h.Env
		output, err := git.Output()
		if err != nil { // git runs nothing from a file that it refuses
			continue
		}
		accepted++
		var want, got []string
		for entry := range strings.SplitSeq(strings.TrimSuffix(string(output), "\x00"), "\x00") {
			key, value, assigned := strings.Cut(entry, "\n")
			if !assigned {
				value = "true"
			}
			want = append(want, spelling(key, value))
		}
		for _, setting := range gitrepo.Parse("config", text) {
			got = append(got, spelling(setting.Key(), setting.Value))
		}
		assert.Equal(t, want, got, "%q", text)
	}
	assert.Greater(t, accepted, 300)
}
