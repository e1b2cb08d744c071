package bridge

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"bezel/internal/folder"
	"bezel/terminal/process"
)

// Listener is the bridge's socket, with the lock that makes it the only one.
type Listener struct {
	socket net.Listener
	lock   *flock.Flock
}

// Listen takes the socket of a folder. The lock goes with its process, so a socket found without it is stale.
func Listen(dir string) (*Listener, error) {
	path := folder.Socket(dir)
	for _, private := range []string{dir, filepath.Dir(path)} {
		if err := errors.Join(folder.Make(private), folder.Own(private), os.Chmod(private, 0o700)); err != nil {
			return nil, err
		}
	}
	lock := flock.New(filepath.Join(dir, "bridge.lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot start the bridge: %w", err)
	} else if !locked {
		return nil, errors.New("a bridge is already running, in the app or as bezel serve; quit that one first")
	}
	_ = os.Remove(path) // if it stays, listening says why
	socket, err := net.Listen("unix", path)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return &Listener{socket, lock}, nil
}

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

// Serve answers on the socket until the context ends. Hooks that are waiting then get no decision.
func (b *Bridge) Serve(ctx context.Context, listener *Listener) error {
	defer listener.lock.Close()
	server := &http.Server{
		Handler:           b.routes(),
		ReadHeaderTimeout: 10 * time.Second,
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, peerKey{}, peerOf(conn))
		},
	}
	stop := context.AfterFunc(ctx, func() { _ = server.Close() })
	defer stop()
	if err := server.Serve(listener.socket); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
