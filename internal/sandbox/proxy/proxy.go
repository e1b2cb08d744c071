// Package proxy is a confined command's way to the network. It decrypts nothing, and looks up no name before that is allowed.
// It speaks what little HTTP it needs itself, since linking net/http would slow the start of every hook.
package proxy

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"bezel/approval"
)

// Question is about one host.
type Question struct {
	Host string `json:"host"`
	For  string `json:"for,omitempty"` // the name that resolves to it, where it is a private address
}

// Judge decides about hosts.
type Judge interface {
	// Permit waits for as long as it takes. Its error is told to the command.
	Permit(Question) error
}

// Server is one command's proxy.
type Server struct {
	Judge    Judge
	Upstream Upstream
	Closed   []uint16 // this machine's ports that are out of reach
	Refused  func(why string)

	Hold   time.Duration                                                // if not the usual
	Lookup func(ctx context.Context, host string) ([]netip.Addr, error) // if not the system's

	mu      sync.Mutex
	answers map[Question]*answer
}

type answer struct {
	given   chan struct{}
	refusal error
}

// Undecided is a refusal that nobody decided on, so that the next connection asks again.
type Undecided string

func (u Undecided) Error() string { return string(u) }

// Hold is how long a connection waits for an answer. Go gives up after a minute.
const Hold = 50 * time.Second

const dialWait = 30 * time.Second

// Serve returns when the listener is closed.
func (s *Server) Serve(listener net.Listener) {
	for {
		client, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil { // too many files are open
			time.Sleep(50 * time.Millisecond)
			continue
		}
		go s.handle(client)
	}
}

func (s *Server) handle(client net.Conn) {
	defer client.Close()
	buffered := bufio.NewReaderSize(client, mostHead)
	r, err := readRequest(client, buffered)
	if err != nil {
		refuse(client, 400, err)
		return
	}
	server, err := s.connect(r)
	var refused refusal
	if errors.As(err, &refused) {
		s.Refused(fmt.Sprintf("a connection to %s was refused: %v", r.host, refused))
		refuse(client, 403, err)
		return
	} else if err != nil {
		refuse(client, 502, err)
		return
	}
	early, _ := buffered.Peek(buffered.Buffered())
	_, err = server.Write(early)
	if err != nil {
		server.Close()
		return
	}
	Join(client, server)
}

type refusal struct{ error }

// connect returns a connection that is ready for what follows the request's head.
func (s *Server) connect(r request) (net.Conn, error) {
	address, notLiteral := netip.ParseAddr(r.host)
	local := r.host == "localhost" || address == netip.IPv6Loopback() || address == netip.AddrFrom4([4]byte{127, 0, 0, 1})
	var err error
	if !local {
		err = s.permit(Question{Host: r.host})
	}
	if err != nil {
		return nil, err
	}
	if through := s.Upstream.route(r); through != nil {
		return through.open(r)
	}
	addresses := []netip.Addr{address}
	if notLiteral != nil {
		addresses, err = s.resolve(r.host)
	}
	for _, address := range addresses {
		var server net.Conn
		server, err = s.dial(r, address.Unmap())
		if err == nil {
			return server, r.begin(server)
		} else if errors.As(err, new(refusal)) {
			break
		}
	}
	return nil, cmp.Or(err, errors.New(r.host+" has no address"))
}

// resolve keeps a name's private addresses only if it has no others.
func (s *Server) resolve(host string) (addresses []netip.Addr, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), dialWait)
	defer cancel()
	if s.Lookup != nil {
		addresses, err = s.Lookup(ctx, host)
	} else {
		addresses, err = net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	}
	isPrivate := func(address netip.Addr) bool { return approval.Private(address.String()) }
	if public := slices.DeleteFunc(slices.Clone(addresses), isPrivate); len(public) > 0 {
		addresses = public
	}
	slices.SortStableFunc(addresses, func(a, b netip.Addr) int { return a.Unmap().BitLen() - b.Unmap().BitLen() }) // IPv6 is often routed nowhere
	return addresses, err
}

// dial connects to the very address that was judged, so that a second lookup cannot lead elsewhere.
func (s *Server) dial(r request, address netip.Addr) (net.Conn, error) {
	if (address.IsLoopback() || address.IsUnspecified()) && slices.Contains(s.Closed, r.port) {
		return nil, refusal{fmt.Errorf("port %d of this machine is closed to confined commands", r.port)}
	}
	if address.String() != r.host && r.host != "localhost" && approval.Private(address.String()) {
		err := s.permit(Question{Host: address.String(), For: r.host})
		if err != nil {
			return nil, err
		}
	}
	return net.DialTimeout("tcp", netip.AddrPortFrom(address, r.port).String(), dialWait)
}

// permit asks each question once. It stays open after a connection has given up on it.
func (s *Server) permit(q Question) error {
	s.mu.Lock()
	a := s.answers[q]
	if a == nil {
		a = s.ask(q)
	}
	s.mu.Unlock()
	hold := cmp.Or(s.Hold, Hold)
	select {
	case <-a.given:
		if a.refusal != nil {
			return refusal{a.refusal}
		}
		return nil
	case <-time.After(hold):
		return refusal{fmt.Errorf("the user was asked about %s, and has not answered in %v; run the command again once they have", q.Host, hold)}
	}
}

// ask is called with the lock held.
func (s *Server) ask(q Question) *answer {
	if s.answers == nil {
		s.answers = map[Question]*answer{}
	}
	a := &answer{given: make(chan struct{})}
	s.answers[q] = a
	go func() {
		defer close(a.given)
		a.refusal = s.Judge.Permit(q)
		if errors.As(a.refusal, new(Undecided)) {
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.answers, q)
		}
	}()
	return a
}

// Join copies both ways until both have ended, and closes the server's connection. Either side may finish sending first.
func Join(client, server net.Conn) {
	defer server.Close()
	pour := func(to, from net.Conn) {
		_, err := io.Copy(to, from)
		if half, ok := to.(*net.TCPConn); ok && err == nil && half.CloseWrite() == nil {
			return
		}
		to.Close()
		from.Close()
	}
	var upward sync.WaitGroup
	upward.Go(func() { pour(server, client) })
	pour(client, server)
	upward.Wait()
}
