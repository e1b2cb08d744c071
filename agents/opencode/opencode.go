// Package opencode connects opencode, through a plugin that passes its events to the hook.
package opencode

import (
	"bytes"
	_ "embed"
	"path/filepath"
	"time"

	"bezel/agents/adapter"
	"bezel/approval"
)

//go:embed plugin.js
var plugin []byte

// Adapter returns the adapter for opencode.
func Adapter() adapter.Adapter {
	return adapter.Adapter{
		Name: "opencode", Title: "opencode", Programs: []string{"opencode", ".opencode"},
		Abilities: adapter.Abilities{OwnPrompt: true, Stop: true, Listens: true, Wait: 10 * time.Minute},
		Decode:    decode, Encode: encode, Folder: folder, Inspect: inspect, Permissions: permissions,
		Hooks: func(env adapter.Env, hook string) []adapter.Registration {
			text := bytes.Replace(plugin, []byte(`"bezel-hook"`), bytes.TrimSpace(adapter.Indented(env.Expand(hook))), 1)
			return []adapter.Registration{adapter.OwnFile(filepath.Join(folder(env), "plugins/bezel.js"), text)}
		},
		Next:    "restart opencode",
		Sandbox: "Bezel confines its commands, if the sandbox was on when it started",
		Sample: `{"type":"permission.asked","directory":{dir},` +
			`"properties":{"id":"per_1","sessionID":{session},"permission":"bash","metadata":{"command":{command}}}}`,
	}
}

func folder(env adapter.Env) string {
	if dir := env.Get("OPENCODE_CONFIG_DIR"); dir != "" {
		return dir
	}
	return globalFolder(env)
}

func globalFolder(env adapter.Env) string {
	return filepath.Join(env.Folder("XDG_CONFIG_HOME", ".config"), "opencode")
}

// encode never says "always", which outranks opencode's own deny rules.
func encode(event adapter.Event, reply adapter.Reply) any {
	output := adapter.Object{}
	if reply.Decision == approval.Deny {
		output["reply"], output["message"], output["abort"] = "reject", reply.Reason, reply.Stop
	} else if reply.Decision == approval.Allow && event.Stage == adapter.Request {
		output["reply"] = "once"
	}
	if reply.Run != nil {
		output["env"] = reply.Run.Env
	}
	if reply.Notice != "" {
		output["notice"] = reply.Notice
	}
	if reply.Context != "" {
		output["context"] = reply.Context
	}
	if len(output) == 0 {
		return nil
	}
	return output
}
