package api

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"bezel/internal/folder"
	"bezel/terminal/process"
)

// Listener is the lock and the socket of Bezel's folder. The lock goes with its process, so a socket found without it is stale.
type Listener struct {
	dir    string
	server *http.Server

	lock       *flock.Flock
	socket     *net.UnixListener
	socketFile fs.FileInfo
}

// Take takes the lock and the socket, unless another bridge has them. Callers wait until Serve.
func Take(dir string) (*Listener, error) {
	l := &Listener{dir: dir, server: &http.Server{
		ReadHeaderTimeout: 10 * time.Second,
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, peerKey{}, peerOf(conn))
		},
	}}
	if err := private(dir); err != nil {
		return nil, err
	}
	if err := l.takeLock(); err != nil {
		return nil, err
	}
	if err := l.listen(); err != nil {
		return nil, errors.Join(err, l.Release())
	}
	return l, nil
}

func private(dir string) error {
	return errors.Join(folder.Make(dir), folder.Own(dir), os.Chmod(dir, 0o700))
}

func (l *Listener) takeLock() error {
	// A client that looks for a bridge holds the lock for an instant.
	ctx, cancel := context.WithTimeout(context.Background(), 250*time.Millisecond)
	defer cancel()
	lock := flock.New(folder.Lock(l.dir))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		holder, _ := folder.Holder(l.dir)
		return fmt.Errorf("a bridge%s is already running, in the app or as bezel serve; quit that one first", holder)
	} else if err != nil {
		return fmt.Errorf("cannot start the bridge: %w", err)
	}
	if l.lock != nil {
		_ = l.lock.Close() // its file has been deleted
	}
	l.lock = lock
	_ = os.WriteFile(lock.Path(), fmt.Appendln(nil, os.Getpid()), 0o600) // without it, messages only lack the number
	return nil
}

func (l *Listener) listen() error {
	path := folder.Socket(l.dir)
	if err := private(filepath.Dir(path)); err != nil {
		return err
	}
	_ = os.Remove(path) // if it stays, listening says why
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return err
	}
	if l.socket != nil {
		l.socket.SetUnlinkOnClose(false) // the path is the new one's
		_ = l.socket.Close()             // its connections go on
	}
	l.socket = socket
	l.socketFile, err = os.Stat(path)
	return err
}

// Serve starts answering.
func (l *Listener) Serve(handler http.Handler) {
	l.server.Handler = handler
	l.accept()
}

func (l *Listener) accept() {
	socket := l.socket
	go func() { _ = l.server.Serve(socket) }() // it returns when the socket is closed
}

// Tend takes the lock and the socket again if their files have been deleted, and reports whether it listened anew.
// It leaves a folder that has gone altogether.
func (l *Listener) Tend() (renewed bool, err error) {
	_ = os.Remove(folder.Stalled(l.dir)) // hooks may wait for this bridge again
	held, _ := l.lock.Stat()
	if !isAt(held, l.lock.Path()) {
		if err := l.takeLock(); err != nil {
			return false, err
		}
	}
	if isAt(l.socketFile, folder.Socket(l.dir)) {
		return false, nil
	}
	if err := l.listen(); err != nil {
		return false, fmt.Errorf("the bridge's socket has gone, so agents go by their own rules: %w", err)
	}
	l.accept()
	return true, nil
}

func isAt(file fs.FileInfo, path string) bool {
	now, err := os.Stat(path)
	return err == nil && os.SameFile(file, now)
}

// Close hangs up on everyone.
func (l *Listener) Close() error {
	err := l.server.Close()
	_ = l.socket.Close() // the server has done so, if it got to use it
	return err
}

// Release lets another bridge start.
func (l *Listener) Release() error { return l.lock.Close() }

type peerKey struct{}

// peer is who is at the other end of a connection.
type peer struct {
	pid      int
	sameUser bool
}

func peerOf(conn net.Conn) (p peer) {
	if raw, err := conn.(*net.UnixConn).SyscallConn(); err == nil {
		_ = raw.Control(func(socket uintptr) { // on any failure the peer stays a stranger
			pid, uid, err := process.Peer(socket)
			p = peer{pid, err == nil && uid == os.Getuid()}
		})
	}
	return p
}
