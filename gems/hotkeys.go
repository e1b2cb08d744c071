package gems

import (
	"fmt"

	"bezel/internal/hotkey"
)

// Binding is one of the global hotkeys, as it is set.
type Binding struct {
	Action string // after "hotkey_" in its setting's name
	Keys   string
}

// Bindings lists them in the order in which they are shown.
func (s Settings) Bindings() []Binding {
	return []Binding{{"allow", s.HotkeyAllow}, {"deny", s.HotkeyDeny}, {"show", s.HotkeyShow}, {"next", s.HotkeyNext}, {"previous", s.HotkeyPrevious}}
}

// checkHotkeys returns the setting that is wrong, if one is.
func (s Settings) checkHotkeys() (setting string, err error) {
	taken := map[hotkey.Key]string{}
	for _, b := range s.Bindings() {
		key, err := hotkey.Parse(b.Keys)
		if err == nil && taken[key] != "" && key != (hotkey.Key{}) {
			err = fmt.Errorf("%s is the key for %s already", key, taken[key])
		}
		if err != nil {
			return "hotkey_" + b.Action, err
		}
		taken[key] = b.Action
	}
	return "", nil
}
