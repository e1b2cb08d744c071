package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"bezel/bridge/internal/actor"
	"bezel/bridge/wire"
)

// exchange is one call of a route.
type exchange struct {
	*http.Request
	out   http.ResponseWriter
	pid   int
	actor func() actor.Actor // traced only if it is asked for, which spares every hook that cost
}

var errLate = errors.New("the bridge was not running in time, so it has done nothing")

// gate is what every call passes.
func (a API) gate(r route, out http.ResponseWriter, request *http.Request) {
	end, open := a.Chores.Begin()
	if !open {
		panic(http.ErrAbortHandler) // the bridge is closing, and hangs up on all
	}
	defer end()
	who, _ := request.Context().Value(peerKey{}).(peer)
	x := exchange{request, out, who.pid, sync.OnceValue(func() actor.Actor {
		if !who.sameUser {
			return actor.Actor{}
		}
		return a.Team.Identify(who.pid)
	})}
	// Escapes can make an event's JSON several times the size of its payload.
	request.Body = http.MaxBytesReader(out, request.Body, 8*wire.MaxPayload)

	var body any
	err := x.inTime()
	if err == nil && (r.needs != actor.Look || !who.sameUser) {
		err = x.actor().May(r.needs)
	}
	out.Header().Set("Content-Type", "application/json")
	if err == nil {
		body, err = r.handle(x)
	}
	if err != nil {
		if !errors.Is(err, wire.ErrNotFound) {
			a.Hub.Log.Info("a call on the socket failed", "route", r.pattern, "pid", who.pid, "error", err)
		}
		out.WriteHeader(status(err))
		body = wire.Failure{Error: err.Error()}
	}
	if body != nil {
		_ = json.NewEncoder(out).Encode(body) // the caller has gone
	}
}

// inTime refuses a call whose caller has given up on it, as happens while the bridge is stopped.
// Otherwise it tells a caller that set a deadline to wait for the result.
func (x exchange) inTime() error {
	deadline, err := strconv.ParseInt(x.Header.Get(wire.DeadlineHeader), 10, 64)
	if err != nil {
		return nil //nolint:nilerr // it set none
	}
	if time.Now().UnixMilli() > deadline {
		return errLate
	}
	x.out.WriteHeader(http.StatusProcessing)
	return nil
}

func status(err error) int {
	switch {
	case errors.Is(err, actor.ErrRefused):
		return http.StatusForbidden
	case errors.Is(err, wire.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, wire.ErrChanged):
		return http.StatusConflict
	case errors.Is(err, errLate):
		return http.StatusRequestTimeout
	}
	return http.StatusBadRequest
}

// with reads a route's body. All of it is read, since only then does the server notice a caller hanging up.
func with[T any](handle func(exchange, T) (any, error)) func(exchange) (any, error) {
	return func(x exchange) (any, error) {
		var body T
		data, err := io.ReadAll(x.Body)
		if err == nil {
			err = json.Unmarshal(data, &body)
		}
		if err != nil {
			return nil, fmt.Errorf("the body cannot be read: %w", err)
		}
		return handle(x, body)
	}
}

func (x exchange) id() int {
	id, _ := strconv.Atoi(x.PathValue("id")) // nothing has the id 0
	return id
}

func (x exchange) flush(format string, args ...any) error {
	if _, err := fmt.Fprintf(x.out, format, args...); err != nil {
		return err
	}
	return http.NewResponseController(x.out).Flush()
}
