//go:build reach

package reach

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/e2e/scratch"
	"bezel/internal/folder"
)

const pushed, cleared = "message", "message_clear"

// heard waits until the bridge has taken every reply so far, by sending one more behind them.
func heard(h *scratch.Home, phone *scratch.Phone) {
	hook, r := ask(h, h, "make marker")
	phone.Tap(phone.Await(r.ID, pushed).Actions[1])
	require.Equal(h.T, "deny", hook.Decision("behavior"))
}

func faulty(h *scratch.Home, text string) func() bool {
	return func() bool { return strings.Contains(fmt.Sprint(state(h).Faults), text) }
}

func TestSetupTestAndOff(t *testing.T) {
	h := home(t)
	phone := h.Ntfy("read-write")
	assert.Contains(t, h.Try("phone", "test").Wait().Err.String(), "bezel phone setup")
	for _, server := range []string{"http://" + h.FreePort().String(), "ftp://127.0.0.1", "http://me:secret@127.0.0.1"} {
		assert.Equal(t, 1, h.Try("phone", "setup", "--server", server).Code(), server)
		assert.False(t, h.Exists(folder.Phone(h.Store.Dir)))
	}
	said := h.Bezel("phone", "setup", "--server", phone.URL+"/")
	for _, part := range []string{"█▀", "topic   bezel-", "leaves this machine", "anyone who learns the topic", "not encrypted"} {
		assert.Contains(t, said, part)
	}
	assert.NotContains(t, said, phone.Pair().Topic, "each setup has topics of its own")
	h.Bezel("phone", "test")
	assert.Len(t, phone.Pushes(), 2)
	info, err := os.Stat(folder.Phone(h.Store.Dir))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	h.Serve()
	hook, r := ask(h, h, "make build")
	allow := phone.Await(r.ID, pushed).Actions[0]
	assert.Contains(t, h.Try("doctor").Wait().Out.String(), "✓ phone")
	h.Bezel("phone", "off")
	phone.Tap(allow)
	phone.Await(r.ID, cleared)
	h.Bezel("deny", r.ID)
	assert.Equal(t, "deny", hook.Decision("behavior"))
}

func TestAnAgentGetsNeitherTheCommandsNorTheTopics(t *testing.T) {
	h := home(t)
	h.Bezel("mode", "full-auto", "--global")
	h.Serve()
	phone := h.Ntfy("read-write").Pair()
	for _, args := range []string{"phone setup --server " + phone.URL, "phone test", "phone off", "remote add devbox", "remote attach"} {
		refused := asAgent(h, args)
		assert.Equal(t, 1, refused.Code(), args)
		assert.Contains(t, refused.Err.String(), "an agent cannot", args)
		assert.Regexp(t, "^ask", h.Bezel("check", "shell", "bezel "+args))
	}
	for _, line := range []string{"cat ~/.bezel/phone.json", "cat ~/.bezel/*.json", "grep -r topic ~/.bezel", "cp -r ~/.bezel copy", "tar -cf a.tar ~/.bezel"} {
		assert.Contains(t, h.Bezel("check", "shell", line), "credentials", line)
	}
	assert.Contains(t, h.Bezel("check", "read", folder.Phone(h.Store.Dir)), "credentials")

	phone.Kill()
	ask(h, h, "terraform destroy")
	h.Await("the fault", faulty(h, "not reaching your phone"))
	seen := h.Read(folder.Log(h.Store.Dir))
	for _, command := range []string{"phone", "doctor", "status", "config", "log", "pending"} {
		shown := h.Try(command, "--json").Wait()
		seen += shown.Out.String() + shown.Err.String()
	}
	assert.NotRegexp(t, `bezel-[a-z2-7]{26}`, seen)
}

