package scratch

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"regexp"
	"strings"

	"github.com/stretchr/testify/require"
)

// FreePort returns an address on loopback that nothing listens at.
func (h *Home) FreePort() *net.TCPAddr {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(h.T, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr)
}

func (h *Home) awaitPort(address string, server *Process) {
	h.Await(address, func() bool {
		require.True(h.T, server.Running(), server.Err.String())
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}

// Phone is a real ntfy server on loopback, and what a phone does with it.
type Phone struct {
	*Process
	URL, Token, Topic string

	home *Home
	env  []string
}

// Push is a message or its clearing, as a phone gets it.
type Push struct {
	Event, Title, Message string
	Sequence              string `json:"sequence_id"`
	Actions               []Button
}

// Button is one of a push's.
type Button struct {
	Label, URL, Body string
	Headers          map[string]string
}

// Ntfy starts the server that $BEZEL_TEST_NTFY names. With "deny-all" it wants a token, and with "read-write" none.
func (h *Home) Ntfy(access string) *Phone {
	address := h.FreePort().String()
	p := &Phone{URL: "http://" + address, home: h, env: []string{
		"NTFY_LISTEN_HTTP=" + address, "NTFY_CACHE_FILE=" + h.Path("~/ntfy.db"), "NTFY_AUTH_FILE=" + h.Path("~/users.db"), "NTFY_AUTH_DEFAULT_ACCESS=" + access,
		"NTFY_VISITOR_REQUEST_LIMIT_EXEMPT_HOSTS=127.0.0.1", "NTFY_VISITOR_REQUEST_LIMIT_BURST=100000", "NTFY_PASSWORD=dummy", os.Getenv("BEZEL_TEST_NTFY"),
	}}
	p.Restart()
	p.run("user", "add", "dev").Text()
	p.run("access", "dev", "bezel-*", "rw").Text()
	added := p.run("token", "add", "dev")
	p.Token = regexp.MustCompile(`tk_\w+`).FindString(added.Text() + added.Err.String())
	return p
}

func (p *Phone) run(args ...string) *Process {
	return p.home.Start("", "env", append(p.env[:len(p.env):len(p.env)], args...)...)
}

// Restart starts the server again, with the messages that it had.
func (p *Phone) Restart() {
	p.Process = p.run("serve")
	p.home.awaitPort(strings.TrimPrefix(p.URL, "http://"), p.Process)
}

// Pair runs bezel phone setup.
func (p *Phone) Pair(flags ...any) *Phone {
	p.Topic = p.home.Try(append([]any{"phone", "setup", "--json", "--server", p.URL}, flags...)...).JSON("topic").(string)
	return p
}

// Pushes returns all that the topic has had.
func (p *Phone) Pushes() (pushes []Push) {
	request, _ := http.NewRequest(http.MethodGet, p.URL+"/"+p.Topic+"/json?poll=1", nil)
	request.Header.Set("Authorization", "Bearer "+p.Token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(p.t, err)
	defer response.Body.Close()
	require.Equal(p.t, http.StatusOK, response.StatusCode)
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		var push Push
		require.NoError(p.t, json.Unmarshal(lines.Bytes(), &push))
		pushes = append(pushes, push)
	}
	return pushes
}

// Await waits for the latest event about a request to be of some type, "message" or "message_clear".
func (p *Phone) Await(id int, event string) (latest Push) {
	p.t.Helper()
	p.home.Await(fmt.Sprint("a ", event, " for ", id), func() bool {
		for _, push := range p.Pushes() {
			if push.Sequence == fmt.Sprint("card-", id) {
				latest = push
			}
		}
		return latest.Event == event
	})
	return latest
}

// Labels lists a push's buttons.
func (p Push) Labels() (labels []string) {
	for _, button := range p.Actions {
		labels = append(labels, button.Label)
	}
	return labels
}

// Tap presses a button.
func (p *Phone) Tap(button Button) {
	p.t.Helper()
	request, _ := http.NewRequest(http.MethodPost, button.URL, strings.NewReader(button.Body))
	for name, value := range button.Headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(p.t, err)
	defer response.Body.Close()
	require.Equal(p.t, http.StatusOK, response.StatusCode)
}
