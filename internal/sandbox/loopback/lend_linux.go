package loopback

import (
	"encoding/binary"
	"errors"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// A socket belongs for good to the network in which it was made, whichever process holds it.
// So a process inside makes blank ones, and one outside does all the work.

// order asks for a socket or, with no family, says that the proxy is ready.
type order struct{ Family, Kind, Protocol, Proxy uint16 }

// Lend makes sockets for the other end of a link from now on. It returns once the proxy listens.
func Lend(link *os.File) (proxy uint16, err error) {
	proxy, err = lendUntilProxy(link)
	go func() { _, _ = lendUntilProxy(link) }() // until the relay has gone
	return proxy, err
}

func lendUntilProxy(link *os.File) (uint16, error) {
	for {
		var o order
		err := binary.Read(link, binary.BigEndian, &o)
		if err != nil || o.Family == 0 {
			return o.Proxy, err
		}
		var rights []byte
		fd, failure := unix.Socket(int(o.Family), int(o.Kind)|unix.SOCK_CLOEXEC, int(o.Protocol))
		if failure == nil {
			rights = unix.UnixRights(fd)
		}
		err = unix.Sendmsg(int(link.Fd()), []byte{0}, rights, nil, unix.MSG_NOSIGNAL)
		if failure == nil {
			unix.Close(fd)
		}
		if err != nil {
			return 0, err
		}
	}
}

// side makes sockets in one of the two networks.
type side func(family, kind, protocol int) (fd int, err error)

func host(family, kind, protocol int) (int, error) {
	return unix.Socket(family, kind|unix.SOCK_CLOEXEC, protocol)
}

// borrowing returns the side at the other end of a link.
func borrowing(link *os.File) side {
	var turn sync.Mutex
	return func(family, kind, protocol int) (int, error) {
		turn.Lock()
		defer turn.Unlock()
		err := binary.Write(link, binary.BigEndian, order{Family: uint16(family), Kind: uint16(kind), Protocol: uint16(protocol)})
		if err != nil {
			return 0, err
		}
		return receive(int(link.Fd()))
	}
}

func receive(link int) (int, error) {
	control := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := unix.Recvmsg(link, []byte{0}, control, unix.MSG_CMSG_CLOEXEC)
	for errors.Is(err, unix.EINTR) {
		_, size, _, _, err = unix.Recvmsg(link, []byte{0}, control, unix.MSG_CMSG_CLOEXEC)
	}
	if err != nil {
		return 0, err
	}
	messages, _ := unix.ParseSocketControlMessage(control[:size])
	for _, message := range messages {
		if fds, _ := unix.ParseUnixRights(&message); len(fds) == 1 {
			return fds[0], nil
		}
	}
	return 0, errors.New("the sandbox has lent no socket")
}
