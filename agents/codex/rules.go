package codex

import (
	"cmp"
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
	for _, dir := range adapter.Layers(dir, ".codex", folder(env)) {
		files, err := adapter.FilesIn(filepath.Join(dir, "rules"), ".rules")
		problem = cmp.Or(problem, err)
		for _, file := range files {
			data, err := textfile.Read(file)
			problem = cmp.Or(problem, err)
			list, literal := parseRules(string(textfile.Decode(data)))
			for _, rule := range list {
				same := []rules.Rule{rule}
				permission := adapter.Permission{Action: rule.Action, Text: rule.Match, File: file, Rules: same}
				if !strings.Contains(rule.Match, "*") {
					permission.Same = same
				}
				own = append(own, permission)
			}
			if !literal {
				all := []rules.Rule{{Action: rules.Ask, Tool: "shell", Match: "*"}}
				own = append(own, adapter.Permission{Action: rules.Ask, Text: "that is not written out in full", File: file, Rules: all, Unknown: true})
			}
		}
	}
	return own, problem
}

// parseRules reads prefix_rule(pattern = [...], decision = "...") where both are literal. The files are Starlark,
// and an interpreter would cost every run of the hook more than all the rest of it.
func parseRules(text string) (list []rules.Rule, literal bool) {
	var tokens []string
	for _, token := range regexp.MustCompile(`#[^\r\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|\S`).FindAllString(text, -1) {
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
		case len(token) > 1 && (token[0] == '"' || token[0] == '\'') && depth > 0 && !strings.Contains(token, `\`):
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
