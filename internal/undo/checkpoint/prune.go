package checkpoint

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"bezel/approval/disk"
	"bezel/gems"
)

// Due reports whether enough has been written that the store may be past its limit, or holds much that nothing needs.
func (s *Store) Due() bool {
	const much = 64 * megabyte
	settings, _ := s.gems.Settings() // a broken file is among the policy's faults
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.written > much || s.written > 0 && s.size+s.written > int64(settings.CheckpointStoreMB)*megabyte
}

// capacity is a little below the limit, so that a full store is not pruned after every call.
func capacity(settings gems.Settings) int64 {
	return int64(settings.CheckpointStoreMB) * megabyte / 100 * 97
}

// pruning is the copies that are needed so far, and the room that is left for more.
type pruning struct {
	copies map[string]fs.FileInfo // by digest
	needed map[string]bool
	room   int64
}

// claim marks some copies as needed if they fit, with a record of some size.
func (p *pruning) claim(size int64, digests []string) (fits bool) {
	digests = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(digests))), func(d string) bool { return p.needed[d] || p.copies[d] == nil })
	for _, digest := range digests {
		size += p.copies[digest].Size()
	}
	if size > p.room {
		return false
	}
	p.room -= size
	for _, digest := range digests {
		p.needed[digest] = true
	}
	return true
}

// Prune brings the store within its limits. The oldest records go first, and with them the copies that no other needs.
func (s *Store) Prune() error {
	if !disk.IsDir(disk.OS{}, s.dir) {
		return nil
	}
	release, err := s.Hold()
	if err != nil {
		return err
	}
	defer release()
	settings, broken := s.gems.Settings()
	limit, age := capacity(settings), time.Duration(settings.CheckpointDays)*24*time.Hour
	if broken != nil { // the user's limits may be far higher than those that stand in, so only what no record needs goes
		limit, age = math.MaxInt64, math.MaxInt64
	}
	inUseSince, current := s.inUse()
	p := pruning{copies: s.files("copies"), needed: map[string]bool{}, room: math.MaxInt64}
	for _, digests := range s.neededByOpen() {
		p.claim(0, digests)
	}
	p.room -= math.MaxInt64 - limit
	if err := s.pruneRecords(&p, age); err != nil {
		return err
	}
	for _, digest := range current {
		p.claim(0, []string{digest})
	}
	for digest := range p.copies {
		if !p.needed[digest] {
			removeUnlessSince(s.copyOf(digest), inUseSince)
		}
	}
	for name := range s.files("tmp") {
		removeUnlessSince(filepath.Join(s.folder("tmp"), name), inUseSince)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.size = limit - p.room
	return nil
}

// pruneRecords keeps the newest that fit. A damaged one goes with its age, and has no claim on any copy.
func (s *Store) pruneRecords(p *pruning, age time.Duration) error {
	full := false
	for _, file := range s.index() {
		path := s.recordFile(file)
		r, err := read[Record](path)
		info, unseen := os.Lstat(path)
		if errors.Is(err, errNewer) || unseen != nil {
			return cmp.Or(unseen, err)
		}
		var digests []string
		for _, change := range r.Changes {
			digests = append(digests, change.Before.Digest)
		}
		expired := time.Since(cmp.Or(r.Time, info.ModTime())) > age
		full = full || !expired && !p.claim(info.Size(), digests)
		if !full && !expired {
			continue
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

// inUse returns the time from which a copy may be about to be named, and the copies of files as they last stood.
func (s *Store) inUse() (since time.Time, current []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.written = 0
	maps.DeleteFunc(s.known, func(_ string, k known) bool { return time.Since(k.used) > 24*time.Hour })
	for _, k := range s.known {
		current = append(current, k.digest)
	}
	since = time.Now()
	for _, began := range s.busy {
		if began.Before(since) {
			since = began
		}
	}
	return since.Add(-12 * time.Millisecond), current // the disk's clock may lag
}

// neededByOpen lists the copies of each call that may be running, whichever process began it.
func (s *Store) neededByOpen() (needed [][]string) {
	var all [][]Entry
	s.mu.Lock()
	for o := range s.open {
		all = append(all, o.Entries)
	}
	s.mu.Unlock()
	for name := range s.files("open") {
		o, _ := read[Open](filepath.Join(s.folder("open"), name)) // it may just have been finished
		all = append(all, o.Entries)
	}
	for _, entries := range all {
		var digests []string
		for _, entry := range entries {
			digests = append(digests, entry.Digest)
		}
		needed = append(needed, digests)
	}
	return needed
}

// files returns those in one of the store's folders, at any depth, by name.
func (s *Store) files(folder string) map[string]fs.FileInfo {
	found := map[string]fs.FileInfo{}
	_ = filepath.Walk(s.folder(folder), func(_ string, info fs.FileInfo, _ error) error { // what cannot be seen stays
		if info != nil && !info.IsDir() {
			found[info.Name()] = info
		}
		return nil
	})
	return found
}

func removeUnlessSince(path string, since time.Time) {
	if info, err := os.Lstat(path); err == nil && info.ModTime().Before(since) {
		_ = os.Remove(path) // the next pruning tries again
	}
}
