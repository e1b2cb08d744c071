// Package bounded runs work that may never return, such as reading a folder that is blocked, without its holding anyone for long.
package bounded

import (
	"sync"
	"time"
)

// Wait reports whether a channel closes within a limit.
func Wait(done <-chan struct{}, limit time.Duration) bool {
	select {
	case <-done:
		return true
	default:
	}
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case <-done:
		return true
	case <-timer.C:
		return false
	}
}

// WaitAll reports whether all of some channels close within one limit.
func WaitAll(list []<-chan struct{}, limit time.Duration) bool {
	deadline := time.Now().Add(limit)
	for _, done := range list {
		if !Wait(done, time.Until(deadline)) {
			return false
		}
	}
	return true
}

// Chores is the work that goes on in the background.
type Chores struct {
	mu      sync.Mutex
	closed  bool
	running sync.WaitGroup
}

// Begin counts work that its caller does, until end is called. Once the chores are closed, none may begin.
func (c *Chores) Begin() (end func(), ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, false
	}
	c.running.Add(1)
	return c.running.Done, true
}

// Go starts work, and returns a channel that closes when it has ended. Once the chores are closed, the work is dropped.
func (c *Chores) Go(work func()) <-chan struct{} {
	done := make(chan struct{})
	end, ok := c.Begin()
	if !ok {
		close(done)
		return done
	}
	go func() {
		defer end()
		defer close(done)
		work()
	}()
	return done
}

// Close refuses new work, and reports whether that under way ended within a limit.
func (c *Chores) Close(limit time.Duration) bool {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	done := make(chan struct{})
	go func() {
		c.running.Wait()
		close(done)
	}()
	return Wait(done, limit)
}

// Job is a chore that runs once at a time. However often it is started during a run, one more run follows.
type Job struct {
	chores *Chores
	work   func()

	mu      sync.Mutex
	last    <-chan struct{} // closes when the latest run, begun or not, has ended
	queued  bool            // that run has not begun
	started time.Time       // of the run under way
}

// Job returns a job that has not been started.
func (c *Chores) Job(work func()) *Job { return &Job{chores: c, work: work} }

// Start returns a channel that closes when a run that begins from now on has ended.
func (j *Job) Start() <-chan struct{} {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.queued {
		return j.last
	}
	previous := j.last
	j.queued = true
	j.last = j.chores.Go(func() {
		if previous != nil {
			<-previous
		}
		j.mu.Lock()
		j.queued, j.started = false, time.Now()
		j.mu.Unlock()
		j.work()
		j.mu.Lock()
		j.started = time.Time{}
		j.mu.Unlock()
	})
	return j.last
}

// Busy returns how long the run under way has taken so far.
func (j *Job) Busy() time.Duration {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.started.IsZero() {
		return 0
	}
	return time.Since(j.started)
}
