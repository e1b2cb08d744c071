// Package hotkey reads and spells key combinations.
package hotkey

import (
	"fmt"
	"slices"
	"strings"
)

// Key is a combination, in Carbon's numbers. The zero Key is none.
type Key struct {
	Code      uint32 // a position on the keyboard, named as on a US one
	Modifiers uint32
	name      string
}

// Off stands for no key.
const Off = "off"

const command, shift, option, control = 0x100, 0x200, 0x800, 0x1000

type modifier struct {
	bit   uint32
	names []string // its symbol first
}

var modifiers = []modifier{
	{control, []string{"⌃", "ctrl", "control"}}, {option, []string{"⌥", "alt", "opt", "option"}}, {shift, []string{"⇧", "shift"}}, {command, []string{"⌘", "cmd", "command"}},
}

// names holds each key at the place of its code.
var names = strings.Fields(`a s d f h g z x c v _ b q w e r y t 1 2 3 4 6 5 = 9 7 minus 8 0 ] o u [ i p return l j ' k ; \ , / n m . tab space`)

var arrows = map[string]uint32{"left": 0x7b, "right": 0x7c, "down": 0x7d, "up": 0x7e}

// Parse reads "ctrl+cmd+y" or "⌃⌘Y".
func Parse(text string) (Key, error) {
	typed := strings.NewReplacer("⌃", "⌃+", "⌥", "⌥+", "⇧", "⇧+", "⌘", "⌘+").Replace(strings.ToLower(text))
	words := strings.FieldsFunc(typed, func(c rune) bool { return c == '+' || c == '-' || c == ' ' })
	if len(words) == 0 || len(words) == 1 && words[0] == Off {
		return Key{}, nil
	}
	key := Key{name: words[len(words)-1]}
	for _, word := range words[:len(words)-1] {
		at := slices.IndexFunc(modifiers, func(m modifier) bool { return slices.Contains(m.names, word) })
		if at < 0 {
			return Key{}, fmt.Errorf("%q in %q is not ctrl, alt, shift or cmd", word, text)
		}
		key.Modifiers |= modifiers[at].bit
	}
	code, known := arrows[key.name]
	if at := slices.Index(names, key.name); at >= 0 && key.name != "_" {
		code, known = uint32(at), true
	}
	key.Code = code
	switch held := key.Modifiers; {
	case !known:
		return Key{}, fmt.Errorf("%q does not end in a letter, a digit, return, tab, space or an arrow such as down", text)
	case held&(command|control) == 0 || held&(held-1) == 0: // or it would take a key that other apps use, and answer a card by accident
		return Key{}, fmt.Errorf("%q needs two modifiers, with ctrl or cmd among them", text)
	}
	return key, nil
}

// String spells the key as a Mac's menus do.
func (k Key) String() (text string) {
	for _, m := range modifiers {
		if k.Modifiers&m.bit != 0 {
			text += m.names[0]
		}
	}
	return text + strings.NewReplacer("UP", "↑", "DOWN", "↓", "LEFT", "←", "RIGHT", "→", "RETURN", "↩").Replace(strings.ToUpper(k.name))
}
