package profile

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"bezel/approval/disk"
	"bezel/approval/paths"
	"bezel/internal/textfile"
)

// The limits of the search for credentials, which takes the shallowest folders first.
const (
	mostFolders     = 1500
	mostCredentials = 1000
	deepest         = 4
)

// private is what holds keys and has no telling name, below home.
var private = []string{
	".bash_history", ".zsh_history", ".psql_history", ".mysql_history", ".local/share/keyrings", ".mozilla", ".config/google-chrome",
	".config/chromium", "Library/Cookies", "Library/Application Support/Google/Chrome", "Library/Application Support/Firefox",
}

// credentials lists those outside the trees. Seatbelt can go by names, and a search there would have macOS ask about Documents.
func (s Scope) credentials(plan plan, settings []string) (found []string) {
	for _, name := range private {
		found = append(found, filepath.Join(s.Home, name))
	}
	if runtime.GOOS == "darwin" {
		return found
	}
	if os.Getuid() == 0 {
		found = append(found, "/etc/shadow", "/etc/gshadow", "/etc/ssl/private", "/etc/ssh")
	}
	return append(found, s.search(plan, settings)...)
}

// listing is what matters of one folder, for as long as it has not changed.
type listing struct {
	Changed     int64    `json:"t"`
	Folders     []string `json:"f,omitempty"`
	Credentials []string `json:"c,omitempty"`
}

func (s Scope) searchRoots() []string {
	roots := []string{s.Home, s.Home + "/.config", s.Home + "/.local/share", s.Home + "/.cache/huggingface"}
	return append(roots, s.aroundGem()...)
}

// aroundGem lists the folders beside home where credentials are looked for, the wider first.
func (s Scope) aroundGem() (roots []string) {
	if s.Gem == "" {
		return nil
	}
	if beside := filepath.Dir(s.Gem); beside != "/" && !slices.Contains(s.Temp, beside) {
		roots = append(roots, beside)
	}
	return append(roots, s.Gem)
}

// settings lists the user's that are named like credentials, and are judged by what they hold. Each may be a link to a folder of dotfiles.
func (s Scope) settings() (files []string) {
	for _, name := range paths.SettingsWithSecrets() {
		if path := filepath.Join(s.Home, name); paths.Credential(paths.Path{Written: path, Real: path}) {
			files = append(files, disk.Real(disk.OS{}, path))
		}
	}
	return files
}

func (s Scope) search(plan plan, settings []string) (found []string) {
	memory := filepath.Join(s.Bezel, "sandbox", fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(s.Gem))))
	known, seen := map[string]listing{}, map[string]listing{}
	data, _ := os.ReadFile(memory)
	if json.Unmarshal(data, &known) != nil {
		clear(known)
	}
	for depth, level := 0, s.searchRoots(); depth <= deepest; depth++ {
		var next []string
		for _, dir := range level {
			_, repeated := seen[dir]
			rule, ruled := plan[dir]
			if repeated || dir == s.Bezel || ruled && rule.Access == Write && !slices.Contains(s.Writable, dir) || len(seen) == mostFolders {
				continue
			}
			seen[dir] = s.list(dir, known[dir])
			for _, name := range seen[dir].Folders {
				next = append(next, dir+"/"+name)
			}
			for _, name := range seen[dir].Credentials {
				found = append(found, dir+"/"+name)
			}
		}
		level = next
	}
	if !maps.EqualFunc(known, seen, func(a, b listing) bool { return a.Changed == b.Changed }) {
		data, _ = json.Marshal(seen)
		_ = textfile.Write(memory, data, 0o600) // without it the next search is only slower
	}
	found = slices.DeleteFunc(found, func(path string) bool { return s.needed(path, settings) })
	return found[:min(len(found), mostCredentials)]
}

func (s Scope) list(dir string, known listing) (fresh listing) {
	info, err := os.Stat(dir)
	if err != nil {
		return listing{}
	}
	if info.ModTime().UnixNano() == known.Changed {
		return known
	}
	if time.Since(info.ModTime()) > 2*time.Second { // until then, a further change may get the same time
		fresh.Changed = info.ModTime().UnixNano()
	}
	entries, _ := os.ReadDir(dir) // what cannot be listed here cannot be inside
	place := s.place("")
	for _, entry := range entries {
		path := paths.Path{Written: dir + "/" + entry.Name()}
		path.Real = path.Written
		switch {
		case paths.Credential(path) && !disk.Exists(disk.OS{}, path.Real+"/pyvenv.cfg"):
			fresh.Credentials = append(fresh.Credentials, entry.Name())
		case entry.IsDir() && entry.Name() != ".git" && !paths.Regenerable(entry.Name()) && !place.InLibrary(path):
			fresh.Folders = append(fresh.Folders, entry.Name())
		}
	}
	return fresh
}

// needed reports whether a file that is named like a credential is spared, as certificates and the settings are.
func (s Scope) needed(path string, settings []string) bool {
	resolved := disk.Real(disk.OS{}, path)
	if slices.Contains(settings, resolved) || disk.Within(resolved, s.Home) || slices.Contains(s.Trees, resolved) {
		return true
	}
	if filepath.Ext(path) != ".pem" {
		return false
	}
	data, err := disk.OS{}.ReadFile(path)
	return err == nil && bytes.Contains(data, []byte("BEGIN CERTIFICATE")) && !bytes.Contains(data, []byte("PRIVATE KEY"))
}
