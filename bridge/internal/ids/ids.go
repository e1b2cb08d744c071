// Package ids numbers requests and denials. No number is used twice, whatever becomes of the bridge.
package ids

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"bezel/bridge/history"
	"bezel/bridge/internal/bounded"
	"bezel/internal/textfile"
)

// block is how many ids are reserved on disk at a time. A bridge that is killed skips the rest of its block.
const block = 2000

// Counter hands out ids, and never waits for the disk to do so.
type Counter struct {
	path    string
	reserve *bounded.Job

	mu       sync.Mutex
	last     int
	reserved int  // the file holds at least this
	byClock  bool // the file could not be kept ahead
}

// Open goes on from the last id that any bridge of a folder may have used.
func Open(dir string, chores *bounded.Chores) *Counter {
	c := &Counter{path: filepath.Join(dir, "last-id")}
	c.last = c.stored(dir)
	c.reserve = chores.Job(c.reserveBlock)
	c.reserveBlock()
	return c
}

// fromClock is above every id that counting has reached, and above those of an earlier run that went by the clock.
func fromClock() int { return int(time.Now().UnixMilli()) }

func (c *Counter) stored(dir string) int {
	data, err := textfile.Read(c.path)
	if err == nil && data == nil {
		return afterHistory(dir)
	}
	last, err := strconv.Atoi(strings.TrimSpace(string(textfile.Decode(data))))
	if err != nil || last < 0 {
		return fromClock()
	}
	return last
}

// afterHistory serves a folder from before the file existed. Requests that were waiting then left no line.
func afterHistory(dir string) int {
	entries, err := history.Read(dir, 0)
	if err != nil {
		return fromClock()
	}
	last := 0
	for _, entry := range entries {
		last = max(last, entry.ID+block)
	}
	return last
}

func (c *Counter) write(id int) error { return textfile.Write(c.path, fmt.Appendln(nil, id), 0o600) }

func (c *Counter) reserveBlock() {
	c.mu.Lock()
	through, byClock := c.last+block, c.byClock
	c.mu.Unlock()
	if !byClock && c.write(through) == nil {
		c.mu.Lock()
		c.reserved = through
		c.mu.Unlock()
	}
}

// Next returns a new id.
func (c *Counter) Next() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.last >= c.reserved && !c.byClock {
		c.last, c.byClock = max(c.last, fromClock()), true
	}
	c.last++
	if c.last > c.reserved-block/2 && !c.byClock {
		c.reserve.Start()
	}
	return c.last
}

// Close gives back the rest of the block, so that the next run's ids follow on. The chores must have ended.
func (c *Counter) Close() {
	c.mu.Lock()
	last, byClock := c.last, c.byClock
	c.reserved = last
	c.mu.Unlock()
	if !byClock {
		_ = c.write(last) // otherwise the block is skipped
	}
}
