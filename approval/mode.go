package approval

import (
	"fmt"
	"slices"
	"strings"
)

// Mode says what is approved with no rule. The empty mode is one that is not set.
type Mode string

const (
	Plan     Mode = "plan"
	Off      Mode = "off"
	InGem    Mode = "in-gem"
	FullAuto Mode = "full-auto"
	All      Mode = "all"
)

// Modes lists the modes from narrow to wide.
func Modes() []Mode { return []Mode{Plan, Off, InGem, FullAuto, All} }

// ParseMode reads any name of a mode, in any letter case.
func ParseMode(name string) (Mode, error) {
	typed := strings.Join(strings.Fields(strings.ToLower(name)), "-")
	for _, mode := range Modes() {
		if typed == string(mode) || typed == mode.Stored() {
			return mode, nil
		}
	}
	return "", fmt.Errorf("%q is not a mode: use plan, off, in-gem, full-auto or all", name)
}

// UnmarshalText reads a mode as ParseMode does. Empty text is no mode.
func (m *Mode) UnmarshalText(text []byte) (err error) {
	*m = ""
	if len(text) > 0 {
		*m, err = ParseMode(string(text))
	}
	return err
}

// Stored returns the name that files hold, which other programs read too.
func (m Mode) Stored() string {
	switch m {
	case Off:
		return "manual"
	case InGem:
		return "smart"
	}
	return string(m)
}

// Wider reports whether the mode comes after another.
func (m Mode) Wider(other Mode) bool { return slices.Index(Modes(), m) > slices.Index(Modes(), other) }

// Summary says what the mode approves, wherever one is offered.
func (m Mode) Summary() string {
	return map[Mode]string{
		Plan:     "approves reads; denies writes and commands",
		Off:      "approves nothing by itself",
		InGem:    "approves reads, writes in the gem and safe git",
		FullAuto: "approves what trips no guardrail; not a sandbox by itself",
		All:      "approves everything that no rule catches",
	}[m]
}
