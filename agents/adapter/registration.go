package adapter

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bezel/approval/shell"
	"bezel/internal/jsonfile"
)

// Registration is Bezel's part in one of an agent's files. Nil stands for a file that does not exist.
type Registration struct {
	Path        string
	Add, Remove func(data []byte) ([]byte, error)
}

// Command returns the line that starts the hook. A missing program must not fail, since some agents take that for a denial.
func Command(hook, agent string) string {
	return fmt.Sprintf("[ ! -x %[1]s ] || exec %[1]s %[2]s", shell.Quote(hook), agent)
}

// IsCommand reports whether a line starts Bezel's hook, from wherever it was installed.
func IsCommand(line, agent string) bool {
	return strings.HasPrefix(line, "[ ! -x ") && strings.Contains(line, "/bezel-hook") && strings.HasSuffix(line, " "+agent)
}

// OwnFile registers a file that is all Bezel's. Its text must name Bezel, by which it is told from someone else's.
func OwnFile(path string, text []byte) Registration {
	replace := func(with []byte) func([]byte) ([]byte, error) {
		return func(data []byte) ([]byte, error) {
			if len(data) > 0 && !bytes.Contains(data, []byte("bezel-hook")) {
				return nil, errors.New("it is not one that Bezel wrote")
			}
			if len(data) > 0 && strings.HasSuffix(path, ".json") {
				if _, err := jsonfile.Parse(data); err != nil {
					return nil, err
				}
			}
			return with, nil
		}
	}
	return Registration{Path: path, Add: replace(text), Remove: replace(nil)}
}

// Indented spells a value as a JSON file.
func Indented(value any) []byte {
	text, _ := json.MarshalIndent(value, "", "  ") // callers pass only maps, slices and text
	return append(text, '\n')
}

// Handler is one command in a file of hooks.
type Handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// Group is one entry in an event's list. With no matcher it covers every tool.
type Group struct {
	Hooks []Handler `json:"hooks"`
}

// NewGroup returns Bezel's entry for an event. Only the events that can wait for a card get a long timeout.
func NewGroup(event, command string) Group {
	timeout := 10
	switch event {
	case "PreToolUse", "PermissionRequest":
		timeout = HoldSeconds
	case "Interrupt", "SessionEnd":
		timeout = 3
	}
	return Group{[]Handler{{"command", command, timeout}}}
}

// SharedFile registers the hook for some events in a JSON file that holds other settings and other people's hooks.
func SharedFile(path, hook, agent, events string) Registration {
	return Registration{
		Path: path,
		Add: func(data []byte) ([]byte, error) {
			return addHooks(data, Command(hook, agent), agent, strings.Fields(events))
		},
		Remove: func(data []byte) ([]byte, error) { return removeHooks(data, agent) },
	}
}

func addHooks(data []byte, command, agent string, events []string) ([]byte, error) {
	root, err := jsonfile.Parse(data)
	if err != nil {
		return nil, err
	}
	hooks := root.Get("hooks")
	if !hooks.Exists() {
		hooks = root.Set("hooks", Object{})
	} else if !hooks.IsObject() {
		return nil, hooks.Errorf(`"hooks" must be an object, in { }`)
	}
	for _, event := range events {
		groups := hooks.Get(event)
		if !groups.Exists() {
			groups = hooks.Set(event, []any{})
		} else if !groups.IsList() {
			return nil, groups.Errorf("%q must be a list, in [ ]", event)
		}
		// Codex binds its trust to a hook's position, so Bezel's goes last and stays where it is.
		if handler, _, _ := FindHandler(groups, agent); !handler.Exists() {
			groups.Append(NewGroup(event, command))
		} else if handler.Get("command").Text() != command {
			handler.Set("command", command)
		}
	}
	return root.Bytes(), nil
}

// FindHandler returns Bezel's handler in an event's list, with the places of its group and of itself.
func FindHandler(groups jsonfile.Node, agent string) (handler jsonfile.Node, group, place int) {
	for i, entry := range groups.List() {
		for j, handler := range entry.Get("hooks").List() {
			if IsCommand(handler.Get("command").Text(), agent) {
				return handler, i, j
			}
		}
	}
	return jsonfile.Node{}, 0, 0
}

func removeHooks(data []byte, agent string) ([]byte, error) {
	root, err := jsonfile.Parse(data)
	if err != nil {
		return nil, err
	}
	without := func(list jsonfile.Node, at int) (empty bool) {
		var kept []any
		for _, element := range slices.Delete(list.List(), at, at+1) {
			kept = append(kept, element)
		}
		list.Arrange(kept)
		return len(kept) == 0
	}
	hooks, removed := root.Get("hooks"), false
	for _, event := range hooks.Members() {
		for {
			groups := hooks.Get(event.Name)
			handler, group, place := FindHandler(groups, agent)
			if !handler.Exists() {
				break
			}
			removed = true
			if without(groups.List()[group].Get("hooks"), place) && without(groups, group) {
				hooks.Delete(event.Name)
			}
		}
	}
	if !removed {
		return data, nil
	}
	if len(hooks.Members()) == 0 {
		root.Delete("hooks")
	}
	return root.Bytes(), nil
}
