// Package jsonfile reads JSON that people edit, comments included, and changes it while keeping every other byte.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"bezel/internal/textfile"
)

// Node is one value in a file. The zero Node is a value that is absent.
type Node struct {
	file  *file
	value *hujson.Value
	depth int
}

type file struct {
	root            hujson.Value
	text            []byte
	mark            []byte
	newline, indent string
}

// Parse reads a file that holds one object. An empty file holds an empty one.
func Parse(data []byte) (Node, error) {
	f := &file{text: textfile.Decode(data), newline: "\n", indent: "  "}
	if len(bytes.TrimSpace(f.text)) == 0 {
		f.text = []byte("{}\n")
	}
	var err error
	f.root, err = hujson.Parse(f.text)
	if err != nil {
		return Node{}, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	root := Node{file: f, value: &f.root}
	object, ok := f.root.Value.(*hujson.Object)
	if !ok {
		return Node{}, root.Errorf("the file must hold an object, in { }")
	}
	if bytes.HasPrefix(data, []byte("\ufeff")) {
		f.mark = []byte("\ufeff")
	}
	if bytes.Contains(f.text, []byte("\r\n")) {
		f.newline = "\r\n"
	}
	if len(object.Members) > 0 {
		if lead := object.Members[0].Name.BeforeExtra; bytes.Contains(lead, []byte("\n")) {
			f.indent = indentation(lead)
		}
	}
	return root, nil
}

// Bytes returns the whole file as it now stands.
func (n Node) Bytes() []byte { return append(bytes.Clone(n.file.mark), n.file.root.Pack()...) }

// Exists reports whether the value is present and not null.
func (n Node) Exists() bool { return n.value != nil && n.value.Value.Kind() != 'n' }

// IsList reports whether the value is an array.
func (n Node) IsList() bool { return n.value != nil && n.value.Value.Kind() == '[' }

// IsObject reports whether the value is an object.
func (n Node) IsObject() bool { return n.value != nil && n.value.Value.Kind() == '{' }

// Errorf returns an error that names the value's line.
func (n Node) Errorf(format string, args ...any) error {
	line := 1 + bytes.Count(n.file.text[:n.value.StartOffset], []byte("\n"))
	return fmt.Errorf("line %d: %w", line, fmt.Errorf(format, args...))
}

// Member is one name in an object, with its value.
type Member struct {
	Name string
	Node
}

// Members lists an object's members.
func (n Node) Members() []Member {
	if !n.IsObject() {
		return nil
	}
	object := n.value.Value.(*hujson.Object)
	members := make([]Member, len(object.Members))
	for i := range object.Members {
		members[i] = Member{object.Members[i].Name.Value.(hujson.Literal).String(), Node{n.file, &object.Members[i].Value, n.depth + 1}}
	}
	return members
}

// Get returns an object's member. Of several with that name the last counts, as in other readers.
func (n Node) Get(name string) Node {
	var found Node
	for _, member := range n.Members() {
		if member.Name == name {
			found = member.Node
		}
	}
	return found
}

// List returns an array's elements.
func (n Node) List() []Node {
	if !n.IsList() {
		return nil
	}
	array := n.value.Value.(*hujson.Array)
	list := make([]Node, len(array.Elements))
	for i := range array.Elements {
		list[i] = Node{n.file, &array.Elements[i], n.depth + 1}
	}
	return list
}

// Text returns a string's text, and "" for any other value.
func (n Node) Text() string {
	if n.value == nil || n.value.Value.Kind() != '"' {
		return ""
	}
	return n.value.Value.(hujson.Literal).String()
}

// Decode stores the value, if it is present, as encoding/json would.
func (n Node) Decode(into any) error {
	if n.value == nil {
		return nil
	}
	standard := n.value.Clone()
	standard.Standardize()
	return json.Unmarshal(standard.Pack(), into)
}
