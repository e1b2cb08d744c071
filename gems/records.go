package gems

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"bezel/internal/jsonfile"
	"bezel/internal/textfile"
)

// Record is what Bezel keeps about a gem outside it, where no clone can bring it along.
type Record struct {
	Root           string            `json:"-"`
	LastSeen       time.Time         `json:"lastSeen,omitzero"`
	ReadOnlyShell  *bool             `json:"readOnlyShell,omitempty"` // nil follows the global setting
	WatchEveryCall *bool             `json:"watchEveryCall,omitempty"`
	Trusted        map[string]string `json:"trusted,omitempty"` // a fingerprint for each part of each project file
	Never          bool              `json:"never,omitempty"`
	GuardEveryCall *bool             `json:"guardEveryCall,omitempty"`
	Checkpoints    *bool             `json:"checkpoints,omitempty"`
	Sandbox        *bool             `json:"sandbox,omitempty"`
}

type records struct {
	Version int               `json:"version"`
	Gems    map[string]Record `json:"gems"`
}

const recordsVersion = 1

func (s *Store) recordsFile() string { return filepath.Join(s.Dir, "gems.json") }

func (s *Store) records() source[records] {
	return source[records]{path: s.recordsFile(), parse: parseRecords}
}

func (r records) restricts() bool {
	for _, record := range r.Gems {
		if slices.ContainsFunc([]*bool{record.WatchEveryCall, record.GuardEveryCall, record.Sandbox}, func(on *bool) bool { return on != nil && *on }) {
			return true
		}
	}
	return false
}

// chosen reports whether the user has set anything for the gem.
func (r Record) chosen() bool {
	return r.ReadOnlyShell != nil || r.WatchEveryCall != nil || r.GuardEveryCall != nil || r.Checkpoints != nil || r.Sandbox != nil ||
		len(r.Trusted) > 0 || r.Never
}

func parseRecords(data []byte, good records) (records, error) {
	all := records{Version: recordsVersion}
	root, err := jsonfile.Parse(data)
	if err != nil {
		return good, err
	}
	if err := root.Decode(&all); err != nil {
		return good, root.Errorf("%w", err)
	}
	if all.Version > recordsVersion {
		return good, fmt.Errorf("a newer Bezel wrote it (format %d): upgrade this one", all.Version)
	}
	return all, nil
}

// Records lists the gems that Bezel knows, the most recent first.
func (s *Store) Records() ([]Record, error) {
	all, err := s.records().load(s)
	var list []Record
	for _, root := range slices.Sorted(maps.Keys(all.Gems)) {
		record := all.Gems[root]
		record.Root = root
		list = append(list, record)
	}
	slices.SortStableFunc(list, func(a, b Record) int { return b.LastSeen.Compare(a.LastSeen) })
	return list, err
}

// Record returns what is kept about one gem.
func (s *Store) Record(root string) (Record, error) {
	all, err := s.records().load(s)
	return all.Gems[root], err
}

// EditRecord changes what is kept about a gem.
func (s *Store) EditRecord(root string, change func(*Record)) error {
	return s.records().update(s, func(data []byte) ([]byte, error) {
		all, err := parseRecords(data, records{})
		if err != nil {
			return nil, err
		}
		if all.Gems == nil {
			all.Gems = map[string]Record{}
		}
		record := all.Gems[root]
		if record.Trusted == nil {
			record.Trusted = map[string]string{}
		}
		change(&record)
		all.Gems[root] = record
		maps.DeleteFunc(all.Gems, func(_ string, r Record) bool {
			return !r.chosen() && time.Since(r.LastSeen) > 90*24*time.Hour
		})
		data, err = json.MarshalIndent(all, "", "  ")
		return append(data, '\n'), err
	})
}

// Seen puts a gem among the recent ones.
func (s *Store) Seen(root string) error {
	textfile.Sweep(filepath.Split(filepath.Join(root, crystlFile)))
	if record, err := s.Record(root); err != nil || time.Since(record.LastSeen) < time.Minute {
		return nil //nolint:nilerr // a broken file is among the policy's faults
	}
	return s.EditRecord(root, func(r *Record) { r.LastSeen = time.Now().UTC().Truncate(time.Second) })
}
