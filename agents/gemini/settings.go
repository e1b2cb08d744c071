package gemini

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/BurntSushi/toml"

	"bezel/agents/adapter"
	"bezel/agents/internal/toolrule"
	"bezel/approval/rules"
	"bezel/internal/textfile"
)

// permissions reads the user's policy files. Gemini applies them itself after the hook, so no call needs them.
func permissions(env adapter.Env) (list []adapter.Permission, problem error) {
	files, problem := adapter.FilesIn(filepath.Join(folder(env), "policies"), ".toml")
	for _, file := range files {
		var policy struct{ Rule []map[string]any }
		data, err := textfile.Read(file)
		if err == nil {
			err = toml.Unmarshal(textfile.Decode(data), &policy)
		}
		if err != nil {
			problem = cmp.Or(problem, fmt.Errorf("%s: %w", file, err))
		}
		for _, rule := range policy.Rule {
			list = append(list, translate(rule, file)...)
		}
	}
	return list, problem
}

func translate(rule map[string]any, file string) (list []adapter.Permission) {
	action := cmp.Or(map[any]rules.Action{"allow": rules.Allow, "deny": rules.Deny}[fmt.Sprint(rule["decision"])], rules.Ask)
	prefixes := oneOrMore(rule["commandPrefix"])
	narrowed := rule["argsPattern"] != nil || rule["commandRegex"] != nil || rule["modes"] != nil || rule["mcpName"] != nil || rule["subagent"] != nil
	var texts []string
	for _, prefix := range prefixes {
		texts = append(texts, "run_shell_command("+prefix+":*)")
	}
	if len(prefixes) == 0 {
		texts = oneOrMore(rule["toolName"])
	}
	for _, text := range texts {
		permission := toolrule.Read(action, text, file)
		if narrowed {
			permission.Same = nil
		}
		list = append(list, permission)
	}
	return list
}

func oneOrMore(value any) (texts []string) {
	several, isList := value.([]any)
	if !isList && value != nil {
		several = []any{value}
	}
	for _, item := range several {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

func inspect(env adapter.Env) (findings []adapter.Finding) {
	for _, dir := range adapter.Layers(env.Dir, ".gemini", folder(env)) {
		path := filepath.Join(dir, "settings.json")
		settings, faults := adapter.InspectJSON(path)
		findings = append(findings, faults...)
		enabled := settings.Get("hooksConfig").Get("enabled")
		on := true
		if enabled.Decode(&on) == nil && !on {
			findings = append(findings, adapter.Finding{Text: "hooksConfig in " + path + " silences Bezel's hook", Fix: adapter.Edit(path)})
		}
		if enabled.Exists() {
			break
		}
	}
	return append(findings, adapter.Finding{Text: "every call is a request; it asks again after an allow, so start it with --approval-mode yolo"})
}
