//go:build sandbox

package sandbox

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/bridge/wire"
	"bezel/e2e/scratch"
)

func fetching(h *scratch.Home, hosts ...string) *scratch.Process {
	h.Script("fetch.sh", `for host; do curl -fsS "http://$host.example/" & done; wait`)
	return approved(h, "./fetch.sh "+strings.Join(hosts, " "))
}

func TestAnUnlistedHostRaisesOneCard(t *testing.T) {
	h := home(t)
	web := h.Web()
	h.Bezel("config", "egress", "listed.example")
	h.Serve()
	assert.Equal(t, "hello from listed.example\n", fetching(h, "listed").Text())

	command := fetching(h, "new", "new", "new")
	card := h.Pending(1)[0]
	assert.Equal(t, []any{wire.Host, "new.example", "./fetch.sh new new new"}, []any{card.Kind, card.Target, card.Command})
	assert.False(t, web.Asked("new.example"))
	h.Bezel("approve", card.ID)
	assert.Equal(t, 3, strings.Count(command.Text(), "hello from new.example"))

	command = fetching(h, "new")
	h.Bezel("deny", h.Pending(1)[0].ID, "--reason", "not that one")
	assert.Contains(t, command.Wait().Err.String(), "a connection to new.example was refused: the user denied it: not that one")

	for host, how := range map[string]string{"run": "--for-run", "always": "--always"} {
		command = fetching(h, host)
		h.Bezel("approve", h.Pending(1)[0].ID, how)
		assert.Contains(t, command.Text(), "hello")
		assert.Contains(t, fetching(h, host).Text(), "hello")
	}
	assert.Contains(t, h.Bezel("rules", "list"), "always.example")

	command = fetching(h, "ruled")
	h.Pending(1)
	h.Bezel("rules", "add", "deny", "host", "ruled.*")
	assert.Contains(t, command.Wait().Err.String(), "your deny rule")
}

func TestACardOutlivesItsCommandAndServesTheNextTry(t *testing.T) {
	h := home(t)
	h.Web()
	h.Serve()
	h.Script("hasty.sh", "curl -fsS --max-time 1 http://late.example/")
	assert.NotZero(t, approved(h, "./hasty.sh").Code())
	h.Await("its relay to end", func() bool { return !strings.Contains(h.Sh("ps -Ao args"), "relay "+h.Store.Dir) })
	h.Bezel("approve", h.Pending(1)[0].ID)
	assert.Contains(t, approved(h, "./hasty.sh").Text(), "hello")
}

func TestWithTheBridgeKilledOnlyListedHostsPass(t *testing.T) {
	h := home(t)
	web := h.Web()
	serve := h.Serve()
	command := fetching(h, "new")
	h.Pending(1)
	serve.Signal(syscall.SIGKILL).Wait()
	assert.Contains(t, command.Wait().Err.String(), "nobody can be asked")
	assert.False(t, web.Asked("new.example"))
	assert.Equal(t, "hello from pypi.org\n", confined(h, "curl -fsS http://pypi.org/").Text())
}

func TestNothingGoesPastTheProxy(t *testing.T) {
	h := home(t)
	web := h.Web()
	direct := "curl -fsS --noproxy '' -x " + web.URL + " http://new.example/"
	assert.NotZero(t, confined(h, direct).Code())
	assert.NotZero(t, confined(h, "curl -fsS --noproxy '' -p "+web.URL).Code())
	assert.False(t, web.Asked("new.example"))
	assert.Contains(t, h.Sh(direct), "hello")
}

func TestLoopbackIsShared(t *testing.T) {
	h := home(t)
	service := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) { fmt.Fprint(out, "a local service") }))
	defer service.Close()
	assert.Equal(t, "a local service", confined(h, "curl -fsS "+service.URL).Text())

	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := free.Addr().String()
	require.NoError(t, free.Close())
	_, port, _ := net.SplitHostPort(address)
	h.Write("server.js", `require("http").createServer((_, out) => out.end(process.argv[2])).listen(`+port+`, "127.0.0.1")`)
	browse := func() string {
		client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
		response, err := client.Get("http://" + address)
		if err != nil {
			return ""
		}
		defer response.Body.Close()
		page, _ := io.ReadAll(response.Body)
		return string(page)
	}
	t.Cleanup(func() { h.Start("", "sh", "-c", "kill $(cat pid)").Wait() })

	confined(h, "node server.js first >log 2>&1 & echo $! > pid").Text()
	h.Await("the dev server", func() bool { return browse() == "first" })
	assert.Equal(t, "first", confined(h, "curl -fsS http://localhost:"+port).Text())
	confined(h, "kill $(cat pid); sleep 1; node server.js second >log 2>&1 & echo $! > pid").Text()
	h.Await("the restarted server", func() bool { return browse() == "second" })
	confined(h, "kill $(cat pid)").Text()
	h.Await("all of Bezel's processes to end", func() bool { return !strings.Contains(h.Sh("ps -Ao args"), "relay "+h.Store.Dir) })
}
