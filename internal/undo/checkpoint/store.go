// Package checkpoint keeps what it takes to put a tree back as it was before a call: the commit, and copies of what git does not have.
package checkpoint

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"bezel/approval/disk"
	"bezel/gems"
	"bezel/internal/folder"
	"bezel/internal/textfile"
)

// format is that of the records. docs/undo.md describes the store.
const format = 1

// Store is one user's checkpoints. Several processes may use its folder at once.
type Store struct {
	gems *gems.Store
	dir  string
	own  string // Bezel's folder, resolved

	mu      sync.Mutex       // never held while the disk is used
	known   map[string]known // by path
	open    map[*Open]bool
	busy    map[*looker]time.Time // since when each has relied on copies that no record names yet
	size    int64                 // at the last pruning
	written int64                 // since
}

// In returns the store in Bezel's folder. It creates nothing.
func In(store *gems.Store) *Store {
	return &Store{
		gems: store, dir: filepath.Join(store.Dir, "checkpoints"), own: disk.Real(disk.OS{}, store.Dir),
		known: map[string]known{}, open: map[*Open]bool{}, busy: map[*looker]time.Time{},
	}
}

func (s *Store) folder(name string) string { return filepath.Join(s.dir, name) }

// temporary returns a new file, which is renamed into place once it is whole.
func (s *Store) temporary() (*os.File, error) {
	if err := os.MkdirAll(s.folder("tmp"), 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(s.folder("tmp"), "")
}

// place renames a temporary file, unless writing it failed. Nothing is flushed, which would cost more than all the rest:
// after a power cut, a copy is checked against its digest.
func (s *Store) place(file *os.File, path string, size int64, failure error) error {
	err := cmp.Or(failure, file.Close())
	if err == nil {
		err = cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.Rename(file.Name(), path))
	}
	if err != nil {
		_ = os.Remove(file.Name()) // pruning takes what is left
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.written += size
	return nil
}

func (s *Store) write(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	file, err := s.temporary()
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return s.place(file, path, int64(len(data)), err)
}

func read[T any](path string) (value T, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	var version struct{ Format int }
	err = cmp.Or(json.Unmarshal(textfile.Decode(data), &version), json.Unmarshal(textfile.Decode(data), &value))
	switch {
	case version.Format > format:
		return value, fmt.Errorf("%s: %w", path, errNewer)
	case err != nil || version.Format == 0:
		return value, fmt.Errorf("the checkpoint %s is damaged", path)
	}
	return value, nil
}

var errNewer = errors.New("a newer Bezel wrote this checkpoint: upgrade this one")

// lock takes a lock that other processes respect.
func (s *Store) lock(name string) (unlock func(), err error) {
	if err := cmp.Or(folder.Make(s.gems.Dir), os.MkdirAll(s.dir, 0o700)); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	lock := flock.New(s.folder(name))
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	return func() { _ = lock.Close() }, nil // it goes with the process at the latest
}

// Hold keeps pruning, recovery and any other undo away, until release is called.
func (s *Store) Hold() (release func(), err error) { return s.lock("store.lock") }

// stored is a record's file, whose name holds its id and its gem.
type stored struct {
	id  int
	gem string
}

func gemKey(gem Name) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(gem))) }

func (s *Store) recordFile(r stored) string {
	return filepath.Join(s.folder("records"), fmt.Sprintf("%d-%s.json", r.id, r.gem))
}

// index lists the records' files, the newest first.
func (s *Store) index() (list []stored) {
	entries, _ := os.ReadDir(s.folder("records")) // with no folder there are none
	for _, entry := range entries {
		number, gem, _ := strings.Cut(strings.TrimSuffix(entry.Name(), ".json"), "-")
		if id, err := strconv.Atoi(number); err == nil {
			list = append(list, stored{id, gem})
		}
	}
	slices.SortFunc(list, func(a, b stored) int { return b.id - a.id })
	return list
}

// add gives a record the next id, and stores it.
func (s *Store) add(r *Record) error {
	unlock, err := s.lock("id.lock")
	if err != nil {
		return err
	}
	defer unlock()
	text, _ := textfile.Read(s.folder("last-id")) // the records tell too
	last, err := strconv.Atoi(string(text))
	if err != nil {
		last = append(s.index(), stored{})[0].id
	}
	r.ID = last + 1
	if err := s.write(s.folder("last-id"), r.ID); err != nil {
		return err
	}
	return s.write(s.recordFile(stored{r.ID, gemKey(r.Gem)}), r)
}

// All yields a gem's records or, with no gem, everyone's; the newest first. One that cannot be read has only its id, and an error.
func (s *Store) All(gem string) iter.Seq2[Record, error] {
	key := gemKey(Name(gem))
	return func(yield func(Record, error) bool) {
		for _, file := range s.index() {
			if gem != "" && file.gem != key {
				continue
			}
			r, err := read[Record](s.recordFile(file))
			r.ID = file.id
			if !errors.Is(err, fs.ErrNotExist) && !yield(r, err) { // it may just have been pruned
				return
			}
		}
	}
}

// Get returns one record.
func (s *Store) Get(id int) (Record, error) {
	for _, file := range s.index() {
		if file.id == id {
			return read[Record](s.recordFile(file))
		}
	}
	return Record{}, fmt.Errorf("there is no checkpoint %d", id)
}
