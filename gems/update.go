package gems

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"bezel/internal/folder"
	"bezel/internal/textfile"
)

// lockWait is how long a change waits for another process's.
const lockWait = 5 * time.Second

// update changes a file. It refuses one whose rules are out of reach, since the result would lack them for good.
func (f source[T]) update(s *Store, change func(data []byte) ([]byte, error)) error {
	_, err := f.load(s)
	for errors.Is(err, errGap) { // which ends within editorGap
		time.Sleep(50 * time.Millisecond)
		_, err = f.load(s)
	}
	return f.overwrite(s, func(data []byte) ([]byte, error) {
		if _, err := f.load(s); errors.Is(err, errLost) {
			return nil, err
		}
		return change(data)
	})
}

// overwrite changes a file under a lock that every Bezel process takes, so that no change is lost to another.
func (f source[T]) overwrite(s *Store, change func(data []byte) ([]byte, error)) error {
	lock, mode := "write.lock", fs.FileMode(0o600)
	if f.gem != "" { // a gem's disk may be slow, which must not hold up a change to the user's rules
		lock, mode = "project.lock", 0o644
	}
	unlock, err := s.lock(lock)
	if err != nil {
		return fmt.Errorf("cannot write %s, which is left as it was: %w", f.path, err)
	}
	defer unlock()
	for range 3 { // an editor may save meanwhile
		err = f.replace(s, change, mode)
		if !errors.Is(err, textfile.ErrChanged) {
			break
		}
	}
	return err
}

func (f source[T]) replace(s *Store, change func(data []byte) ([]byte, error), mode fs.FileMode) error {
	data, err := textfile.Read(f.path)
	if err != nil {
		return err
	}
	changed, err := change(data)
	if err != nil {
		return fmt.Errorf("%s is left as it was: %w", f.path, err)
	}
	if bytes.Equal(changed, data) {
		return nil
	}
	if err := textfile.Replace(f.path, data, changed, mode); err != nil {
		return err
	}
	if written := f.read(s, reading{}); written.unsaved {
		_ = f.keep(s, written) // the change is made; a bridge that cannot copy it says so
	}
	return nil
}

func (s *Store) lock(name string) (unlock func(), err error) {
	if err := folder.Make(s.Dir); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(s.Dir, name))
	_, err = lock.TryLockContext(ctx, 5*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("another process has held %s for %v", lock.Path(), lockWait)
	}
	return func() { _ = lock.Close() }, err // it goes with the process at the latest
}

// Sweep removes the temporary files that killed writers left in Bezel's folder.
func (s *Store) Sweep() {
	for _, name := range []string{".", "last-good", "sessions", "git-hooks", "installed", "bin"} {
		textfile.Sweep(filepath.Join(s.Dir, name), "*")
	}
}
