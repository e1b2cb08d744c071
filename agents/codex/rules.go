package codex

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"bezel/agents/adapter"
	"bezel/approval/rules"
	"bezel/approval/shell"
	"bezel/internal/textfile"
)

// permissions reads Codex's rule files.
func permissions(env adapter.Env, dir string) (own []adapter.Permission, problem error) {
	for _, dir := range append(adapter.Upward(dir, ".codex"), folder(env)) {
		entries, _ := filepath.Glob(filepath.Join(dir, "rules", "*.rules"))
		for _, file := range entries {
			data, err := textfile.Read(file)
			list, literal := parseRules(string(textfile.Decode(data)))
			for _, rule := range list {
				own = append(own, adapter.Permission{Action: rule.Action, Text: rule.Match, File: file, Rules: []rules.Rule{rule}})
			}
			problem = cmp.Or(problem, err)
			if !literal {
				problem = cmp.Or(problem, fmt.Errorf("%s has a rule that is not written out in full", file))
			}
		}
	}
	return own, problem
}

// parseRules reads prefix_rule(pattern = [...], decision = "...") where both are literal. The files are Starlark,
// and an interpreter would cost every run of the hook more than all the rest of it.
func parseRules(text string) (list []rules.Rule, literal bool) {
	var tokens []string
	for _, token := range regexp.MustCompile(`#.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|\S`).FindAllString(text, -1) {
		if token[0] != '#' {
			tokens = append(tokens, token)
		}
	}
	literal = true
	for at, token := range tokens {
		if token != "prefix_rule" {
			continue
		}
		arguments := namedArguments(tokens[at+1:])
		decision := strings.Trim(strings.Join(arguments["decision"], ""), `"'`)
		if decision == "" && arguments[""] == nil {
			decision = "allow"
		}
		action := map[string]rules.Action{"allow": rules.Allow, "prompt": rules.Ask, "forbidden": rules.Deny}[decision]
		prefixes := expand(arguments["pattern"])
		literal = literal && action != "" && (prefixes != nil || action == rules.Allow)
		for _, prefix := range prefixes {
			list = append(list, rules.Rule{Action: cmp.Or(action, rules.Ask), Tool: "shell", Match: strings.TrimSpace(prefix)})
		}
	}
	return list, literal
}

// namedArguments sorts the tokens of "(a = …, b = …)" by name.
func namedArguments(tokens []string) map[string][]string {
	arguments, name, depth := map[string][]string{}, "", 0
	for at := 0; at < len(tokens); at++ {
		token := tokens[at]
		switch token {
		case "(", "[":
			depth++
		case ")", "]":
			depth--
		}
		switch {
		case depth <= 0:
			return arguments
		case at == 0 || depth == 1 && token == ",":
			name = ""
		case depth == 1 && at+1 < len(tokens) && tokens[at+1] == "=":
			name, at = token, at+1
		default:
			arguments[name] = append(arguments[name], token)
		}
	}
	return arguments
}

// expand spells out a pattern such as ["git", ["push", "pull"]]. It returns nil for one that is not literal.
func expand(tokens []string) (prefixes []string) {
	var choices []string
	depth := 0
	for _, token := range tokens {
		switch {
		case token == "[":
			depth++
		case token == "]":
			depth--
		case len(token) > 1 && (token[0] == '"' || token[0] == '\'') && depth > 0:
			choices = append(choices, shell.Quote(token[1:len(token)-1]))
		case token != ",":
			return nil
		}
		if depth == 1 && len(choices) > 0 {
			if prefixes == nil {
				prefixes = []string{""}
			}
			var longer []string
			for _, prefix := range prefixes {
				for _, choice := range choices {
					longer = append(longer, prefix+" "+choice)
				}
			}
			prefixes, choices = longer, nil
		}
	}
	return prefixes
}
