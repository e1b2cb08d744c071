package bridge

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"bezel/agents/adapter"
	"bezel/approval"
)

func digest(values ...any) string {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(values) // calls came as JSON, so they encode
	return fmt.Sprintf("%x", sum.Sum(nil)[:16])
}

// fingerprint is the same for all of one call's events. It leaves out the folder, which a command can change.
func fingerprint(call approval.Call) string {
	if call.Kind.ForUser() { // its input gains the answer
		return string(call.Kind)
	}
	return digest(call.Tool, call.Text, call.Files, call.Input)
}

// subjects names what a call acts on, alike at the pre-tool event and in the request that follows.
// An agent may spell the tool differently in the two, and raise a request for each file.
func subjects(event adapter.Event) []string {
	call := event.Call
	if len(call.Files) == 0 {
		tool := strings.ReplaceAll(call.Tool, "/", "-")
		return []string{digest(event.Subagent, tool, call.Text, call.Input)}
	}
	var list []string
	for _, file := range call.Files {
		for _, path := range slices.Compact([]string{file.Path, cmp.Or(file.MoveTo, file.Path)}) {
			if !filepath.IsAbs(path) {
				path = filepath.Join(call.Dir, path)
			}
			list = append(list, digest(call.Kind, file.Delete, filepath.Clean(path)))
		}
	}
	return list
}

// recentCalls is what a shard's last calls leave for their later events.
type recentCalls struct {
	folders map[string]string // where each write's pre-tool event said that it runs
	allowed map[string]bool   // subjects that the user allowed at the pre-tool event, and the ids of calls that they allowed
}

const maxRecent = 256

// begin notes a pre-tool event. An earlier answer is not for this call, even if the two are alike.
func (c *recentCalls) begin(event adapter.Event, key string) {
	if c.folders == nil || len(c.folders) > maxRecent {
		c.folders = map[string]string{}
	}
	if event.Call.Kind == approval.Write {
		if dir, pending := c.folders[key]; pending && dir != event.Call.Dir { // which of the two will ask cannot be told
			c.folders[key] = ""
		} else {
			c.folders[key] = event.Call.Dir
		}
	}
	if len(c.allowed) > 0 {
		delete(c.allowed, event.CallID)
		for _, subject := range subjects(event) {
			delete(c.allowed, subject)
		}
	}
}

// allow notes the user's answer, so that one call never gets two cards.
func (c *recentCalls) allow(event adapter.Event) {
	if c.allowed == nil || len(c.allowed) > maxRecent {
		c.allowed = map[string]bool{}
	}
	if event.CallID != "" {
		c.allowed[event.CallID] = true
	} else if event.Stage == adapter.PreTool {
		for _, subject := range subjects(event) {
			c.allowed[subject] = true
		}
	}
}

// answered reports whether the user has allowed a request's call already, and uses that answer up.
func (c *recentCalls) answered(event adapter.Event) bool {
	if len(c.allowed) == 0 || event.CallID != "" {
		return c.allowed[event.CallID]
	}
	list := subjects(event)
	if slices.ContainsFunc(list, func(subject string) bool { return !c.allowed[subject] }) {
		return false
	}
	for _, subject := range list {
		delete(c.allowed, subject)
	}
	return true
}
