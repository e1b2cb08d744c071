package adapter

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"bezel/approval/disk"
	"bezel/approval/shell"
	"bezel/internal/jsonfile"
	"bezel/internal/textfile"
)

// ReadJSON reads one of an agent's settings files. One that does not exist is empty.
func ReadJSON(path string) (jsonfile.Node, error) {
	data, err := textfile.Read(path)
	if err != nil || data == nil {
		return jsonfile.Node{}, err
	}
	root, err := jsonfile.Parse(data)
	if err != nil {
		return root, fmt.Errorf("%s: %w", path, err)
	}
	return root, nil
}

// InspectJSON reads a settings file for doctor, with the faults that any agent's may have.
func InspectJSON(path string) (jsonfile.Node, []Finding) {
	settings, err := ReadJSON(path)
	if err != nil {
		return settings, []Finding{{Text: err.Error(), Fix: Edit(path)}}
	}
	var disabled bool
	if settings.Get("disableAllHooks").Decode(&disabled) == nil && disabled {
		return settings, []Finding{{Text: "disableAllHooks in " + path + " silences Bezel's hook", Fix: Edit(path)}}
	}
	return settings, nil
}

// Upward lists the folders of some name in a folder and above it, where agents look for a project's settings.
func Upward(dir, name string) []string {
	var found []string
	for ; filepath.IsAbs(dir) && dir != "/"; dir = filepath.Dir(dir) {
		if path := filepath.Join(dir, name); disk.IsDir(disk.OS{}, path) {
			found = append(found, path)
		}
	}
	return found
}

// Layers is Upward with the user's own folder last, and only once.
func Layers(dir, name, usersOwn string) []string {
	return append(slices.DeleteFunc(Upward(dir, name), func(found string) bool { return found == usersOwn }), usersOwn)
}

// Edit returns the command that opens a file, for a fault that only its user can mend.
func Edit(path string) string { return "${EDITOR:-nano} " + shell.Quote(path) }

// FlagValues returns what a command line gives an option: after "=", or in the words up to the next option.
func FlagValues(args []string, name string) []string {
	var values []string
	taking := false
	for _, arg := range args {
		if value, ok := strings.CutPrefix(arg, name+"="); ok {
			values = append(values, value)
		}
		if strings.HasPrefix(arg, "-") {
			taking = arg == name
		} else if taking {
			values = append(values, arg)
		}
	}
	return values
}
