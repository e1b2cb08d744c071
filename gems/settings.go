package gems

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"bezel/approval"
	"bezel/approval/paths"
	"bezel/internal/textfile"
)

// Settings is config.toml.
type Settings struct {
	Mode           approval.Mode `toml:"mode" json:"mode"`
	ReadOnlyShell  bool          `toml:"read_only_shell" json:"readOnlyShell"`
	WatchEveryCall bool          `toml:"watch_every_call" json:"watchEveryCall"`
	WebReads       bool          `toml:"web_reads" json:"webReads"`
	Egress         []string      `toml:"egress" json:"egress"`
	Sound          bool          `toml:"sound" json:"sound"`
	LeaveRequests  []string      `toml:"leave_requests" json:"leaveRequests"` // agents with a reviewer of their own
	GuardEveryCall bool          `toml:"guard_every_call" json:"guardEveryCall"`

	Checkpoints       bool `toml:"checkpoints" json:"checkpoints"`
	CheckpointFileMB  int  `toml:"checkpoint_file_mb" json:"checkpointFileMB"`
	CheckpointStoreMB int  `toml:"checkpoint_store_mb" json:"checkpointStoreMB"`
	CheckpointDays    int  `toml:"checkpoint_days" json:"checkpointDays"`

	Sandbox         bool     `toml:"sandbox" json:"sandbox"`
	SandboxWritable []string `toml:"sandbox_writable" json:"sandboxWritable"`

	NotifyFinished bool `toml:"notify_finished" json:"notifyFinished"`
	AwaySeconds    int  `toml:"away_seconds" json:"awaySeconds"`
	PhoneFinished  bool `toml:"phone_finished" json:"phoneFinished"`

	Hotkeys        bool   `toml:"hotkeys" json:"hotkeys"`
	HotkeyAllow    string `toml:"hotkey_allow" json:"hotkeyAllow"`
	HotkeyDeny     string `toml:"hotkey_deny" json:"hotkeyDeny"`
	HotkeyShow     string `toml:"hotkey_show" json:"hotkeyShow"`
	HotkeyNext     string `toml:"hotkey_next" json:"hotkeyNext"`
	HotkeyPrevious string `toml:"hotkey_previous" json:"hotkeyPrevious"`
}

// DefaultSettings returns those of a user who has set nothing.
func DefaultSettings() Settings {
	const held = "ctrl+shift+cmd+" // Control with Option is VoiceOver's
	return Settings{
		Checkpoints: true, CheckpointFileMB: 50, CheckpointStoreMB: 2048, CheckpointDays: 7, NotifyFinished: true, AwaySeconds: 120,
		Hotkeys: true, HotkeyAllow: held + "y", HotkeyDeny: held + "n", HotkeyShow: held + "t", HotkeyNext: held + "j", HotkeyPrevious: held + "k",
	}
}

// SettingsFile returns the path of config.toml.
func (s *Store) SettingsFile() string { return filepath.Join(s.Dir, "config.toml") }

// Settings returns the user's settings. With an error it returns the last that could be read, so that a gate they set stays.
func (s *Store) Settings() (Settings, error) {
	settings, err := s.settings().load(s)
	if settings.CheckpointDays == 0 { // no file has been read
		settings = DefaultSettings()
	}
	return settings, err
}

func (s *Store) settings() source[Settings] {
	return source[Settings]{path: s.SettingsFile(), parse: parseSettings}
}

func (s Settings) restricts() bool {
	return s.Mode == approval.Plan || s.WatchEveryCall || s.GuardEveryCall || s.Sandbox
}

func parseSettings(data []byte, before Settings) (Settings, error) {
	settings := DefaultSettings()
	text := textfile.Decode(data)
	found, err := toml.Decode(string(text), &settings)
	if err != nil {
		return before, errors.New(strings.TrimPrefix(err.Error(), "toml: "))
	}
	if unknown := found.Undecoded(); len(unknown) > 0 {
		return before, fmt.Errorf("line %d: %q is not a setting", lineOfKey(text, unknown[0][0]), unknown[0].String())
	}
	seen := map[string]bool{}
	for _, key := range found.Keys() {
		name := strings.ToLower(key.String())
		if seen[name] {
			return before, fmt.Errorf("line %d: %q is set twice", lineOfKey(text, key[0]), name)
		}
		seen[name] = true
	}
	const most = 1 << 24
	for key, limit := range map[string][2]int{
		"checkpoint_file_mb": {settings.CheckpointFileMB, most}, "checkpoint_store_mb": {settings.CheckpointStoreMB, most}, "checkpoint_days": {settings.CheckpointDays, 36500},
		"away_seconds": {settings.AwaySeconds, most},
	} {
		if limit[0] < 1 || limit[0] > limit[1] {
			return before, fmt.Errorf("line %d: %q must be from 1 to %d", lineOfKey(text, key), key, limit[1])
		}
	}
	for _, folder := range settings.SandboxWritable {
		if !filepath.IsAbs(folder) && !strings.HasPrefix(folder, "~/") {
			return before, fmt.Errorf("line %d: %q in sandbox_writable must start with / or ~/", lineOfKey(text, "sandbox_writable"), folder)
		}
	}
	if key, err := settings.checkHotkeys(); err != nil {
		return before, fmt.Errorf("line %d: %s: %w", lineOfKey(text, key), key, err)
	}
	return settings, nil
}