func TestEachButtonWorksOnceAndNothingElseDoes(t *testing.T) {
	h := home(t)
	h.Serve()
	phone := h.Ntfy("read-write").Pair()
	hook, r := ask(h, h, "API_TOKEN=s3cr3tvalue make deploy")
	push := phone.Await(r.ID, pushed)
	assert.Equal(t, "shop · Claude Code #s1", push.Title)
	assert.Equal(t, "Bash: API_TOKEN=[redacted] make deploy\n\nThe agent says: “Get on with it”", push.Message)
	require.Equal(t, []string{"Allow", "Deny"}, push.Labels())
	allow, deny := push.Actions[0], push.Actions[1]
	for _, body := range []string{fmt.Sprint("allow ", r.ID), fmt.Sprint("allow ", r.ID, " WRONG"), strings.Replace(deny.Body, "deny", "allow", 1), allow.Body + " always"} {
		phone.Tap(scratch.Button{URL: allow.URL, Body: body})
	}
	heard(h, phone)
	require.True(t, hook.Running())
	phone.Tap(allow)
	assert.Equal(t, fields{"behavior": "allow"}, hook.JSON("hookSpecificOutput", "decision"))
	assert.Regexp(t, "allowed +user by phone", h.Bezel("log"))

	again, next := ask(h, h, r.Target)
	phone.Await(next.ID, pushed)
	phone.Tap(allow)
	phone.Tap(deny)
	phone.Tap(scratch.Button{URL: allow.URL, Body: strings.Replace(allow.Body, fmt.Sprint(r.ID), fmt.Sprint(next.ID), 1)})
	heard(h, phone)
	require.True(t, again.Running())
	h.Bezel("approve", next.ID)
	phone.Await(next.ID, cleared)
	assert.False(t, h.Exists(h.Store.RulesFile))
}

func TestOnlyAServerThatWantsATokenGetsAllowForARiskyCall(t *testing.T) {
	for access, want := range map[string][]string{"read-write": {"Deny"}, "deny-all": {"Allow", "Deny"}} {
		t.Run(access, func(t *testing.T) {
			h := home(t)
			h.Serve()
			phone := h.Ntfy(access)
			if access == "deny-all" {
				assert.Contains(t, h.Try("phone", "setup", "--server", phone.URL).Wait().Err.String(), "wants a token")
			}
			phone.Pair("--token", phone.Token)
			hook, r := ask(h, h, "terraform destroy")
			push := phone.Await(r.ID, pushed)
			require.Equal(t, want, push.Labels())
			assert.Equal(t, access == "deny-all", len(push.Actions[0].Headers) > 0, "the token goes out only where it must")
			phone.Tap(push.Actions[0])
			assert.Equal(t, strings.ToLower(want[0]), hook.Decision("behavior"))
		})
	}
}

func TestAKilledServerOrBridgeDecidesNothing(t *testing.T) {
	h := home(t)
	serve := h.Serve()
	phone := h.Ntfy("read-write").Pair()
	hook, r := ask(h, h, "make one")
	push := phone.Await(r.ID, pushed)
	phone.Kill()
	h.Await("the fault", faulty(h, "are not arriving"))
	other, later := ask(h, h, "make two")
	assert.Contains(t, h.Try("doctor").Wait().Out.String(), "✗ phone")
	require.True(t, hook.Running())
	phone.Restart()
	phone.Tap(push.Actions[0]) // before the bridge has connected again
	assert.Equal(t, "allow", hook.Decision("behavior"))
	stale := phone.Await(later.ID, pushed)
	h.Await("the faults' end", func() bool { return len(state(h).Faults) == 0 })

	serve.Kill()
	assert.Nil(t, other.Decision("behavior"))
	h.Serve()
	phone.Await(later.ID, cleared)
	other, _ = ask(h, h, "make two")
	phone.Tap(stale.Actions[0])
	heard(h, phone)
	assert.True(t, other.Running())

	h.Write(folder.Phone(h.Store.Dir), `{"topic": `+phone.Topic)
	h.Await("the fault", faulty(h, "nothing is sent to your phone"))
	assert.NotContains(t, fmt.Sprint(state(h).Faults), phone.Topic)
}

