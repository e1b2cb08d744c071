package gems

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"bezel/approval"
	"bezel/approval/disk"
	"bezel/internal/textfile"
)

// programFile is a user's own entries for the catalogue of programs.
type programFile struct{ approval.Programs }

func (f programFile) restricts() bool { return !f.Empty() }

func (s *Store) programsFolder() string { return filepath.Join(s.Dir, "programs") }

// programFiles lists the folder's files, and those that have only just left it.
func (s *Store) programFiles() (files []string, problem error) {
	list, err := s.disk().ReadDir(s.programsFolder())
	if err != nil && (!disk.Missing(err) || dangles(s.programsFolder())) {
		problem = fmt.Errorf("cannot read %s: %w", s.programsFolder(), err)
	}
	for _, item := range list {
		path := filepath.Join(s.programsFolder(), item.Name())
		switch extension := strings.ToLower(filepath.Ext(path)); {
		case strings.HasPrefix(item.Name(), "."):
		case extension == ".toml":
			files = append(files, path)
		case slices.Contains([]string{".txt", ".json", ".yaml", ".yml"}, extension):
			problem = fmt.Errorf("%s is not read: entries for programs go in files that end in .toml", path)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for path, last := range s.readings {
		if last.good != nil && filepath.Dir(path) == s.programsFolder() {
			files = append(files, path)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), problem
}

// programs returns the user's entries. With an error, it still holds the last good ones.
func (s *Store) programs() (all []approval.Programs, problem error) {
	files, problem := s.programFiles()
	for _, path := range files {
		parse := func(data []byte, good programFile) (programFile, error) {
			parsed, err := approval.ParsePrograms("programs/"+filepath.Base(path), string(textfile.Decode(data)))
			if err != nil {
				return good, err
			}
			return programFile{parsed}, nil
		}
		file, err := source[programFile]{path: path, parse: parse}.load(s)
		all, problem = append(all, file.Programs), cmp.Or(problem, err)
	}
	return all, problem
}