// Writable resolves a folder for sandbox_writable. It refuses one that would leave the sandbox without effect.
func (s *Store) Writable(folder string) (string, error) {
	place := s.place(Gem{})
	path := place.Locate("", folder)
	_, holdsHome := place.Relative(path.Real, s.Home)
	switch {
	case path.Err != nil:
		return "", fmt.Errorf("%q in sandbox_writable must start with / or ~/, and lead somewhere", folder)
	case holdsHome:
		return "", fmt.Errorf("%q in sandbox_writable holds all of your home folder; name a folder within it", folder)
	case place.Control(path) || paths.Credential(path):
		return "", fmt.Errorf("%q in sandbox_writable holds credentials or controls what runs, so it stays closed", folder)
	}
	return path.Real, nil
}

func lineOfKey(text []byte, key string) int {
	at := regexp.MustCompile(`(?m)^[ \t\["']*` + regexp.QuoteMeta(key) + `\b`).FindIndex(text)
	if at == nil {
		return 1
	}
	return 1 + bytes.Count(text[:at[0]], []byte("\n"))
}

// Set changes one setting, and keeps the rest of the file as its user wrote it. No TOML library keeps comments.
func (s *Store) Set(key string, value any) error {
	if mode, ok := value.(approval.Mode); ok {
		value = mode.Stored()
	}
	line, err := toml.Marshal(map[string]any{key: value})
	if err != nil {
		return err
	}
	_, encoded, _ := bytes.Cut(bytes.TrimSpace(line), []byte(" = "))
	assignment := regexp.MustCompile(`(?im)^[ \t]*["']?` + regexp.QuoteMeta(key) + `["']?[ \t]*=[ \t]*(\[(?:"[^"]*"|[^\]"])*\]|[^#\r\n]*[^#\s])`)
	return s.settings().update(s, func(data []byte) ([]byte, error) {
		if _, err := parseSettings(data, Settings{}); err != nil {
			return nil, err
		}
		text, newline := textfile.Decode(data), []byte("\n")
		if bytes.Contains(text, []byte("\r\n")) {
			newline = []byte("\r\n")
		}
		if at := assignment.FindSubmatchIndex(text); at != nil {
			text = slices.Concat(text[:at[2]], encoded, text[at[3]:])
		} else if len(text) == 0 || bytes.HasSuffix(text, []byte("\n")) {
			text = slices.Concat(text, bytes.TrimSpace(line), newline)
		} else {
			text = slices.Concat(text, newline, bytes.TrimSpace(line), newline)
		}
		_, err := parseSettings(text, Settings{})
		return text, err
	})
}

// Choices is what a newcomer is asked.
type Choices struct {
	Mode           approval.Mode
	ReadOnlyShell  bool
	GuardEveryCall bool
	Sandbox        bool // turns it on; false leaves it as it is
}

// WalkAway names the choice of full-auto with the sandbox.
const WalkAway = "full auto, in a sandbox, with undo"

// Recommended returns the choices that are offered first.
func Recommended() Choices {
	return Choices{Mode: approval.InGem, ReadOnlyShell: true, GuardEveryCall: true}
}

// Choose stores them. The mode comes last, so that a failure never leaves a wider one without its guards.
func (s *Store) Choose(choices Choices) error {
	if err := s.Set("guard_every_call", choices.GuardEveryCall); err != nil {
		return err
	}
	if err := s.Set("read_only_shell", choices.ReadOnlyShell); err != nil {
		return err
	}
	if choices.Sandbox {
		if err := errors.Join(s.Set("sandbox", true), s.Set("checkpoints", true)); err != nil {
			return err
		}
	}
	return s.Set("mode", choices.Mode)
}
