package scratch

import (
	"net/http"
	"net/http/httptest"
	"sync"
)

// Web stands in for every host, as the user's own proxy on loopback.
type Web struct {
	*httptest.Server
	mu    sync.Mutex
	pages map[string]string
	asked map[string]bool
}

// Web has the home's programs go through a new one. A page that has not been set holds "hello from" and its host.
func (h *Home) Web() *Web {
	w := &Web{pages: map[string]string{}, asked: map[string]bool{}}
	w.Server = httptest.NewServer(w)
	h.T.Cleanup(w.Close)
	h.Env = append(h.Env, "http_proxy="+w.URL, "no_proxy=127.0.0.1,localhost")
	return w
}

// Set puts a page at an address, which has no scheme.
func (w *Web) Set(address, content string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pages[address] = content
}

// Asked reports whether any request for a host has arrived.
func (w *Web) Asked(host string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.asked[host]
}

func (w *Web) ServeHTTP(out http.ResponseWriter, request *http.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	host := request.URL.Hostname()
	w.asked[host] = true
	page, found := w.pages[host+request.URL.Path]
	switch {
	case found && request.URL.Path[len(request.URL.Path)-1] == '/':
		out.Header().Set("Content-Type", "text/html")
	case !found && request.URL.Path == "/":
		page = "hello from " + host + "\n"
	case !found:
		out.WriteHeader(http.StatusNotFound)
	}
	_, _ = out.Write([]byte(page)) // the client tells
}
