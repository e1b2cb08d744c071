// Package client talks to the bridge. It is all of the bridge that the hook and most commands import.
package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"

	"bezel/agents/adapter"
	"bezel/bridge/wire"
	"bezel/internal/folder"
)

// ErrDown says that no bridge is listening.
var ErrDown = errors.New("the bridge is not running: open Bezel, or run bezel serve")

// Client reaches the bridge of one folder.
type Client struct{ Dir string }

func call[T any](c Client, method, path string, body any) (result T, err error) {
	reply, err := Connection{Client: c}.open(context.Background(), usual, method, path, body)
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

// Dismiss clears a denial.
func (c Client) Dismiss(id int) error {
	return c.do("POST", fmt.Sprintf("/v1/denials/%d/dismiss", id), nil)
}

// DismissLoss clears the panel about work that was lost.
func (c Client) DismissLoss(id int) error {
	return c.do("POST", fmt.Sprintf("/v1/losses/%d/dismiss", id), nil)
}

// Settle has the bridge record what the calls that are open in a gem have changed so far.
func (c Client) Settle(gem string) error {
	return c.do("POST", "/v1/checkpoints/settle", wire.Gem{Root: gem})
}

// Announce has a running bridge tell the agents of an undo, by the id of its checkpoint.
func (c Client) Announce(id int) error {
	return unlessDown(c.do("POST", fmt.Sprintf("/v1/checkpoints/%d/announce", id), nil))
}

// SetShardMode sets or removes a session override.
func (c Client) SetShardMode(id string, mode wire.ShardMode) error {
	return c.do("POST", "/v1/shards/"+url.PathEscape(id)+"/mode", mode)
}

// Withdraw takes back something that was allowed for a shard's run.
func (c Client) Withdraw(id, grant string) error {
	return c.do("POST", "/v1/shards/"+url.PathEscape(id)+"/withdraw", wire.Withdrawal{Grant: grant})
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

// Events is View for a viewer, and Listen for anyone else.
func (c Client) Events(ctx context.Context, viewer bool) (<-chan wire.Event, error) {
	if viewer {
		return c.View(ctx)
	}
	return c.Listen(ctx)
}

// Listen subscribes to the event stream. The channel closes with the context, or when the bridge ends the stream.
func (c Client) Listen(ctx context.Context) (<-chan wire.Event, error) {
	return c.subscribe(ctx, "/v1/events")
}

// View is Listen for a caller that shows cards to a person, so that there is somebody to ask.
func (c Client) View(ctx context.Context) (<-chan wire.Event, error) {
	return c.subscribe(ctx, "/v1/events?viewer")
}

// Relay is View for a caller that takes this machine's own cards to another.
func (c Client) Relay(ctx context.Context) (<-chan wire.Event, error) {
	return c.subscribe(ctx, "/v1/events?viewer&relay")
}

func (c Client) subscribe(ctx context.Context, path string) (<-chan wire.Event, error) {
	stream, err := Connection{Client: c}.open(ctx, usual, "GET", path, nil)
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
	return c.Connect().Hook(ctx, hook, held)
}

// Hook is the client's, on this connection.
func (c Connection) Hook(ctx context.Context, hook wire.Hook, held func(wire.Held)) (adapter.Reply, error) {
	wait := ofAHook
	if _, err := os.Lstat(folder.Stalled(c.Dir)); err == nil {
		wait = afterAStall
	}
	stream, err := c.open(ctx, wait, "POST", "/v1/hook", hook)
	if errors.Is(err, errStalled) {
		_ = os.WriteFile(folder.Stalled(c.Dir), nil, 0o600) // without it the next hook only waits longer
	}
	if err != nil {
		return adapter.Reply{}, err
	}
	defer stream.Close()
	for lines := json.NewDecoder(stream); ; {
		var line wire.HookLine
		switch err := lines.Decode(&line); {
		case err != nil:
			return adapter.Reply{}, errEnded
		case line.Reply != nil:
			return *line.Reply, nil
		case line.Held != nil:
			held(*line.Held)
		}
	}
}
