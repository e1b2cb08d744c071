package loopback

import (
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"bezel/internal/sandbox/proxy"
)

// Nothing announces a new listener, so both sides are looked at: often while a command is young, when servers start.
const (
	youth        = 5 * time.Second
	whileYoung   = 20 * time.Millisecond
	later        = 200 * time.Millisecond
	lastArrivals = 50 * time.Millisecond
)

// Bridge is the two loopbacks, joined.
type Bridge struct {
	Proxy net.Listener    // inside, and not mirrored
	Ended <-chan struct{} // closes when the lender has gone

	inside, outside *shore
	closed          []uint16
	busy            sync.WaitGroup
}

// shore is one network, with the mirrors that stand in it.
type shore struct {
	side    side
	census  census
	mirrors map[netip.AddrPort]*net.TCPListener
}

func newShore(s side) (*shore, error) {
	census, err := s.census()
	return &shore{s, census, map[netip.AddrPort]*net.TCPListener{}}, err
}

// Open mirrors all ports but some, and then lets the lender at the other end of a link go on.
func Open(link *os.File, closed []uint16) (*Bridge, error) {
	inside, unlent := newShore(borrowing(link))
	outside, err := newShore(host)
	if unlent != nil || err != nil {
		return nil, errors.Join(unlent, err)
	}
	ended := make(chan struct{})
	b := &Bridge{Ended: ended, inside: inside, outside: outside, closed: slices.Clone(closed)}
	err = b.align()
	if err != nil {
		return nil, err
	}
	b.Proxy, err = inside.side.listen(netip.AddrPortFrom(localhost4, 0))
	if err != nil {
		return nil, err
	}
	port := b.Proxy.Addr().(*net.TCPAddr).AddrPort().Port()
	b.closed = append(b.closed, port)
	go func() {
		defer close(ended)
		b.follow(link)
	}()
	return b, binary.Write(link, binary.BigEndian, order{Proxy: port})
}

func (b *Bridge) follow(link *os.File) {
	hangUp := []unix.PollFd{{Fd: int32(link.Fd()), Events: unix.POLLRDHUP}}
	for began := time.Now(); ; {
		wait := later
		if time.Since(began) < youth {
			wait = whileYoung
		}
		if ready, _ := unix.Poll(hangUp, int(wait.Milliseconds())); ready > 0 {
			break
		}
		_ = b.align() // the next look may do better
	}
	for _, mirror := range b.outside.mirrors {
		mirror.Close()
	}
	for _, mirror := range b.inside.mirrors {
		_ = mirror.SetDeadline(time.Now().Add(lastArrivals)) // one that is closed needs none
	}
}

// Drain waits, once the bridge has ended, for what is still on its way.
func (b *Bridge) Drain(wait time.Duration) {
	done := make(chan struct{})
	go func() {
		b.busy.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(wait):
	}
}

func (b *Bridge) align() error {
	return errors.Join(b.reflect(b.outside, b.inside), b.reflect(b.inside, b.outside))
}

// reflect gives one shore a mirror for each real listener of the other, and no more.
func (b *Bridge) reflect(from, to *shore) error {
	listening, err := from.census.listening()
	if err != nil {
		return err
	}
	wanted := func(at netip.AddrPort) bool {
		return listening[at] && from.mirrors[at] == nil && !slices.Contains(b.closed, at.Port())
	}
	for at, mirror := range to.mirrors {
		if !wanted(at) {
			mirror.Close()
			delete(to.mirrors, at)
		}
	}
	for at := range listening {
		if !wanted(at) || to.mirrors[at] != nil {
			continue
		}
		mirror, err := to.side.listen(at)
		if err == nil { // otherwise that side has a server of its own there
			to.mirrors[at] = mirror
			b.busy.Go(func() { b.forward(mirror, from.side, at) })
		}
	}
	return nil
}

func (b *Bridge) forward(mirror net.Listener, to side, at netip.AddrPort) {
	for {
		client, err := mirror.Accept()
		if err != nil {
			return
		}
		b.busy.Go(func() {
			defer client.Close()
			server, err := to.dial(at)
			if err == nil {
				proxy.Join(client, server)
			}
		})
	}
}
