package hotkey

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"ctrl+shift+cmd+y": "⌃⇧⌘Y 0x10 0x1300", " Command-Option-N ": "⌥⌘N 0x2d 0x900", "⌃⌘Return": "⌃⌘↩ 0x24 0x1100", "ctrl alt down": "⌃⌥↓ 0x7d 0x1800",
		"cmd+shift+space": "⇧⌘SPACE 0x31 0x300", "Off": " 0x0 0x0", "": " 0x0 0x0",
	} {
		key, err := Parse(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, fmt.Sprintf("%s %#x %#x", key, key.Code, key.Modifiers))
	}
	for _, text := range []string{"y", "cmd+n", "alt+shift+y", "ctrl+cmd", "hyper+cmd+y", "ctrl+cmd+é", "ctrl+cmd+_"} {
		_, err := Parse(text)
		assert.Error(t, err, text)
	}
}
