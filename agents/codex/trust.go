package codex

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"

	"bezel/agents/adapter"
	"bezel/approval/disk"
	"bezel/internal/textfile"
)

const trustStep = `start codex, and on its hook review screen choose "Trust all"; until then it runs none of them`

type config struct {
	ApprovalPolicy any    `toml:"approval_policy"`
	Reviewer       string `toml:"approvals_reviewer"`
	Features       struct{ Hooks *bool }
	Hooks          struct {
		State map[string]struct {
			Hash    string `toml:"trusted_hash"`
			Enabled *bool
		}
	}
}

func readConfig(path string) (settings config, err error) {
	data, err := textfile.Read(path)
	if err == nil {
		err = toml.Unmarshal(textfile.Decode(data), &settings)
	}
	return settings, err
}

func inspect(env adapter.Env) []adapter.Finding {
	settings, err := readConfig(configFile(env))
	if err != nil {
		return []adapter.Finding{{Text: fmt.Sprintf("%s: %v", configFile(env), err), Fix: adapter.Edit(configFile(env))}}
	}
	findings := settings.trust(env)
	for _, dir := range adapter.Layers(env.Dir, ".codex", folder(env)) { // the nearest that says so decides
		path := filepath.Join(dir, "config.toml")
		layer, _ := readConfig(path) // Codex does not start with a broken one
		if on := layer.Features.Hooks; on != nil && !*on {
			findings = append(findings, adapter.Finding{Text: "its hooks feature is off, in " + path, Fix: adapter.Edit(path)})
		}
		if layer.Features.Hooks != nil {
			break
		}
	}
	reach := "it raises requests to leave its sandbox, for patches outside the project and for MCP; what stays in the sandbox raises none"
	if settings.ApprovalPolicy == "never" {
		reach = "its approval_policy is never, so it raises no requests"
	}
	if settings.Reviewer != "" && settings.Reviewer != "user" {
		reach += `; a card comes before its automatic reviewer, unless config.toml has leave_requests = ["codex"]`
	}
	return append(findings, adapter.Finding{Text: reach})
}

// trust compares each of Bezel's hooks with the hash that Codex stores once its user has reviewed it.
func (c config) trust(env adapter.Env) []adapter.Finding {
	file, registered := hooksFile(env), false
	var inJSON struct{ Hooks map[string][]adapter.Group }
	root, _ := adapter.ReadJSON(file) // the check of the registration reports a broken file
	_ = root.Decode(&inJSON)
	byEvent := inJSON.Hooks
	if len(byEvent) == 0 {
		data, _ := textfile.Read(configFile(env))
		byEvent, _ = tomlHooks(data)
		file = configFile(env)
	}
	for event := range strings.FieldsSeq(events) {
		handlers, group, place := ours(byEvent[event])
		if len(handlers) == 0 {
			continue
		}
		handler := handlers[0]
		registered = true
		name := strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(event, "_$0"))
		state := c.Hooks.State[fmt.Sprintf("%s:%s:%d:%d", file, name, group, place)]
		if state.Hash == "" {
			state = c.Hooks.State[fmt.Sprintf("%s/%s:%s:%d:%d", disk.Real(disk.OS{}, folder(env)), filepath.Base(file), name, group, place)]
		}
		if state.Hash != hash(name, handler) || state.Enabled != nil && !*state.Enabled {
			return []adapter.Finding{{Text: "the hook is not trusted: " + trustStep, Fix: "codex"}}
		}
	}
	if !registered {
		return nil
	}
	return []adapter.Finding{{Text: "the hook is trusted"}}
}

func hash(event string, handler adapter.Handler) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(adapter.Object{"event_name": event, "hooks": []adapter.Object{
		{"async": false, "command": handler.Command, "timeout": handler.Timeout, "type": handler.Type},
	}})
	return fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(text.Bytes())))
}
