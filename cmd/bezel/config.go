package main

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"bezel/agents"
	"bezel/approval"
	"bezel/gems"
	"bezel/internal/hotkey"
)

// setting is one key of config.toml, with its value where the command was asked about.
type setting struct {
	Key   string `json:"key"`
	Value any    `json:"value"`
	Gem   bool   `json:"gem,omitempty"` // the gem has a value of its own
}

func (s setting) String() string {
	if list, ok := s.Value.([]string); ok {
		return strings.Join(list, " ")
	}
	return fmt.Sprint(s.Value)
}

func settingsIn(global gems.Settings) (list []setting) {
	if global.Mode == "" {
		global.Mode = approval.Off
	}
	for field, value := range reflect.ValueOf(global).Fields() {
		s := setting{Key: field.Tag.Get("toml"), Value: value.Interface()}
		if words, ok := s.Value.([]string); ok {
			s.Value = append([]string{}, words...)
		}
		list = append(list, s)
	}
	return list
}

// gemSwitch returns where a gem keeps its own value of a setting, or nil.
func gemSwitch(record *gems.Record, key string) **bool {
	return map[string]**bool{
		"read_only_shell": &record.ReadOnlyShell, "watch_every_call": &record.WatchEveryCall, "guard_every_call": &record.GuardEveryCall,
		"checkpoints": &record.Checkpoints, "sandbox": &record.Sandbox,
	}[key]
}

func (c *cli) config() *cobra.Command {
	var forGem bool
	var keys []string
	for _, s := range settingsIn(gems.DefaultSettings()) {
		keys = append(keys, s.Key)
	}
	command := &cobra.Command{
		Use: "config [KEY [VALUE | default]]", Short: "Show or set any setting", ValidArgs: keys, Args: cobra.ArbitraryArgs,
		Example: "  bezel config guard_every_call on\n  bezel config egress api.example.com '*.example.net'\n  bezel config --gem read_only_shell default",
		RunE: func(_ *cobra.Command, args []string) (err error) {
			var here gems.Shard
			if forGem {
				here, err = c.project()
			}
			if err != nil {
				return err
			}
			if len(args) == 0 {
				return c.showSettings(here, "")
			}
			key := strings.ReplaceAll(strings.ToLower(args[0]), "-", "_")
			if !slices.Contains(keys, key) {
				return usageError{fmt.Errorf("%q is not a setting: use %s", args[0], strings.Join(keys, ", "))}
			}
			if len(args) > 1 {
				err = c.set(here, key, args[1:])
			}
			if err != nil {
				return err
			}
			return c.showSettings(here, key)
		},
	}
	command.Flags().BoolVar(&forGem, "gem", false, "for the gem around this folder")
	return command
}

func (c *cli) project() (gems.Shard, error) {
	here, err := c.store.Here()
	if err == nil && here.Tree == "" {
		err = errors.New("this folder is not a project, so it has no settings of its own")
	}
	return here, err
}

// showSettings prints one setting or, with no key, all of them.
func (c *cli) showSettings(here gems.Shard, key string) error {
	global, err := c.store.Settings()
	record, unreadable := c.store.Record(here.Root)
	if err := cmp.Or(err, unreadable); err != nil {
		return err
	}
	all := settingsIn(global)
	for i, s := range all {
		if own := gemSwitch(&record, s.Key); own != nil && *own != nil {
			all[i].Value, all[i].Gem = **own, true
		}
		if mode := c.store.Policy(here).ProjectMode(); s.Key == "mode" && mode != "" {
			all[i].Value, all[i].Gem = mode, true
		}
	}
	at := slices.IndexFunc(all, func(s setting) bool { return s.Key == key })
	switch {
	case at < 0:
		return list(c, all, "", "KEY VALUE", func(s setting) []any {
			if s.Gem {
				return []any{s.Key, s.String() + " (this gem's own)"}
			}
			return []any{s.Key, cmp.Or(s.String(), "-")}
		})
	case c.json:
		return printJSON(all[at])
	}
	say("%s", all[at])
	return nil
}

func (c *cli) set(here gems.Shard, key string, words []string) error {
	text := strings.Join(words, " ")
	if key == "mode" {
		return c.setMode(text, here, "")
	}
	value, err := parseSetting(key, text)
	if key == "sandbox_writable" && !strings.EqualFold(text, "default") {
		value, err = c.writableFolders(words)
	}
	switch {
	case err != nil:
		return usageError{err}
	case here.Root == "":
		return c.loosen(func() error { return c.store.Set(key, value) })
	case gemSwitch(&gems.Record{}, key) == nil:
		return usageError{fmt.Errorf("%s is the same for all gems; leave out --gem", key)}
	}
	own := new(value.(bool))
	if strings.EqualFold(text, "default") {
		own = nil
	}
	return c.loosen(func() error { return c.store.EditRecord(here.Root, func(r *gems.Record) { *gemSwitch(r, key) = own }) })
}

// writableFolders takes each argument whole, since a folder's name may hold spaces and capitals.
func (c *cli) writableFolders(names []string) ([]string, error) {
	folders := []string{}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "" || name == "[]" }) {
		_, err := c.store.Writable(name)
		if err != nil {
			return nil, err
		}
		folders = append(folders, c.tilde(name))
	}
	return folders, nil
}

func parseSetting(key, text string) (any, error) {
	defaults := settingsIn(gems.DefaultSettings())
	usual := defaults[slices.IndexFunc(defaults, func(s setting) bool { return s.Key == key })].Value
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "default" {
		return usual, nil
	}
	if _, isSwitch := usual.(bool); isSwitch {
		on := slices.Contains([]string{"true", "on", "yes", "1"}, text)
		if !on && !slices.Contains([]string{"false", "off", "no", "0"}, text) {
			return nil, fmt.Errorf("%s is on or off, not %q", key, text)
		}
		return on, nil
	}
	if _, isHotkey := usual.(string); isHotkey {
		_, err := hotkey.Parse(text)
		return text, err
	}
	if _, isNumber := usual.(int); isNumber {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 {
			return nil, fmt.Errorf("%s is a whole number from 1 up, not %q", key, text)
		}
		return n, nil
	}
	words := append([]string{}, strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(` ,[]"'`, r) })...)
	for _, word := range words {
		if _, err := agents.Find(word); key == "leave_requests" && err != nil {
			return nil, err
		}
		if key == "egress" && strings.ContainsAny(word, "/:") {
			return nil, fmt.Errorf("%q is not a host: give no scheme, port or path", word)
		}
	}
	return words, nil
}
