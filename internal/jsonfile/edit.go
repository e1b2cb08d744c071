package jsonfile

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// Set gives an object's member a value, adding it at the end if it is new, and returns it.
// Nodes taken from within a container are stale once it has gained or lost an item.
func (n Node) Set(name string, value any) Node {
	if member := n.Get(name); member.value != nil {
		member.value.Value = n.encode(value).Value
		return member
	}
	key, encoded := hujson.Value{Value: hujson.String(name)}, n.encode(value)
	encoded.BeforeExtra = []byte(" ")
	n.rearrange(func(items []item) []item { return append(items, item{name: key, value: encoded}) })
	return n.Get(name)
}

// Delete removes an object's member.
func (n Node) Delete(name string) {
	n.rearrange(func(items []item) []item {
		return slices.DeleteFunc(items, func(it item) bool { return it.name.Value.(hujson.Literal).String() == name })
	})
}

// Append adds an element to an array.
func (n Node) Append(value any) {
	n.rearrange(func(items []item) []item { return append(items, item{value: n.encode(value)}) })
}

// Arrange rebuilds an array from its own elements, given as Nodes, and from new values. Comments move with their elements.
func (n Node) Arrange(elements []any) {
	places := map[Node]int{}
	for i, element := range n.List() {
		places[element] = i
	}
	n.rearrange(func(items []item) []item {
		arranged := make([]item, len(elements))
		for i, element := range elements {
			if node, ok := element.(Node); ok {
				arranged[i] = items[places[node]]
			} else {
				arranged[i] = item{value: n.encode(element)}
			}
		}
		return arranged
	})
}

// encode spells a value for a place within this container, in the file's own indentation and line ends.
func (n Node) encode(value any) hujson.Value {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(strings.Repeat(n.file.indent, n.depth+1), n.file.indent)
	if err := encoder.Encode(value); err != nil {
		panic(err) // only a type that JSON cannot hold, which is a fault in the caller
	}
	encoded, _ := hujson.Parse(bytes.ReplaceAll(bytes.TrimSpace(text.Bytes()), []byte("\n"), []byte(n.file.newline)))
	return encoded
}

// item is a member or an element, with the space and comments above it and those after it on its line.
type item struct {
	lead, trail []byte
	name, value hujson.Value
	placed      bool
}

func (it *item) first() *hujson.Value {
	if it.name.Value != nil {
		return &it.name
	}
	return &it.value
}

func (n Node) rearrange(change func([]item) []item) {
	items, end := n.items()
	wasEmpty, trailingComma := len(items) == 0, len(items) > 0 && items[len(items)-1].value.AfterExtra != nil
	var opening []byte
	previous := &opening
	for i := range items {
		*previous, items[i].lead = splitAtLineEnd(items[i].first().BeforeExtra)
		previous, items[i].placed = &items[i].trail, true
	}
	var closing []byte
	*previous, closing = splitAtLineEnd(*end)

	lead := []byte(n.file.newline + strings.Repeat(n.file.indent, n.depth+1))
	if wasEmpty && !bytes.Contains(closing, []byte("\n")) {
		closing = append(closing, n.file.newline+strings.Repeat(n.file.indent, n.depth)...)
	} else if !wasEmpty {
		last := items[len(items)-1].lead
		lead = []byte(indentation(last))
		if bytes.Contains(last, []byte("\n")) {
			lead = append([]byte(n.file.newline), lead...)
		}
	}
	items = change(items)
	trail := opening
	for i := range items {
		if !items[i].placed {
			items[i].lead = lead
		}
		items[i].first().BeforeExtra, trail = n.join(trail, items[i].lead), items[i].trail
		if len(items[i].value.AfterExtra) == 0 {
			items[i].value.AfterExtra = nil
		}
	}
	*end = n.join(trail, closing)
	if len(items) == 0 && len(bytes.TrimSpace(*end)) == 0 {
		*end = nil
	}
	if last := len(items) - 1; last >= 0 && trailingComma {
		items[last].value.AfterExtra = append([]byte{}, items[last].value.AfterExtra...)
	} else if last >= 0 { // space before a comma would make hujson keep the comma
		*end, items[last].value.AfterExtra = slices.Concat(items[last].value.AfterExtra, *end), nil
	}
	n.setItems(items)
}

func (n Node) items() (items []item, end *hujson.Extra) {
	if object, ok := n.value.Value.(*hujson.Object); ok {
		for _, member := range object.Members {
			items = append(items, item{name: member.Name, value: member.Value})
		}
		return items, &object.AfterExtra
	}
	array := n.value.Value.(*hujson.Array)
	for _, element := range array.Elements {
		items = append(items, item{value: element})
	}
	return items, &array.AfterExtra
}

func (n Node) setItems(items []item) {
	switch container := n.value.Value.(type) {
	case *hujson.Object:
		container.Members = nil
		for _, it := range items {
			container.Members = append(container.Members, hujson.ObjectMember{Name: it.name, Value: it.value})
		}
	case *hujson.Array:
		container.Elements = nil
		for _, it := range items {
			container.Elements = append(container.Elements, it.value)
		}
	}
}

// splitAtLineEnd parts what ends the line before from what leads up to the next item.
func splitAtLineEnd(extra []byte) (trail, lead []byte) {
	at := bytes.IndexAny(extra, "\r\n")
	if at < 0 || !hujson.Extra(append(bytes.Clone(extra[:at]), '\n')).IsValid() {
		return nil, extra
	}
	return extra[:at], extra[at:]
}

// join keeps a comment that runs to the end of its line from swallowing what follows.
func (n Node) join(trail, lead []byte) []byte {
	if bytes.Contains(trail, []byte("//")) && bytes.IndexAny(lead, "\r\n") != 0 {
		return slices.Concat(trail, []byte(n.file.newline), lead)
	}
	return slices.Concat(trail, lead)
}

func indentation(lead []byte) string { return string(lead[len(bytes.TrimRight(lead, " \t")):]) }
