// Package client talks to the bridge. It is all of the bridge that the hook and most commands import.
package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"syscall"
	"time"

	"bezel/agents/adapter"
	"bezel/bridge/wire"
	"bezel/internal/folder"
)

// ErrDown says that no bridge is listening.
var ErrDown = errors.New("the bridge is not running: open Bezel, or run bezel serve")

// Client reaches the bridge of one folder.
type Client struct{ Dir string }

// patience is how long a bridge may take to start answering. One that is stopped or stuck must not hold an agent up.
const patience = 8 * time.Second

// open sends a request on a connection of its own, which closes with the body or the context.
func (c Client) open(ctx context.Context, method, path string, body any) (io.ReadCloser, error) {
	var data []byte
	if body != nil {
		var err error
		if data, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://bezel"+path, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	conn, err := c.dial()
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	var response *http.Response
	if err = errors.Join(conn.SetDeadline(time.Now().Add(patience)), request.Write(conn)); err == nil {
		response, err = http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // closing the connection ends it
	}
	if err == nil && response.StatusCode != http.StatusOK {
		failure := wire.Failure{Error: response.Status}
		_ = json.NewDecoder(response.Body).Decode(&failure) // the status stands in
		err = errors.New(failure.Error)
	} else if err != nil {
		err = fmt.Errorf("the bridge did not answer: %w", err)
	}
	if err = errors.Join(err, conn.SetDeadline(time.Time{})); err != nil {
		stop()
		conn.Close()
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{response.Body, conn}, nil
}

func (c Client) dial() (net.Conn, error) {
	path := folder.Socket(c.Dir)
	// A full queue of connections refuses at once, and only for a moment.
	for start := time.Now(); folder.Own(path) == nil; time.Sleep(5 * time.Millisecond) {
		conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path, Net: "unix"})
		if err == nil {
			return conn, nil
		} else if !errors.Is(err, syscall.EAGAIN) || time.Since(start) > patience {
			break
		}
	}
	return nil, ErrDown
}

func call[T any](c Client, method, path string, body any) (result T, err error) {
	reply, err := c.open(context.Background(), method, path, body)
	if err != nil {
		return result, err
	}
	defer reply.Close()
	err = json.NewDecoder(reply).Decode(&result)
	return result, err
}

func (c Client) do(method, path string, body any) error {
	_, err := call[wire.Result](c, method, path, body)
	return err
}

// State returns the bridge's state, without the calls themselves.
func (c Client) State() (wire.State, error) { return call[wire.State](c, "GET", "/v1/state", nil) }

// Request returns one request with its call.
func (c Client) Request(id int) (wire.Request, error) {
	return call[wire.Request](c, "GET", fmt.Sprintf("/v1/pending/%d", id), nil)
}

// Decide answers a request.
func (c Client) Decide(id int, answer wire.Answer) (wire.Result, error) {
	return call[wire.Result](c, "POST", fmt.Sprintf("/v1/pending/%d", id), answer)
}

// AllowAll allows the routine ones among exactly these requests.
func (c Client) AllowAll(ids []int) (wire.Batch, error) {
	return call[wire.Batch](c, "POST", "/v1/allow-all", wire.Batch{IDs: ids})
}

// Retry lets a denied call through once.
func (c Client) Retry(id int) error {
	return c.do("POST", fmt.Sprintf("/v1/denials/%d/retry", id), nil)
}

// SetShardMode sets or removes a session override.
func (c Client) SetShardMode(id string, mode wire.ShardMode) error {
	return c.do("POST", "/v1/shards/"+url.PathEscape(id)+"/mode", mode)
}

// Report passes on what a worker tells its lead.
func (c Client) Report(report wire.Report) (wire.Result, error) {
	return call[wire.Result](c, "POST", "/v1/reports", report)
}

// RequirePerson returns an error if a running bridge finds that this process descends from an agent.
func (c Client) RequirePerson() error { return unlessDown(c.do("GET", "/v1/person", nil)) }

// Refresh has a running bridge apply a change of policy before it returns.
func (c Client) Refresh() error { return unlessDown(c.do("POST", "/v1/refresh", nil)) }

func unlessDown(err error) error {
	if errors.Is(err, ErrDown) {
		return nil
	}
	return err
}

// Events subscribes to the event stream. The channel closes with the context, or when the bridge ends the stream.
func (c Client) Events(ctx context.Context, viewer bool) (<-chan wire.Event, error) {
	path := "/v1/events"
	if viewer {
		path += "?viewer"
	}
	stream, err := c.open(ctx, "GET", path, nil)
	if err != nil {
		return nil, err
	}
	events := make(chan wire.Event)
	go func() {
		defer close(events)
		defer stream.Close()
		for lines := bufio.NewReader(stream); ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				return
			}
			var event wire.Event
			if data, ok := bytes.CutPrefix(line, []byte("data: ")); ok && json.Unmarshal(data, &event) == nil {
				select {
				case events <- event:
				case <-ctx.Done():
				}
			}
		}
	}()
	return events, nil
}

// Hook sends an event and waits for its reply. If the request must wait, held is called first.
func (c Client) Hook(ctx context.Context, hook wire.Hook, held func(wire.Held)) (adapter.Reply, error) {
	stream, err := c.open(ctx, "POST", "/v1/hook", hook)
	if err != nil {
		return adapter.Reply{}, err
	}
	defer stream.Close()
	for lines := json.NewDecoder(stream); ; {
		var line wire.HookLine
		switch err := lines.Decode(&line); {
		case err != nil:
			return adapter.Reply{}, errors.New("the bridge stopped before it answered")
		case line.Reply != nil:
			return *line.Reply, nil
		case line.Held != nil:
			held(*line.Held)
		}
	}
}
