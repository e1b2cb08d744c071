// Package journal is the one writer of the history and of the diagnostic log.
package journal

import (
	"bytes"
	"errors"
	"log/slog"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"bezel/approval/secrets"
	"bezel/bridge/history"
	"bezel/bridge/internal/bounded"
	"bezel/internal/folder"
)

// patience is how long anyone waits for a write. It goes on without them.
const patience = 2 * time.Second

// Journal writes in the order in which it is given things, from a goroutine of its own.
type Journal struct {
	Log *slog.Logger

	history history.Log
	logFile *lumberjack.Logger
	writes  chan func()
	closed  chan struct{}
}

// Open starts the journal of Bezel's folder.
func Open(dir string) *Journal {
	j := &Journal{
		history: history.Log{Dir: dir}, logFile: &lumberjack.Logger{Filename: folder.Log(dir), MaxSize: 1, MaxBackups: 1},
		writes: make(chan func(), 4000), closed: make(chan struct{}),
	}
	j.Log = slog.New(slog.NewTextHandler(logWriter{j}, nil))
	go j.run()
	return j
}

func (j *Journal) run() {
	for {
		select {
		case write := <-j.writes:
			write()
		case <-j.closed:
			return
		}
	}
}

func (j *Journal) enqueue(write func()) bool {
	select {
	case <-j.closed:
		return false
	default:
	}
	select {
	case j.writes <- write:
		return true
	default:
		return false
	}
}

// Record adds an entry to the history. It waits for the write, so that whoever hears of a decision next finds it there.
func (j *Journal) Record(entry history.Entry) error {
	var err error
	done := make(chan struct{})
	queued := j.enqueue(func() {
		defer close(done)
		err = j.history.Append(entry)
	})
	if !queued || !bounded.Wait(done, patience) {
		return errors.New("cannot write the history in time: its disk is slow")
	}
	return err
}

// Close ends the journal, once what it has been given is written.
func (j *Journal) Close() {
	closing := j.enqueue(func() {
		_ = j.logFile.Close() // there is nowhere left to say so
		close(j.closed)
	})
	if closing {
		bounded.Wait(j.closed, patience)
	}
}

type logWriter struct{ *Journal }

// Write never waits, and drops a line that cannot be written: the log is for diagnosis only.
func (w logWriter) Write(line []byte) (int, error) {
	const longest = 8000
	kept := string(bytes.TrimSpace(line[:min(len(line), longest)]))
	w.enqueue(func() { _, _ = w.logFile.Write([]byte(secrets.Redact(kept) + "\n")) })
	return len(line), nil
}
