// Package patch reads the "*** Begin Patch" format that Codex introduced.
package patch

import (
	"errors"
	"fmt"
	"strings"
)

// Action is what a patch does to one file.
type Action int

const (
	Add Action = iota
	Update
	Delete
)

// File is one file's part of a patch.
type File struct {
	Action Action
	Path   string
	MoveTo string
	Lines  []string // the body, each line with its leading " ", "+", "-" or "@@"
}

// Parse lists the files that a patch touches. With an error it still returns those that it found, so that a deny rule holds.
func Parse(text string) ([]File, error) {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	var files []File
	var problem error
	if strings.TrimSpace(lines[0]) != "*** Begin Patch" || strings.TrimSpace(lines[len(lines)-1]) != "*** End Patch" {
		problem = errors.New("it does not stand between *** Begin Patch and *** End Patch")
	}
	for number, line := range lines {
		// Codex trims a line before it looks for a header, so an indented one may count.
		header, path, _ := strings.Cut(strings.TrimSpace(line), ": ")
		path = strings.TrimSpace(path)
		last := len(files) - 1
		switch {
		case header == "*** Add File":
			files = append(files, File{Action: Add, Path: path})
		case header == "*** Update File":
			files = append(files, File{Action: Update, Path: path})
		case header == "*** Delete File":
			files = append(files, File{Action: Delete, Path: path})
		case header == "*** Move to" && last >= 0 && files[last].Action == Update && files[last].MoveTo == "":
			files[last].MoveTo = path
		case number == 0 || number == len(lines)-1 || header == "*** End of File":
		case last >= 0 && header != "*** Move to" && fits(files[last].Action, strings.TrimSuffix(line, "\r")):
			files[last].Lines = append(files[last].Lines, strings.TrimSuffix(line, "\r"))
		case problem == nil:
			problem = fmt.Errorf("its line %d is not part of any file's change", number+1)
		}
	}
	if len(files) == 0 && problem == nil {
		problem = errors.New("it names no file")
	}
	return files, problem
}

func fits(action Action, line string) bool {
	switch {
	case line == "":
		return true
	case action == Add:
		return line[0] == '+'
	}
	return action == Update && (strings.ContainsRune(" +-", rune(line[0])) || strings.HasPrefix(line, "@@"))
}

// Content returns the text of a file that the patch adds.
func (f File) Content() string {
	var text strings.Builder
	for _, line := range f.Lines {
		text.WriteString(strings.TrimPrefix(line, "+") + "\n")
	}
	return text.String()
}
