package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// rig is a proxy for which every name leads to one server on loopback.
type rig struct {
	*Server
	address string
	port    uint16

	mu      sync.Mutex
	story   []string
	answers map[string]func() error
}

func (r *rig) note(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.story = append(r.story, text)
}

func (r *rig) told() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.story
}

func (r *rig) Permit(q Question) error {
	r.note(strings.TrimSpace("ask " + q.Host + " " + q.For))
	if answer := r.answers[q.Host]; answer != nil {
		return answer()
	}
	return nil
}

func start(t *testing.T, prepare func(*rig)) *rig {
	origin := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		fmt.Fprintf(out, "%s %s %s", strings.Split(request.Host, ":")[0], request.RequestURI, body)
	}))
	t.Cleanup(origin.Close)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	r := &rig{address: listener.Addr().String(), port: origin.Listener.Addr().(*net.TCPAddr).AddrPort().Port(), answers: map[string]func() error{}}
	r.Server = &Server{Judge: r, Refused: func(string) {}, Lookup: func(_ context.Context, host string) ([]netip.Addr, error) {
		r.note("look up " + host)
		return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
	}}
	prepare(r)
	go r.Serve(listener)
	return r
}

func (r *rig) post(t *testing.T, host string) string {
	client := http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: r.address})}}
	response, err := client.Post(fmt.Sprintf("http://%s:%d/a?b", host, r.port), "text/plain", strings.NewReader("body"))
	require.NoError(t, err)
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return string(text)
}

func (r *rig) raw(t *testing.T, request string) string {
	conn, err := net.Dial("tcp", r.address)
	require.NoError(t, err)
	defer conn.Close()
	_, err = io.WriteString(conn, strings.ReplaceAll(request, "PORT", fmt.Sprint(r.port)))
	require.NoError(t, err)
	text, _ := io.ReadAll(conn)
	return string(text)
}

func TestANameIsLookedUpOnlyOnceAllowedAndItsPrivateAddressAsksToo(t *testing.T) {
	r := start(t, func(r *rig) {
		r.answers["denied.example"] = func() error { return errors.New("no\r\nX: y") }
	})
	assert.Equal(t, "A.example. /a?b body", r.post(t, "A.example."))
	assert.Contains(t, r.post(t, "denied.example"), "Bezel's sandbox: no")
	r.post(t, "denied.example")
	assert.Equal(t, []string{"ask a.example", "look up a.example", "ask 127.0.0.1 a.example", "ask denied.example"}, r.told())

	r = start(t, func(r *rig) { r.answers["127.0.0.1"] = func() error { return errors.New("private") } })
	assert.Contains(t, r.post(t, "rebound.example"), "private")
}

func TestAConnectionGivesUpAndALateAnswerServesTheNext(t *testing.T) {
	answered := make(chan struct{})
	r := start(t, func(r *rig) {
		r.Hold, r.answers["slow.example"] = 200*time.Millisecond, func() error { <-answered; return nil }
	})
	assert.Contains(t, r.post(t, "slow.example"), "has not answered")
	close(answered)
	assert.Eventually(t, func() bool { return strings.Contains(r.post(t, "slow.example"), "body") }, time.Minute, time.Millisecond)
	assert.Equal(t, 1, strings.Count(strings.Join(r.told(), ","), "ask slow.example"))
}

func TestWhatNobodyDecidedIsAskedAgain(t *testing.T) {
	r := start(t, func(r *rig) { r.answers["a.example"] = func() error { return Undecided("down") } })
	r.post(t, "a.example")
	r.post(t, "a.example")
	assert.Equal(t, []string{"ask a.example", "ask a.example"}, r.told())
}

func TestRawRequests(t *testing.T) {
	r := start(t, func(*rig) {})
	for request, want := range map[string]string{
		"CONNECT a.example:PORT HTTP/1.1\r\n\r\nGET /early HTTP/1.0\r\n\r\n": "/early",
		"GET http://a.example:PORT/ HTTP/1.1\nHost: other.example\n\n":       "a.example / ",
		"GET http://pypi.org@a.example:PORT/ HTTP/1.1\r\n\r\n":               "a.example / ",
		"GET /path HTTP/1.1\r\n\r\n":                                         "HTTP/1.1 400",
		"CONNECT *.example:443 HTTP/1.1\r\n\r\n":                             "HTTP/1.1 400",
		"CONNECT gіthub.com:443 HTTP/1.1\r\n\r\n":                            "HTTP/1.1 400",
		"CONNECT a.example:99999 HTTP/1.1\r\n\r\n":                           "HTTP/1.1 400",
	} {
		assert.Contains(t, r.raw(t, request), want, request)
	}
	r = start(t, func(r *rig) { r.Closed = []uint16{r.port} })
	for _, host := range []string{"localhost", "127.0.0.1", "[::ffff:127.0.0.1]", "0.0.0.0", "a.example"} {
		assert.Contains(t, r.raw(t, "CONNECT "+host+":PORT HTTP/1.1\r\n\r\n"), "is closed", host)
	}
}