func TestASlowOrRefusingServerDelaysNoCard(t *testing.T) {
	h := home(t)
	h.Serve()
	phone := h.Ntfy("read-write")
	address, _ := url.Parse(phone.URL)
	var mood atomic.Value
	var refused, stuck atomic.Int64
	released := make(chan struct{})
	between := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		switch {
		case mood.Load() == "slow" && request.URL.Path == "/":
			stuck.Add(1)
			<-released
			out.WriteHeader(http.StatusBadGateway)
		case mood.Load() == "busy" && request.URL.Path == "/":
			refused.Add(1)
			out.WriteHeader(http.StatusTooManyRequests)
		default:
			httputil.NewSingleHostReverseProxy(address).ServeHTTP(out, request)
		}
	}))
	t.Cleanup(between.CloseClientConnections)
	phone.Pair("--server", between.URL)

	mood.Store("slow")
	hook, r := ask(h, h, "make one")
	h.Await("the push", func() bool { return stuck.Load() > 0 })
	other, next := ask(h, h, "make two")
	h.Bezel("approve", next.ID)
	assert.Equal(t, "allow", other.Decision("behavior"))
	mood.Store("busy")
	close(released)
	h.Await("the refusal", faulty(h, "too many messages"))
	assert.Contains(t, h.Try("phone").Wait().Out.String(), "✗ phone: requests are not reaching")
	mood.Store("well")
	phone.Tap(phone.Await(r.ID, pushed).Actions[0])
	assert.Equal(t, "allow", hook.Decision("behavior"))
	assert.Less(t, refused.Load(), int64(3))
}

func TestABurstIsOnePush(t *testing.T) {
	h := home(t)
	h.Serve()
	phone := h.Ntfy("read-write")
	for i := range 12 {
		ask(h, h, fmt.Sprint("make step", i))
	}
	phone.Pair()
	first := phone.Await(1, pushed)
	assert.Contains(t, first.Message, "11 more waiting")
	phone.Tap(first.Actions[0])
	assert.Contains(t, phone.Await(2, pushed).Message, "10 more waiting")
	assert.Len(t, slices.DeleteFunc(phone.Pushes(), func(p scratch.Push) bool { return len(p.Actions) == 0 }), 2)
}

func TestACardWaitsForAWatcherAndAFinishCanBePushed(t *testing.T) {
	h := home(t)
	h.Serve()
	phone := h.Ntfy("read-write").Pair()
	watch := h.Terminal(scratch.Program("bezel"), "watch")
	h.Await("the watch", func() bool { return strings.Contains(watch.Out.String(), "waiting") })
	_, r := ask(h, h, "make one")
	time.Sleep(3 * time.Second) // longer than a push takes
	require.Len(t, phone.Pushes(), 1)
	h.Bezel("config", "away_seconds", "1")
	phone.Await(r.ID, pushed)
	watch.Kill()

	h.Bezel("config", "phone_finished", "on")
	h.Hook("claude", h.Payload("UserPromptSubmit", "", nil, fields{"session_id": "s2", "prompt": "private words"})).Wait()
	h.Hook("claude", h.Payload("Stop", "", nil, fields{"session_id": "s2"})).Wait()
	h.Await("the finish", func() bool { return len(phone.Pushes()) == 3 })
	assert.Equal(t, scratch.Push{Event: pushed, Title: "An agent has finished", Message: "shop · Claude Code #s2"}, phone.Pushes()[2])
}

func TestAWorkersCardWaitsForItsLead(t *testing.T) {
	h := home(t)
	h.Serve()
	phone := h.Ntfy("read-write").Pair()
	h.Sh("cp /bin/sh ~/claude")
	start := h.Write("~/lead.json", h.Payload("SessionStart", "", nil, fields{"session_id": "lead"}))
	lead := h.Start("", h.Path("~/claude"), "-c", `"$0" claude < "$1"; echo ready; sleep 600; exit`, scratch.Program("bezel-hook"), start)
	h.Await("the lead", func() bool { return strings.Contains(lead.Out.String(), "ready") })
	worker := *h
	worker.Env = append(slices.Clone(h.Env), "BEZEL_LEAD=lead")
	_, r := ask(&worker, h, "make one")
	require.Equal(t, "lead", r.WithLead)
	time.Sleep(3 * time.Second) // longer than a push takes
	require.Len(t, phone.Pushes(), 1)
	h.Hook("claude", h.Payload("SessionEnd", "", nil, fields{"session_id": "lead"})).Wait()
	phone.Await(r.ID, pushed)
}
