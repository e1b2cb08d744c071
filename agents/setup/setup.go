// Package setup connects agents to the hook, disconnects them, and examines the connection.
package setup

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"bezel/agents/adapter"
	"bezel/approval/disk"
	"bezel/internal/folder"
	"bezel/internal/program"
	"bezel/internal/sandbox"
	"bezel/internal/textfile"
)

// Setup acts for one user.
type Setup struct {
	Dir string // Bezel's folder
	Env adapter.Env
}

// Hook returns where agents start the hook. It is a copy, so that moving or upgrading Bezel leaves their settings true.
func (s Setup) Hook() string { return sandbox.Runner(s.Dir) }

// Program returns the path of an agent's program, or "". An app has no shell's PATH, so the usual places count too.
func (s Setup) Program(name string) string {
	dirs := append(filepath.SplitList(s.Env.Get("PATH")), filepath.Join(s.Env.Home, ".local/bin"), "/opt/homebrew/bin")
	for _, dir := range dirs {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return ""
}

// Found reports whether an agent is on this machine.
func (s Setup) Found(agent adapter.Adapter) bool {
	return s.Program(agent.Name) != "" || disk.IsDir(disk.OS{}, agent.Folder(s.Env))
}

// Change is what an install or an uninstall does to one file. Nil stands for no file.
type Change struct {
	Path          string
	Before, After []byte
}

// original is a file as it was before Bezel's first change, for as long as nobody else changes it.
type original struct {
	Before  []byte   `json:"before"`
	Written []byte   `json:"written"` // the hash of what Bezel wrote
	Folders []string `json:"folders"` // those that Bezel created, the deepest first
}

func (s Setup) originalFile(path string) string {
	return filepath.Join(s.Dir, "installed", fmt.Sprintf("%x.json", hash([]byte(path))[:8]))
}

func hash(data []byte) []byte {
	sum := sha256.Sum256(data)
	return sum[:]
}

func (s Setup) original(path string) (o original) {
	data, _ := textfile.Read(s.originalFile(path))
	_ = json.Unmarshal(data, &o) // without it, only Bezel's entries are taken out
	return o
}

// The two ways that Plan and Connect can go.
const (
	Connecting    = true
	Disconnecting = false
)

// portableHook returns the hook's path from "~", if it lies below home.
func (s Setup) portableHook() string {
	if rest, ok := disk.Below(s.Env.Home, s.Hook()); ok {
		return "~/" + rest
	}
	return s.Hook()
}

func (s Setup) registrations(agent adapter.Adapter, hook string) []adapter.Registration {
	if agent.Versioned && s.Program(agent.Name) != "" {
		s.Env.Version = cmp.Or(s.version(agent), adapter.UnknownVersion)
	}
	return agent.Hooks(s.Env, hook)
}

// Plan works out the changes that would connect or disconnect an agent. It writes nothing.
// Lines with the hook's full path stay as they are, since an agent may have bound its trust to them.
func (s Setup) Plan(agent adapter.Adapter, connect bool) ([]Change, error) {
	changes, err := s.plan(s.registrations(agent, s.Hook()), connect)
	if !connect || len(changes) == 0 {
		return changes, err
	}
	return s.plan(s.registrations(agent, s.portableHook()), connect)
}

func (s Setup) plan(registrations []adapter.Registration, connect bool) ([]Change, error) {
	var changes []Change
	for _, registration := range registrations {
		before, err := textfile.Read(registration.Path)
		if err != nil {
			return nil, err
		}
		var after []byte
		switch kept := s.original(registration.Path); {
		case connect:
			after, err = registration.Add(before)
		case before == nil:
		case bytes.Equal(kept.Written, hash(before)):
			after = kept.Before
		default:
			after, err = registration.Remove(before)
			if err == nil && registration.Restore != nil && !bytes.Equal(before, after) {
				after = registration.Restore(after, kept.Before)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%s is left alone: %w", registration.Path, err)
		}
		if !bytes.Equal(before, after) {
			changes = append(changes, Change{registration.Path, before, after})
		}
	}
	return changes, nil
}

// Connected reports whether an agent's settings start the hook.
func (s Setup) Connected(agent adapter.Adapter) (bool, error) {
	changes, err := s.Plan(agent, Connecting)
	return err == nil && len(changes) == 0, err
}

// Connect connects or disconnects an agent, and returns what it changed.
func (s Setup) Connect(agent adapter.Adapter, connect bool) ([]Change, error) {
	changes, err := s.Plan(agent, connect)
	if err == nil && connect {
		err = s.CopyHook()
	}
	if err != nil {
		return nil, err
	}
	if !connect { // so that a folder is empty by the time that the file which made it goes
		slices.Reverse(changes)
	}
	for _, change := range changes {
		if connect {
			err = s.add(agent, change)
		} else {
			err = s.remove(change)
		}
		if err != nil {
			return nil, err
		}
	}
	return changes, nil
}

func (s Setup) add(agent adapter.Adapter, change Change) error {
	kept := s.original(change.Path)
	if !bytes.Equal(kept.Written, hash(change.Before)) {
		kept.Before = change.Before
		// An earlier install's entries are not part of the original.
		for _, registration := range agent.Hooks(s.Env, s.Hook()) {
			if registration.Path == change.Path && len(change.Before) > 0 {
				kept.Before, _ = registration.Remove(change.Before) // it has just parsed
			}
		}
	}
	for dir := filepath.Dir(change.Path); !disk.Exists(disk.OS{}, dir); dir = filepath.Dir(dir) {
		kept.Folders = append(kept.Folders, dir)
	}
	kept.Written = hash(change.After)
	if err := textfile.Write(s.originalFile(change.Path), adapter.Indented(kept), 0o600); err != nil {
		return err
	}
	return textfile.Write(change.Path, change.After, 0o644)
}

func (s Setup) remove(change Change) (err error) {
	if change.After == nil {
		err = os.Remove(disk.Real(disk.OS{}, change.Path))
	} else {
		err = textfile.Write(change.Path, change.After, 0o644)
	}
	if err != nil {
		return err
	}
	for _, dir := range s.original(change.Path).Folders {
		_ = os.Remove(dir) // one that holds anything stays
	}
	return os.RemoveAll(s.originalFile(change.Path))
}

// Upgrade brings the agents' copy of the hook up to this build, if they have one.
func (s Setup) Upgrade() error {
	if !disk.Exists(disk.OS{}, s.Hook()) {
		return nil
	}
	return s.CopyHook()
}

// HookProgram returns the hook that came with this program.
func HookProgram() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	path, err := exec.LookPath(filepath.Join(filepath.Dir(disk.Real(disk.OS{}, self)), "bezel-hook"))
	if err != nil {
		path, err = program.Find("bezel-hook")
	}
	if err != nil {
		return "", errors.New("bezel-hook is neither beside this program nor on PATH; run make install")
	}
	return path, nil
}

// CopyHook puts that hook where agents start it.
func (s Setup) CopyHook() error {
	source, err := HookProgram()
	if err == nil {
		err = folder.Make(s.Dir)
	}
	if err != nil {
		return err
	}
	built, err := os.ReadFile(source)
	if present, _ := os.ReadFile(s.Hook()); err != nil || bytes.Equal(present, built) {
		return errors.Join(err, os.Chmod(s.Hook(), 0o700))
	}
	return textfile.Write(s.Hook(), built, 0o700)
}
