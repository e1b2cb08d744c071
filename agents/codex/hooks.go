package codex

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"bezel/agents/adapter"
	"bezel/internal/textfile"
)

func configFile(env adapter.Env) string { return filepath.Join(folder(env), "config.toml") }

// hooks registers where the user's own hooks are, since Codex warns at each start if both files have some.
// A registration that is in hooks.json already stays there, with its trust.
func hooks(env adapter.Env, hook string) []adapter.Registration {
	data, _ := textfile.Read(configFile(env)) // doctor names a file that cannot be read
	inConfig, _ := tomlHooks(data)
	others, _ := adapter.ReadJSON(hooksFile(env))
	inJSON := adapter.SharedFile(hooksFile(env), hook, "codex", events)
	if len(inConfig) == 0 {
		return []adapter.Registration{inJSON}
	}
	inTOML := adapter.Registration{Path: configFile(env), Add: removeTables, Remove: removeTables}
	if len(others.Get("hooks").Members()) > 0 {
		return []adapter.Registration{inJSON, inTOML}
	}
	inTOML.Add = func(data []byte) ([]byte, error) { return addTables(data, adapter.Command(hook, "codex")) }
	return []adapter.Registration{inTOML}
}

// tomlHooks returns the groups of hooks in config.toml, by event.
func tomlHooks(data []byte) (map[string][]adapter.Group, error) {
	var config struct{ Hooks map[string]toml.Primitive }
	found, err := toml.Decode(string(textfile.Decode(data)), &config)
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "toml: "))
	}
	byEvent := map[string][]adapter.Group{}
	for event, value := range config.Hooks {
		var groups []adapter.Group
		if found.PrimitiveDecode(value, &groups) == nil && len(groups) > 0 { // "state" is no event
			byEvent[event] = groups
		}
	}
	return byEvent, nil
}

// ours returns Bezel's handlers among an event's groups, and the places of the first.
func ours(groups []adapter.Group) (handlers []adapter.Handler, group, place int) {
	for i, entry := range groups {
		for j, handler := range entry.Hooks {
			if adapter.IsCommand(handler.Command, "codex") && len(handlers) == 0 {
				group, place = i, j
			}
			if adapter.IsCommand(handler.Command, "codex") {
				handlers = append(handlers, handler)
			}
		}
	}
	return handlers, group, place
}

func addTables(data []byte, command string) ([]byte, error) {
	present, err := tomlHooks(data)
	if err != nil {
		return nil, err
	}
	var tables []byte
	complete := true
	for event := range strings.FieldsSeq(events) {
		wanted := adapter.NewGroup(event, command).Hooks
		handlers, _, _ := ours(present[event])
		complete = complete && slices.Equal(handlers, wanted)
		line, _ := toml.Marshal(map[string]string{"command": command})
		tables = fmt.Appendf(tables, "\n[[hooks.%[1]s]]\n[[hooks.%[1]s.hooks]]\ntype = \"command\"\n%[2]stimeout = %[3]d\n", event, line, wanted[0].Timeout)
	}
	if complete {
		return data, nil
	}
	if bytes.Contains(data, []byte("\r\n")) {
		tables = bytes.ReplaceAll(tables, []byte("\n"), []byte("\r\n"))
	}
	data, err = removeTables(data)
	if err != nil {
		return nil, err
	}
	data = append(data, tables...)
	if _, err := tomlHooks(data); err != nil {
		return nil, fmt.Errorf("write its hooks as [[hooks.EVENT]] tables, so that more can follow: %w", err)
	}
	return data, nil
}

func removeTables(data []byte) ([]byte, error) {
	table := regexp.MustCompile(`(?m)(\r?\n)?^\[\[hooks\.\w+\]\]\s*^\[\[hooks\.\w+\.hooks\]\][ \t]*\r?\n([ \t]*\w+[ \t]*=.*(\n|\z))+`)
	data = table.ReplaceAllFunc(data, func(block []byte) []byte {
		found, _ := tomlHooks(block)
		for _, groups := range found {
			if handlers, _, _ := ours(groups); len(handlers) > 0 {
				return nil
			}
		}
		return block
	})
	_, err := tomlHooks(data)
	return data, err
}
