package proxy

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"bezel/internal/visible"
)

const mostHead = 64 << 10

// request is a CONNECT, or a plain request for a whole URL.
type request struct {
	method, version string
	url             *url.URL
	headers         []string
	host            string // in lower case
	port            uint16
	client          io.Writer
}

func (r request) tunnels() bool { return r.method == "CONNECT" }

var errNotForProxy = errors.New("this is a proxy, and takes CONNECT or a whole http:// address")

func readRequest(client net.Conn, buffered *bufio.Reader) (r request, err error) {
	head, err := readHead(buffered)
	if err != nil {
		return r, err
	}
	words := strings.Fields(head[0])
	if len(words) != 3 {
		return r, errNotForProxy
	}
	r = request{method: words[0], version: words[2], headers: head[1:], client: client}
	if r.tunnels() {
		words[1] = "https://" + words[1]
	}
	r.url, err = url.Parse(words[1])
	if err != nil || !r.tunnels() && r.url.Scheme != "http" {
		return r, errNotForProxy
	}
	port, err := strconv.ParseUint(cmp.Or(r.url.Port(), "80"), 10, 16)
	if err != nil {
		return r, errNotForProxy
	}
	r.port = uint16(port)
	r.host, err = canonical(r.url.Hostname())
	return r, err
}

func readHead(buffered *bufio.Reader) (lines []string, err error) {
	for size := 0; size < mostHead; {
		raw, err := buffered.ReadSlice('\n')
		if err != nil {
			return nil, err
		}
		line := strings.TrimRight(string(raw), "\r\n")
		if line == "" && len(lines) > 0 {
			return lines, nil
		}
		lines, size = append(lines, line), size+len(raw)
	}
	return nil, errors.New("the request's head is too long")
}

// canonical gives a host its one spelling, and refuses any that could pass for another on a card or in a rule.
func canonical(host string) (string, error) {
	if address, err := netip.ParseAddr(host); err == nil && address.Zone() == "" {
		return address.Unmap().String(), nil
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if host == "" || len(host) > 253 || strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_") != "" {
		return "", fmt.Errorf("%q is not a host's name", host)
	}
	return host, nil
}

// IsHost reports whether text is a host as a question spells it.
func IsHost(text string) bool {
	host, err := canonical(text)
	return err == nil && host == text
}

// head spells the request for the next hop. Its connection serves one request, since the next may be for another host.
func (r request) head(target string, more ...string) string {
	headers := slices.DeleteFunc(slices.Clone(r.headers), func(line string) bool {
		name, value, _ := strings.Cut(strings.ToLower(line), ":")
		return strings.HasPrefix(name, "proxy-") || name == "host" || name == "connection" && !strings.Contains(value, "upgrade")
	})
	if !r.tunnels() {
		more = append(more, "Connection: close")
	}
	first := []string{r.method + " " + target + " " + r.version, "Host: " + r.url.Host}
	return strings.Join(slices.Concat(first, headers, more), "\r\n") + "\r\n\r\n"
}

// begin starts the exchange with the host itself.
func (r request) begin(server net.Conn) (err error) {
	if r.tunnels() {
		_, err = io.WriteString(r.client, "HTTP/1.1 200 Connection established\r\n\r\n")
	} else {
		_, err = io.WriteString(server, r.head(r.url.RequestURI()))
	}
	if err != nil {
		server.Close()
	}
	return err
}

// refuse puts the reason in the status line too, which is all that some programs show.
func refuse(client net.Conn, status int, why error) {
	text := "Bezel's sandbox: " + visible.Line(why.Error())
	fmt.Fprintf(client, "HTTP/1.1 %d %s\r\nContent-Type: text/plain\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%[2]s\n", status, text, len(text)+1)
}
