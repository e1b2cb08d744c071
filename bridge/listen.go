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

// listen takes the socket of Bezel's folder and answers on it. The lock goes with its process, so a socket found without it is stale.
func (b *Bridge) listen() error {
	dir := b.store.Dir
	path := folder.Socket(dir)
	for _, private := range []string{dir, filepath.Dir(path)} {
		if err := errors.Join(folder.Make(private), folder.Own(private), os.Chmod(private, 0o700)); err != nil {
			return err
		}
	}
	b.lock = flock.New(filepath.Join(dir, "bridge.lock"))
	if locked, err := b.lock.TryLock(); err != nil {
		return fmt.Errorf("cannot start the bridge: %w", err)
	} else if !locked {
		return errors.New("a bridge is already running, in the app or as bezel serve; quit that one first")
	}
	_ = os.Remove(path) // if it stays, listening says why
	socket, err := net.Listen("unix", path)
	if err != nil {
		return errors.Join(err, b.lock.Close())
	}
	b.server = &http.Server{
		Handler:           b.routes(),
		ReadHeaderTimeout: 10 * time.Second,
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, peerKey{}, peerOf(conn))
		},
	}
	b.chores.Go(func() { _ = b.server.Serve(socket) }) // it returns when it is closed
	return nil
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
