// Package checks finds the checks that a plan names, and whether each could run here. It runs nothing.
package checks

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"bezel/approval/disk"
	"bezel/approval/paths"
	"bezel/approval/shell"
	"bezel/internal/jsonfile"
	"bezel/internal/textfile"
)

// Check is one command of a plan.
type Check struct {
	Command string `json:"command"`
	Gap     string `json:"gap,omitempty"` // why it could not run
}

const (
	most = 12
	// checkers are checks by themselves. Other programs are checks when given one of the verbs.
	checkers = `pytest tox nox mypy pyright ruff flake8 pylint black jest vitest mocha playwright tsc eslint prettier biome
		golangci-lint staticcheck gofmt shellcheck rspec rubocop phpunit swiftlint ctest make`
	runners = "go cargo npm pnpm yarn bun deno npx uv poetry python python3 bundle swift xcodebuild mvn gradle dotnet just mise mix"
	verbs   = "test lint check vet build clippy fmt verify typecheck unittest ci"
)

func among(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// Find reads a plan's code spans and lines for checks. Path is the agent's PATH.
func Find(plan, dir, path string, place paths.Place) []Check {
	var found []Check
	for _, candidate := range candidates(plan) {
		for _, command := range shell.Read(candidate, dir, &place).Commands {
			words := make([]string, len(command.Words))
			for i, word := range command.Words {
				words[i] = word.Text
			}
			if command.Via != nil || !isCheck(words) || len(found) == most || slices.ContainsFunc(found, func(c Check) bool { return c.Command == command.Source }) {
				continue
			}
			found = append(found, Check{cmp.Or(command.Source, candidate), project{command.Dir.Real, place.Tree, path}.gap(words)})
		}
	}
	return found
}

// candidates returns what may be a command: code spans, lines of code blocks, and what follows "run" in a sentence.
func candidates(plan string) (list []string) {
	span := regexp.MustCompile("`([^`]+)`")
	prose := regexp.MustCompile(`(?i)\b(?:run|with|using) ((?:` + strings.Join(strings.Fields(runners), "|") + `|make) (?:run )?(?:` +
		strings.Join(strings.Fields(verbs), "|") + `)\b|pytest)`)
	fenced := false
	for line := range strings.Lines(plan[:min(len(plan), 1<<17)]) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~"):
			fenced = !fenced
		case fenced:
			list = append(list, strings.TrimPrefix(line, "$ "))
		default:
			for _, match := range append(span.FindAllStringSubmatch(line, -1), prose.FindAllStringSubmatch(span.ReplaceAllString(line, "…"), -1)...) {
				list = append(list, match[1])
			}
		}
	}
	return list
}

func isCheck(words []string) bool {
	if len(words) == 0 {
		return false
	}
	hasVerb := func(word string) bool {
		return slices.ContainsFunc(strings.FieldsFunc(word, func(c rune) bool { return c < 'a' || c > 'z' }), func(part string) bool {
			return among(verbs, strings.TrimSuffix(part, "s")) || among(checkers, part)
		})
	}
	script := strings.HasPrefix(words[0], "./") && among("sh", cmp.Or(strings.TrimPrefix(filepath.Ext(words[0]), "."), "sh"))
	return among(checkers, words[0]) || script && slices.ContainsFunc(words, hasVerb) ||
		among(runners, words[0]) && slices.ContainsFunc(words[1:min(len(words), 3)], hasVerb)
}

type project struct{ dir, tree, path string }

// upward finds a file in the command's folder or above it, within the tree.
func (p project) upward(names ...string) string {
	for dir := p.dir; filepath.IsAbs(dir); dir = filepath.Dir(dir) {
		for _, name := range names {
			if found, _ := filepath.Glob(filepath.Join(glob(dir), name)); len(found) > 0 {
				return found[0]
			}
		}
		if dir == p.tree || !disk.Within(p.tree, dir) {
			break
		}
	}
	return ""
}

func glob(literal string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(literal)
}

func (p project) installed(program string) bool {
	dirs := filepath.SplitList(p.path)
	if strings.Contains(program, "/") {
		dirs = []string{p.dir}
	}
	return slices.ContainsFunc(dirs, func(dir string) bool {
		_, err := exec.LookPath(filepath.Join(dir, program))
		return err == nil
	})
}

func (p project) gap(words []string) string {
	program, args := words[0], slices.DeleteFunc(words[1:], func(w string) bool { return strings.HasPrefix(w, "-") || strings.Contains(w, "=") })
	needs := func(names ...string) string {
		if p.upward(names...) == "" {
			return "there is no " + names[0]
		}
		return ""
	}
	switch {
	case !p.installed(program) && p.upward("node_modules/.bin/"+program, ".venv/bin/"+program) != "":
		return program + " is in the project, but not on PATH"
	case !p.installed(program):
		return program + " is not installed"
	case program == "go":
		return needs("go.mod", "go.work")
	case program == "cargo":
		return needs("Cargo.toml")
	case program == "make":
		return cmp.Or(needs("Makefile", "makefile", "GNUmakefile"), p.makeGap(args))
	case among("npm pnpm yarn bun", program):
		return cmp.Or(needs("package.json"), p.packageGap(program, args))
	case program == "npx" && len(args) > 0 && p.upward("node_modules/.bin/"+glob(args[0])) == "" && !p.installed(args[0]):
		return args[0] + " is not installed"
	case among("uv poetry", program):
		return cmp.Or(needs("pyproject.toml"), needs(".venv"))
	case strings.HasPrefix(program, "python") && len(args) > 0 && among(checkers, args[0]) && !p.installed(args[0]) && p.upward(".venv/bin/"+args[0]) == "":
		return args[0] + " is not installed"
	}
	return ""
}

func (p project) makeGap(targets []string) string {
	text, _ := textfile.Read(p.upward("Makefile", "makefile", "GNUmakefile"))
	if regexp.MustCompile(`(?m)^(-?include |%:|\$\(\w+\):)`).Match(text) { // its targets cannot all be seen
		return ""
	}
	for _, target := range targets {
		if !regexp.MustCompile(`(?m)^([^\s:=#]+ +)*` + regexp.QuoteMeta(target) + `( +[^\s:=]+)* *:`).Match(textfile.Decode(text)) {
			return "the Makefile has no target " + target
		}
	}
	return ""
}

func (p project) packageGap(program string, args []string) string {
	text, _ := textfile.Read(p.upward("package.json"))
	manifest, err := jsonfile.Parse(text)
	if err != nil {
		return "package.json does not parse"
	}
	named := len(args) > 1 && args[0] == "run"
	if named {
		args = args[1:]
	}
	builtIn := len(args) == 0 || !named && (program == "bun" || args[0] == "ci" || args[0] == "exec")
	if !builtIn && !manifest.Get("scripts").Get(args[0]).Exists() && p.upward("node_modules/.bin/"+glob(args[0])) == "" {
		return "package.json has no script " + args[0]
	}
	if len(manifest.Get("dependencies").Members())+len(manifest.Get("devDependencies").Members()) > 0 && p.upward("node_modules", ".pnp.cjs") == "" {
		return "its dependencies are not installed"
	}
	return ""
}
