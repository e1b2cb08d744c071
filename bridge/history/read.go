package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"iter"
	"os"
	"slices"
)

// Read returns the last entries, oldest first; with no limit, all of them. A line that is not whole is passed over.
func Read(dir string, limit int) ([]Entry, error) { return Filter{}.Read(dir, limit) }

// Read returns the last entries that pass the filter, oldest first.
func (f Filter) Read(dir string, limit int) ([]Entry, error) {
	entries := []Entry{}
	for entry, err := range f.Backward(dir) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
		if len(entries) == limit {
			break
		}
	}
	slices.Reverse(entries)
	return entries, nil
}

// Backward yields the entries that pass the filter, the newest first. It holds little of the files at a time.
func (f Filter) Backward(dir string) iter.Seq2[Entry, error] {
	// A clock can be set back, so a few old entries do not yet show that all before them are.
	const tolerated = 200
	return func(yield func(Entry, error) bool) {
		older, current := files(dir)
		tooOld, more := 0, true
		take := func(line []byte) bool {
			var entry Entry
			switch {
			case json.Unmarshal(bytes.TrimPrefix(line, []byte("\ufeff")), &entry) != nil:
			case entry.Time.Before(f.Since):
				tooOld++
				more = tooOld < tolerated
			case f.Passes(entry):
				tooOld, more = 0, yield(entry, nil)
			}
			return more
		}
		for _, path := range []string{current, older} {
			err := linesBackward(path, take)
			if err != nil {
				yield(Entry{}, err)
			}
			if err != nil || !more {
				return
			}
		}
	}
}

func linesBackward(path string, take func(line []byte) bool) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var unread []byte // the start of which has yet to be read
	for end := info.Size(); end > 0; {
		block := make([]byte, min(end, 256<<10))
		end -= int64(len(block))
		_, err = file.ReadAt(block, end)
		if err != nil {
			return err
		}
		unread = slices.Concat(block, unread)
		for at := bytes.LastIndexByte(unread, '\n'); at >= 0; at = bytes.LastIndexByte(unread, '\n') {
			if !take(unread[at+1:]) {
				return nil
			}
			unread = unread[:at]
		}
	}
	take(unread)
	return nil
}
