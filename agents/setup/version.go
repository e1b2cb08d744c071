package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"bezel/agents/adapter"
	"bezel/approval/disk"
	"bezel/internal/program"
)

// versions remembers what each program said, by its path and age, since asking takes up to a second.
var versions sync.Map

// version returns that of an agent's program, or "". One that Bezel may not run may still lie in an npm package.
func (s Setup) version(agent adapter.Adapter) string {
	path := s.Program(agent.Name)
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	resolved := disk.Real(disk.OS{}, path)
	if !program.Safe(path) {
		return packageVersion(resolved)
	}
	ask := sync.OnceValue(func() string { return regexp.MustCompile(`\d+(\.\d+)+`).FindString(run("", path, "--version")) })
	known, _ := versions.LoadOrStore(fmt.Sprint(resolved, info.ModTime()), ask)
	return known.(func() string)()
}

func packageVersion(path string) string {
	for dir := filepath.Dir(path); strings.Contains(dir, "/node_modules/"); dir = filepath.Dir(dir) {
		manifest, _ := adapter.ReadJSON(filepath.Join(dir, "package.json")) // a broken one tells nothing
		if manifest.Exists() {
			return manifest.Get("version").Text()
		}
	}
	return ""
}
