package adapter

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"bezel/approval/shell"
	"bezel/internal/jsonfile"
)

// Registration is Bezel's part in one of an agent's files. Nil stands for a file that does not exist.
type Registration struct {
	Path        string
	Add, Remove func(data []byte) ([]byte, error)
	// Restore, if set, puts back after Remove what it could not tell from Bezel's own, from the file as it once was.
	Restore func(data, original []byte) []byte
}

// Command returns the line that starts the hook. A missing program must not fail, since some agents take that for a denial.
// A hook below "~/" is written from $HOME, so that the line holds on every machine that shares the file.
func Command(hook, agent string) string {
	path := shell.Quote(hook)
	if rest, ok := strings.CutPrefix(hook, "~/"); ok {
		path = `"$HOME"/` + shell.Quote(rest)
	}
	return fmt.Sprintf("[ ! -x %[1]s ] || exec %[1]s %[2]s", path, agent)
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
	case "PreToolUse", "PermissionRequest", "BeforeTool":
		timeout = HoldSeconds
	case "Interrupt", "SessionEnd":
		timeout = 3
	}
	return Group{[]Handler{{"command", command, timeout}}}
}

// InMilliseconds is NewGroup for an agent that counts its timeouts so.
func InMilliseconds(event, command string) Group {
	group := NewGroup(event, command)
	group.Hooks[0].Timeout *= 1000
	return group
}
