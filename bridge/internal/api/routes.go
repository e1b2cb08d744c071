// Package api is the bridge's socket: its routes, the one gate that every call passes, and the listener.
package api

import (
	"encoding/json"
	"net/http"

	"bezel/bridge/internal/actor"
	"bezel/bridge/internal/front"
	"bezel/bridge/internal/stream"
	"bezel/bridge/wire"
)

// API serves the parts of a bridge.
type API struct{ front.Front }

// route is one entry of the socket API.
type route struct {
	pattern string
	needs   actor.Rights
	handle  func(exchange) (any, error)
}

func done(err error) (any, error) { return wire.Result{}, err }

// Handler returns the routes, each behind the gate.
func (a API) Handler() http.Handler {
	mux := http.NewServeMux()
	for _, r := range []route{
		{"POST /v1/hook", actor.Look, with(a.hook)},
		{"GET /v1/events", actor.Look, a.events},
		{"GET /v1/state", actor.Look, func(exchange) (any, error) { return a.listing(), nil }},
		{"GET /v1/pending", actor.Look, func(exchange) (any, error) { return a.listing().Requests, nil }},
		{"GET /v1/pending/{id}", actor.Look, a.request},
		// Which rights an answer needs depends on the request, so the board checks them.
		{"POST /v1/pending/{id}", actor.Look, with(func(x exchange, answer wire.Answer) (any, error) {
			return a.Answer(x.id(), answer, x.actor())
		})},
		{"POST /v1/reports", actor.Look, with(func(x exchange, report wire.Report) (any, error) {
			return a.Team.Report(report, x.actor())
		})},
		{"POST /v1/refresh", actor.Look, func(exchange) (any, error) {
			a.Refresh()
			return done(nil)
		}},
		{"POST /v1/allow-all", actor.Steer, with(func(x exchange, batch wire.Batch) (any, error) {
			return a.AllowAll(batch.IDs, x.actor()), nil
		})},
		{"POST /v1/denials/{id}/retry", actor.Steer, func(x exchange) (any, error) { return done(a.Retry(x.id())) }},
		{"POST /v1/denials/{id}/dismiss", actor.Steer, func(x exchange) (any, error) { return done(a.Dismiss(x.id())) }},
		{"POST /v1/shards/{id}/mode", actor.Steer, with(func(x exchange, set wire.ShardMode) (any, error) {
			return done(a.SetMode(x.PathValue("id"), set.Mode))
		})},
		{"POST /v1/shards/{id}/withdraw", actor.Steer, with(func(x exchange, withdrawal wire.Withdrawal) (any, error) {
			return done(a.Withdraw(x.PathValue("id"), withdrawal.Grant))
		})},
		{"POST /v1/losses/{id}/dismiss", actor.Steer, func(x exchange) (any, error) { return done(a.DismissLoss(x.id())) }},
		{"POST /v1/checkpoints/{id}/announce", actor.Steer, func(x exchange) (any, error) { return done(a.Keeper.Undone(x.id())) }},
		{"POST /v1/checkpoints/settle", actor.Look, with(func(_ exchange, gem wire.Gem) (any, error) {
			a.Keeper.Settle(gem.Root)
			return done(nil)
		})},
		{"POST /v1/sandbox/connections", actor.Look, with(func(x exchange, connection wire.Connection) (any, error) {
			return a.Hosts.Permit(x.Context(), connection, func() { _ = x.flush("\n") }) // a relay that has gone ends the context
		})},
		{"POST /v1/sandbox/breaches", actor.Look, with(func(_ exchange, breach wire.Breach) (any, error) {
			a.Sandbox.Warn(breach)
			return done(nil)
		})},
		{"GET /v1/person", actor.Steer, func(exchange) (any, error) { return done(nil) }},
	} {
		mux.HandleFunc(r.pattern, func(out http.ResponseWriter, request *http.Request) { a.gate(r, out, request) })
	}
	return mux
}

// listing is the state without the calls themselves, which may be huge.
func (a API) listing() wire.State {
	state := a.State()
	for i := range state.Requests {
		state.Requests[i].Call, state.Requests[i].Before = nil, nil
	}
	return state
}

func (a API) hook(x exchange, hook wire.Hook) (any, error) {
	reply, err := a.Handle(x.Context(), hook, x.pid, func(held wire.Held) {
		line, _ := json.Marshal(wire.HookLine{Held: &held})
		_ = x.flush("%s\n", line) // a hook that has gone ends the context
	})
	return wire.HookLine{Reply: &reply}, err
}

func (a API) request(x exchange) (any, error) {
	r, err := a.Request(x.id())
	if r.Before != nil && x.actor().May(actor.Steer) != nil { // an agent here has no business with another machine's files
		r.Before = nil
	}
	return r, err
}

func (a API) events(x exchange) (any, error) {
	audience := stream.Program
	if x.URL.Query().Has("viewer") {
		// An agent that posed as a viewer would stop a planted hook from being undone.
		if err := x.actor().May(actor.Steer); err != nil {
			return nil, err
		}
		audience = stream.Viewer
		if x.URL.Query().Has("relay") {
			audience = stream.Relay
		}
	}
	events, cancel := a.Subscribe(audience)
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
