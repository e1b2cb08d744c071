package proxy

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"bezel/approval/shell"
)

// Upstream is the proxy that the user's own environment names, if any. What is allowed goes on through it.
type Upstream struct{ config httpproxy.Config }

// UpstreamIn reads the usual variables.
func UpstreamIn(getenv func(string) string) Upstream {
	either := func(name string) string { return cmp.Or(getenv(name), getenv(strings.ToUpper(name))) }
	return Upstream{httpproxy.Config{HTTPProxy: either("http_proxy"), HTTPSProxy: either("https_proxy"), NoProxy: either("no_proxy")}}
}

// LocalPorts lists where it listens on this machine. A command that could reach those would need no leave for any host.
func (u Upstream) LocalPorts() (ports []uint16) {
	u.config.NoProxy = ""
	for _, scheme := range []string{"http", "https"} {
		through, _ := u.config.ProxyFunc()(&url.URL{Scheme: scheme, Host: "example.org"})
		if through != nil && shell.Loopback(through.Hostname()) {
			port, _ := strconv.ParseUint(through.Port(), 10, 16)
			ports = append(ports, uint16(port))
		}
	}
	return ports
}

type hop struct{ *url.URL }

func (u Upstream) route(r request) *hop {
	through, _ := u.config.ProxyFunc()(r.url) // its one error is for CGI
	if through == nil {
		return nil
	}
	return &hop{through}
}

// open hands the request on. The answer to a CONNECT goes back as it comes.
func (h hop) open(r request) (net.Conn, error) {
	if h.Scheme != "http" {
		return nil, fmt.Errorf("your own proxy is of the kind %s, and only an http one can be used", h.Scheme)
	}
	server, err := net.DialTimeout("tcp", net.JoinHostPort(h.Hostname(), cmp.Or(h.Port(), "80")), dialWait)
	if err != nil {
		return nil, err
	}
	var more []string
	if password, _ := h.User.Password(); h.User != nil {
		more = []string{"Proxy-Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(h.User.Username()+":"+password))}
	}
	target := net.JoinHostPort(r.host, strconv.Itoa(int(r.port)))
	if !r.tunnels() {
		target = "http://" + target + r.url.RequestURI()
	}
	_, err = io.WriteString(server, r.head(target, more...))
	if err != nil {
		server.Close()
	}
	return server, err
}
