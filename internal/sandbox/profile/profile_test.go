package profile

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/e2e/scratch"
)

var update = flag.Bool("update", false, "write the golden files")

func sample(tree string) Profile {
	return Profile{
		Home: "/Users/dev", Trees: []string{tree}, Closed: []uint16{53}, Controls: []string{tree + "/.claude", tree + "/.mcp.json"},
		Settings: []string{"/Users/dev/.npmrc"},
		Rules: []Rule{
			{"/Users/dev/.bezel", Hidden, true}, {"/Users/dev/.bezel/bin/bezel-hook", Read, false}, {"/Users/dev/.npm", Write, true}, {"/Users/dev/.zshrc", Hidden, false},
			{tree, Write, true}, {tree + "/.claude", Read, true}, {tree + "/.git", Write, true}, {tree + "/.git/hooks", Read, true}, {"/private/tmp", Write, true},
		},
	}
}

func TestGoldenProfiles(t *testing.T) {
	p := sample("/Users/dev/shop")
	for name, args := range map[string][]string{"seatbelt": p.Seatbelt(), "bubblewrap": p.Bubblewrap()} {
		path, text := "testdata/"+name+".golden", strings.Join(args, "\n")+"\n"
		if name == "bubblewrap" {
			text = strings.ReplaceAll(strings.Join(args, " "), " --", "\n--") + "\n"
		}
		if *update {
			require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		}
		golden, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, string(golden), text)
	}
}

func TestPathsEnterSeatbeltOnlyAsParameters(t *testing.T) {
	const hostile = "/Users/dev/a\") (allow default) ;\n"
	plain, args := sample("/Users/dev/shop").Seatbelt(), sample(hostile).Seatbelt()
	text := args[len(args)-1]
	assert.Equal(t, plain[len(plain)-1], text)
	assert.NotContains(t, text, "/Users")
	assert.True(t, slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-DP") && strings.HasSuffix(arg, "="+hostile) }))
	assert.Equal(t, strings.Count(text, "("), strings.Count(text, ")"))
}

func TestNoVariableOrLinkOpensMore(t *testing.T) {
	h := scratch.New(t)
	h.Write("~/.claude/settings.json", "{}")
	h.Write("~/notes/a", "")
	h.Sh("mkdir .husky; ln -s ~/notes .husky/_; rm -rf .git; echo gitdir: ~/notes > .git")
	scope := Scope{Home: h.Dir, Bezel: h.Store.Dir, Gem: h.Gem, Trees: []string{h.Gem}, Dir: h.Gem}
	p, err := Describe(scope, Own{}, []string{"GOCACHE=" + h.Dir, "TMPDIR=/", "npm_config_cache=" + h.Path("~/.claude"), "PIP_CACHE_DIR=relative"})
	require.NoError(t, err)
	rules := plan{}
	for _, rule := range p.Rules {
		rules[rule.Path] = rule
	}
	for _, name := range []string{"~/.profile", "~/.claude/settings.json", "~/notes/a", "/usr/bin", ".git"} {
		assert.Equal(t, Read, rules.at(h.Path(name)), name)
	}
	assert.Equal(t, Write, rules.at(h.Path("src")))
}

func TestOnlyTheTreesOwnGitFolderIsOpened(t *testing.T) {
	h := scratch.New(t)
	h.Sh(`cd ~; git init -q other; git init -q --bare bare.git; git init -q --separate-git-dir apart.git apart
		git init -q --separate-git-dir module.git module; git -C module config core.worktree ../module; mkdir plain`)
	access := func(tree, gitDir string) Access {
		h.Write(tree+"/.git", "gitdir: "+h.Path(gitDir))
		scope, rules := Scope{Home: h.Dir, Bezel: h.Store.Dir, Gem: h.Path(tree)}, plan{}
		scope.openTree(rules, scope.Gem)
		return rules.at(h.Path(gitDir))
	}
	for _, gitDir := range []string{"~/other/.git", "~/bare.git", "~/module.git"} {
		assert.Equal(t, Read, access("~/plain", gitDir), gitDir)
	}
	assert.Equal(t, Write, access("~/apart", "~/apart.git"))
	assert.Equal(t, Write, access("~/module", "~/module.git"))
}

func TestSeatbeltHidesCredentialsWhereLinuxDoes(t *testing.T) {
	p := sample("/Volumes/work/shop")
	p.Around, p.Shared = []string{"/Volumes/work", "/Users/dev/code"}, []string{"/Users/dev/.npm", "/Volumes/work/shop"}
	args := p.Seatbelt()
	text := args[len(args)-1]
	var folders []string
	for _, match := range regexp.MustCompile(`deny file-read-data \(require-all \(subpath \(param "P(\d+)"`).FindAllStringSubmatch(text, -1) {
		at, _ := strconv.Atoi(match[1])
		_, folder, _ := strings.Cut(args[at], "=")
		folders = append(folders, folder)
	}
	assert.Equal(t, []string{"/Volumes/work", "/Users/dev", "/Users/dev/.npm"}, folders)
	assert.Equal(t, len(folders), strings.Count(text, expression(".npmrc", "$")), "another project's is hidden, and not spared again")
}
