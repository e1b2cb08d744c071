package client

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"bezel/bridge/wire"
	"bezel/internal/folder"
)

// patience is how long a bridge may take. One that is stopped or stuck must not hold an agent up.
type patience struct {
	toBegin  time.Duration // until it shows that it is running
	toAnswer time.Duration // from then, until its answer starts
}

var (
	usual   = patience{8 * time.Second, time.Minute}
	ofAHook = patience{8 * time.Second, 8 * time.Second}
	// Once one hook has waited in vain, the others only look.
	afterAStall = patience{250 * time.Millisecond, 8 * time.Second}
)

// inFlight is how much sooner than its caller the bridge gives up on a call, so that it never begins one that was reported as failed.
const inFlight = 100 * time.Millisecond

// errStalled says that a bridge holds its lock and does not answer.
var errStalled = errors.New("is not answering; it may be stopped")

func (c Client) stalled() error {
	holder, _ := folder.Holder(c.Dir)
	return fmt.Errorf("the bridge%s %w", holder, errStalled)
}

// Connection is for one call.
type Connection struct {
	Client
	early socket
}

// Connect starts a connection if it can do so at once, so that the bridge wakes while the caller prepares its call.
func (c Client) Connect() Connection {
	early, _ := connect(folder.Socket(c.Dir)) // the call tries again, and says why it failed
	return Connection{c, early}
}

// open sends a request. The connection closes with the body or the context.
// It speaks HTTP/1.0 itself, since linking net/http would slow the start of every hook.
func (c Connection) open(ctx context.Context, wait patience, method, path string, body any) (io.ReadCloser, error) {
	var data []byte
	var err error
	if body != nil {
		data, err = json.Marshal(body)
	}
	if err != nil {
		return nil, err
	}
	deadline := time.Now().Add(wait.toBegin)
	conn := c.early
	if conn.File == nil {
		conn, err = c.dial(deadline)
	}
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	head := fmt.Appendf(nil, "%s %s HTTP/1.0\r\n%s: %d\r\nContent-Length: %d\r\n\r\n",
		method, path, wire.DeadlineHeader, deadline.Add(-inFlight).UnixMilli(), len(data))
	reply, err := c.exchange(conn, append(head, data...), deadline, wait.toAnswer)
	if err != nil {
		stop()
		conn.Close()
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{reply, conn}, nil
}

// exchange returns the body of a success.
func (c Client) exchange(conn socket, request []byte, deadline time.Time, toAnswer time.Duration) (io.Reader, error) {
	reply, status := bufio.NewReader(conn), ""
	conn.limit(max(time.Until(deadline), inFlight))
	_, err := conn.Write(request)
	if err == nil {
		status, err = readHead(reply)
	}
	if timedOut(err) {
		return nil, c.stalled()
	}
	if err == nil && strings.HasPrefix(status, "102 ") {
		conn.limit(toAnswer)
		// The first use of a type costs encoding/json more than the decoding, so it happens while the bridge works.
		_ = json.Unmarshal([]byte(`{"reply":{"decision":""}}`), &wire.HookLine{})
		status, err = readHead(reply)
	}
	switch {
	case timedOut(err):
		return nil, fmt.Errorf("the bridge is still at work on this after %v; a disk may be slow", toAnswer)
	case err != nil:
		return nil, errEnded
	case !strings.HasPrefix(status, "200 "):
		failure := wire.Failure{Error: status}
		_ = json.NewDecoder(reply).Decode(&failure) // the status stands in
		return nil, errors.New(failure.Error)
	}
	conn.limit(0)
	return reply, nil
}

var errEnded = errors.New("the bridge stopped before it answered")

// readHead returns a status, such as "200 OK", and passes over the headers.
func readHead(reply *bufio.Reader) (status string, err error) {
	line, err := reply.ReadString('\n')
	_, status, _ = strings.Cut(strings.TrimSpace(line), " ")
	for err == nil && line != "\r\n" {
		line, err = reply.ReadString('\n')
	}
	return status, err
}

// dial keeps trying while a bridge holds the lock: its queue may be full, or it may be starting or about to listen again.
func (c Client) dial(deadline time.Time) (socket, error) {
	path := folder.Socket(c.Dir)
	for {
		conn, err := connect(path)
		if err == nil {
			return conn, nil
		}
		if _, held := folder.Holder(c.Dir); !held {
			return socket{}, ErrDown
		}
		if time.Until(deadline) < 2*inFlight {
			return socket{}, c.stalled()
		}
		time.Sleep(5 * time.Millisecond)
	}
}
