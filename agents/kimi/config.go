package kimi

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"bezel/agents/adapter"
	"bezel/internal/textfile"
)

const (
	events    = "SessionStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure Stop Interrupt SessionEnd"
	signature = "# Added by Bezel; \"bezel uninstall kimi\" removes it."
	setAside  = "# Set aside by Bezel: "
)

type hook struct {
	Event   string `toml:"event"`
	Command string `toml:"command"`
	Timeout int    `toml:"timeout"`
}

func readHooks(data []byte) ([]hook, error) {
	var config struct{ Hooks []hook }
	if err := toml.Unmarshal(textfile.Decode(data), &config); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "toml: "))
	}
	return config.Hooks, nil
}

func addHooks(data []byte, command string) ([]byte, error) {
	present, err := readHooks(data)
	if err != nil {
		return nil, err
	}
	var blocks []byte
	complete := true
	for event := range strings.FieldsSeq(events) {
		entry := hook{event, command, 10}
		if event == "PreToolUse" {
			entry.Timeout = maxSeconds
		}
		fields, _ := toml.Marshal(entry)
		blocks, complete = fmt.Appendf(blocks, "\n%s\n[[hooks]]\n%s", signature, fields), complete && slices.Contains(present, entry)
	}
	if complete {
		return data, nil
	}
	data, err = removeHooks(data)
	if err != nil {
		return nil, err
	}
	if bytes.Contains(data, []byte("\r\n")) {
		blocks = bytes.ReplaceAll(blocks, []byte("\n"), []byte("\r\n"))
	}
	// TOML does not let a table extend a list that is written in one line.
	data = regexp.MustCompile(`(?m)^(\x{FEFF}?[ \t]*)(hooks[ \t]*=[ \t]*\[[ \t]*\])`).ReplaceAll(data, []byte("${1}"+setAside+"$2"))
	if at := regexp.MustCompile(`(?m)^\x{FEFF}?[ \t]*hooks[ \t]*=`).FindIndex(data); at != nil {
		return nil, fmt.Errorf("line %d: write these hooks as [[hooks]] tables, so that more can follow", 1+bytes.Count(data[:at[0]], []byte("\n")))
	}
	data = append(data, blocks...)
	_, err = readHooks(data)
	return data, err
}

// removeHooks finds Bezel's tables by their command, since Kimi drops comments when it saves the file.
func removeHooks(data []byte) ([]byte, error) {
	if _, err := readHooks(data); err != nil {
		return nil, err
	}
	table := regexp.MustCompile(`(?m)(\r?\n` + regexp.QuoteMeta(signature) + `\r?\n)?^\[\[hooks\]\][ \t]*\r?\n([ \t]*\w+[ \t]*=.*(\n|\z))+`)
	data = table.ReplaceAllFunc(data, func(block []byte) []byte {
		if found, _ := readHooks(block); len(found) == 1 && adapter.IsCommand(found[0].Command, "kimi") {
			return nil
		}
		return block
	})
	if others, _ := readHooks(data); len(others) == 0 {
		data = bytes.Replace(data, []byte(setAside), nil, 1)
	}
	_, err := readHooks(data)
	return data, err
}
