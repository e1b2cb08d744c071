package history

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Filter picks entries. What it leaves empty passes all.
type Filter struct {
	Gem     string // its root, or its name
	Agent   string
	Shard   string // the start or the end of its id
	Since   time.Time
	Outcome Outcome
	Search  string // in any letter case
}

// Passes reports whether the filter picks an entry.
func (f Filter) Passes(e Entry) bool {
	found := func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(f.Search)) }
	return (f.Gem == "" || f.Gem == e.Gem || strings.EqualFold(f.Gem, filepath.Base(e.Gem))) &&
		(f.Agent == "" || f.Agent == e.Agent) &&
		(strings.HasPrefix(e.Shard, f.Shard) || strings.HasSuffix(e.Shard, f.Shard)) &&
		(f.Outcome == "" || f.Outcome == e.Outcome) && !e.Time.Before(f.Since) &&
		(f.Search == "" || slices.ContainsFunc([]string{e.Target, e.Tool, e.Reason, e.Task, e.Branch}, found))
}

// Outcomes lists them all.
func Outcomes() []Outcome {
	return []Outcome{Allowed, Denied, Unasked, Stopped, Answered, Interrupted, Expired, HandedBack, Found}
}

// Words names an outcome for people.
func (o Outcome) Words() string {
	if o == HandedBack {
		return "left to the agent"
	}
	return string(o)
}

// ParseOutcome reads an outcome as it is stored or shown, or by its first word.
func ParseOutcome(text string) (Outcome, error) {
	typed := strings.ToLower(strings.Join(strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" -_", c) }), " "))
	var names []string
	for _, o := range Outcomes() {
		if strings.HasPrefix(string(o)+" ", typed+" ") || strings.HasPrefix(o.Words()+" ", typed+" ") {
			return o, nil
		}
		names = append(names, o.Words())
	}
	return "", fmt.Errorf("%q is not an outcome: use %s", text, strings.Join(names, ", "))
}

// ParseSince reads a time ago, a day, a time of day or both.
func ParseSince(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	typed := strings.ToLower(text)
	year, month, day := now.Date()
	if back := slices.Index([]string{"today", "yesterday"}, typed); back >= 0 {
		return time.Date(year, month, day-back, 0, 0, 0, 0, now.Location()), nil
	}
	for unit, days := range map[string]int{"d": 1, "w": 7} {
		count, err := strconv.ParseUint(strings.TrimSuffix(typed, unit), 10, 16)
		if err == nil && strings.HasSuffix(typed, unit) {
			return now.AddDate(0, 0, -days*int(count)), nil
		}
	}
	if ago, err := time.ParseDuration(typed); err == nil && ago >= 0 {
		return now.Add(-ago), nil
	}
	if clock, err := time.Parse("15:04", text); err == nil {
		at := time.Date(year, month, day, clock.Hour(), clock.Minute(), 0, 0, now.Location())
		if at.After(now) {
			at = at.AddDate(0, 0, -1)
		}
		return at, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time: use 90m, 2h, 3d, today, 14:30 or 2026-12-24", text)
}
