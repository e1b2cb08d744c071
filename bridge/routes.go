package bridge

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"

	"bezel/bridge/wire"
)

// exchange is one call of a route.
type exchange struct {
	*http.Request
	out http.ResponseWriter
	pid int
}

// route is one entry of the socket API. Unless it is open, no agent may call it.
type route struct {
	pattern string
	open    bool
	handle  func(exchange) (any, error)
}

func (b *Bridge) routes() http.Handler {
	done := func(err error) (any, error) { return wire.Result{}, err }
	mux := http.NewServeMux()
	for _, r := range []route{
		{"POST /v1/hook", true, b.serveHook},
		{"GET /v1/events", true, b.serveEvents},
		{"GET /v1/state", true, func(exchange) (any, error) { return b.listing(), nil }},
		{"GET /v1/pending", true, func(exchange) (any, error) { return b.listing().Requests, nil }},
		{"GET /v1/pending/{id}", true, b.serveRequest},
		{"POST /v1/pending/{id}", true, b.serveAnswer}, // open to a lead, and checked there
		{"POST /v1/reports", true, with(func(x exchange, report wire.Report) (any, error) { return b.report(report, x.pid) })},
		{"POST /v1/refresh", true, func(exchange) (any, error) { b.Refresh(); return done(nil) }},
		{"POST /v1/allow-all", false, with(func(_ exchange, batch wire.Batch) (any, error) { return b.AllowAll(batch.IDs), nil })},
		{"POST /v1/denials/{id}/retry", false, func(x exchange) (any, error) { return done(b.Dismiss(x.id(), true)) }},
		{"POST /v1/denials/{id}/dismiss", false, func(x exchange) (any, error) { return done(b.Dismiss(x.id(), false)) }},
		{"POST /v1/shards/{id}/mode", false, with(func(x exchange, set wire.ShardMode) (any, error) {
			return done(b.SetShardMode(x.PathValue("id"), set.Mode))
		})},
		{"GET /v1/person", false, func(exchange) (any, error) { return done(nil) }},
	} {
		mux.HandleFunc(r.pattern, func(out http.ResponseWriter, request *http.Request) { b.serve(r, out, request) })
	}
	return mux
}

// serve is the one gate that every call passes.
func (b *Bridge) serve(r route, out http.ResponseWriter, request *http.Request) {
	b.handling.RLock()
	defer b.handling.RUnlock()
	who, _ := request.Context().Value(peerKey{}).(peer)
	var body any
	var err error
	if !who.sameUser {
		err = fmt.Errorf("%w: this bridge is another user's", errRefused)
	} else if !r.open {
		err = b.requirePerson(who.pid)
	}
	out.Header().Set("Content-Type", "application/json")
	if err == nil {
		// Escapes can make an event's JSON several times the size of its payload.
		request.Body = http.MaxBytesReader(out, request.Body, 8*wire.MaxPayload)
		body, err = r.handle(exchange{request, out, who.pid})
	}
	switch {
	case errors.Is(err, errRefused):
		out.WriteHeader(http.StatusForbidden)
	case errors.Is(err, errNotFound):
		out.WriteHeader(http.StatusNotFound)
	case err != nil:
		out.WriteHeader(http.StatusBadRequest)
	}
	if err != nil {
		body = wire.Failure{Error: err.Error()}
	}
	if body != nil {
		_ = json.NewEncoder(out).Encode(body) // the caller has gone
	}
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

// listing is the state without the calls themselves, which may be huge.
func (b *Bridge) listing() wire.State {
	state := b.State()
	for i := range state.Requests {
		state.Requests[i].Call = nil
	}
	return state
}

func (b *Bridge) serveHook(x exchange) (any, error) {
	return with(func(x exchange, hook wire.Hook) (any, error) {
		reply, err := b.Handle(x.Context(), hook, x.pid, func(held wire.Held) {
			line, _ := json.Marshal(wire.HookLine{Held: &held})
			_ = x.flush("%s\n", line) // a hook that has gone ends the context
		})
		return wire.HookLine{Reply: &reply}, err
	})(x)
}

func (b *Bridge) serveRequest(x exchange) (any, error) {
	requests := b.State().Requests
	if at := slices.IndexFunc(requests, func(r wire.Request) bool { return r.ID == x.id() }); at >= 0 {
		return requests[at], nil
	}
	return nil, notWaiting(x.id())
}

func (b *Bridge) serveAnswer(x exchange) (any, error) {
	return with(func(x exchange, answer wire.Answer) (any, error) {
		by, err := b.answerer(x.pid, x.id(), answer)
		if err != nil {
			return nil, err
		}
		return b.decide(x.id(), answer, by)
	})(x)
}

func (b *Bridge) serveEvents(x exchange) (any, error) {
	// An agent that posed as a viewer would stop a planted hook from being undone.
	viewer := x.URL.Query().Has("viewer")
	if viewer {
		if err := b.requirePerson(x.pid); err != nil {
			return nil, err
		}
	}
	events, cancel := b.Subscribe(viewer)
	defer cancel()
	x.out.Header().Set("Content-Type", "text/event-stream")
	for open := x.flush(": connected\n\n") == nil; open; {
		select {
		case event, subscribed := <-events:
			data, _ := json.Marshal(event)
			open = subscribed && x.flush("event: %s\ndata: %s\n\n", event.Type, data) == nil
		case <-x.Context().Done():
			open = false
		}
	}
	return nil, nil
}
