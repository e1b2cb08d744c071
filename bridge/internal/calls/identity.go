package calls

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"bezel/agents/adapter"
)

type digest [sha256.Size]byte

func digestOf(values ...any) (sum digest) {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(values) // calls came as JSON, so they encode
	hash.Sum(sum[:0])
	return sum
}

// identity is what tells that two events are about one call. Few agents give all of a call's events an id.
type identity struct {
	id       string // the agent's own
	subagent string
	content  digest   // of all but the folder, which a command can change
	subjects []digest // what it acts on: an agent may respell the call in its request, and raise one for each file
}

func identify(event adapter.Event) identity {
	call := event.Call
	i := identity{id: event.CallID, subagent: event.Subagent, content: digestOf(call.Tool, call.Text, call.Files, call.Input)}
	if call.Kind.ForUser() { // its input gains the answer
		i.content = digestOf(call.Kind)
	}
	if len(call.Files) == 0 {
		i.subjects = []digest{digestOf(event.Subagent, strings.ReplaceAll(call.Tool, "/", "-"), call.Text, call.Input)}
	}
	for _, file := range call.Files {
		for _, path := range slices.Compact([]string{file.Path, cmp.Or(file.MoveTo, file.Path)}) {
			if !filepath.IsAbs(path) {
				path = filepath.Join(call.Dir, path)
			}
			i.subjects = append(i.subjects, digestOf(call.Kind, file.Delete, filepath.Clean(path)))
		}
	}
	return i
}

// same reports whether two events spell the same call.
func (i identity) same(other identity) bool {
	if i.id != "" && other.id != "" {
		return i.id == other.id
	}
	return i.subagent == other.subagent && i.content == other.content
}

// covers reports whether a request is about nothing but what this call acts on.
func (i identity) covers(request identity) bool {
	if i.id != "" && request.id != "" {
		return false
	}
	return !slices.ContainsFunc(request.subjects, func(subject digest) bool { return !slices.Contains(i.subjects, subject) })
}

// Key is alike for each time that a session tries the very same thing.
type Key struct {
	content digest
	dir     string
}
