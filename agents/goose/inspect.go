package goose

import (
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"bezel/agents/adapter"
	"bezel/approval/shell"
	"bezel/internal/jsonfile"
	"bezel/internal/textfile"
)

func inspect(env adapter.Env) []adapter.Finding {
	reach := "in its mode auto every call is a request; it reads files by shell, so turn on read-only shell"
	if current := mode(env); current != "auto" {
		reach = "in its mode " + current + " it asks by itself, and raises no requests"
	}
	return append(silencers(env), adapter.Finding{Text: reach})
}

// silencers finds what keeps goose from loading Bezel's plugin.
func silencers(env adapter.Env) (findings []adapter.Finding) {
	silenced := func(by, path string) {
		findings = append(findings, adapter.Finding{Text: by + " in " + path + " silences Bezel's plugin", Fix: adapter.Edit(path)})
	}
	for _, dir := range adapter.Layers(env.Dir, ".config/goose", folder(env)) {
		for _, name := range []string{"settings.json", "settings.local.json"} {
			settings, _ := adapter.ReadJSON(filepath.Join(dir, name)) // goose skips one that it cannot read
			if slices.ContainsFunc(settings.Get("disabledPlugins").List(), func(n jsonfile.Node) bool { return n.Text() == "bezel" }) {
				silenced("disabledPlugins", filepath.Join(dir, name))
			}
		}
	}
	var config struct {
		Plugins map[string]struct{ Enabled *bool }
	}
	path := filepath.Join(folder(env), "config.yaml")
	data, _ := textfile.Read(path)
	_ = yaml.Unmarshal(textfile.Decode(data), &config) // what did decode still counts
	for name, plugin := range config.Plugins {
		if filepath.Base(name) == "bezel" && plugin.Enabled != nil && !*plugin.Enabled {
			silenced("enabled: false", path)
		}
	}
	for _, own := range adapter.Upward(env.Dir, ".agents/plugins/bezel") {
		if own != pluginFolder(env) {
			findings = append(findings, adapter.Finding{Text: own + " takes the place of Bezel's plugin", Fix: "mv " + shell.Quote(own) + "{,.old}"})
		}
	}
	return slices.Compact(findings)
}

func pluginFolder(env adapter.Env) string {
	return filepath.Join(env.Folder("GOOSE_PATH_ROOT", ""), ".agents/plugins/bezel")
}
