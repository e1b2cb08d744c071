package loopback

import (
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

var (
	localhost4 = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	localhost6 = netip.IPv6Loopback()
)

func (s side) stream(at netip.AddrPort) (*os.File, unix.Sockaddr, error) {
	family, address := unix.AF_INET6, unix.Sockaddr(&unix.SockaddrInet6{Port: int(at.Port()), Addr: at.Addr().As16()})
	if at.Addr().Is4() {
		family, address = unix.AF_INET, &unix.SockaddrInet4{Port: int(at.Port()), Addr: at.Addr().As4()}
	}
	fd, err := s(family, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(fd), ""), address, nil
}

func (s side) listen(at netip.AddrPort) (*net.TCPListener, error) {
	file, address, err := s.stream(at)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	fd := int(file.Fd())
	err = errors.Join(unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1), unix.Bind(fd, address))
	if err == nil {
		err = unix.Listen(fd, unix.SOMAXCONN)
	}
	if err != nil {
		return nil, err
	}
	listener, err := net.FileListener(file)
	tcp, ok := listener.(*net.TCPListener)
	if !ok {
		return nil, errors.Join(err, errors.ErrUnsupported)
	}
	return tcp, nil
}

func (s side) dial(at netip.AddrPort) (net.Conn, error) {
	file, address, err := s.stream(at)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	err = unix.Connect(int(file.Fd()), address)
	if err != nil {
		return nil, err
	}
	return net.FileConn(file)
}

// census asks the kernel which ports listen in one network. /proc would have it walk every connection, for milliseconds.
type census int

func (s side) census() (census, error) {
	fd, err := s(unix.AF_NETLINK, unix.SOCK_RAW, unix.NETLINK_SOCK_DIAG)
	return census(fd), err
}

// listening returns the addresses under which "localhost" would be answered.
func (c census) listening() (map[netip.AddrPort]bool, error) {
	found := map[netip.AddrPort]bool{}
	for _, family := range []uint8{unix.AF_INET, unix.AF_INET6} {
		entries, err := c.dump(family)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries { // struct inet_diag_msg
			port, address := binary.BigEndian.Uint16(entry[4:]), netip.AddrFrom16([16]byte(entry[8:24])).Unmap()
			if family == unix.AF_INET {
				address = netip.AddrFrom4([4]byte(entry[8:12]))
			}
			if address == localhost4 || address.IsUnspecified() {
				found[netip.AddrPortFrom(localhost4, port)] = true
			}
			if address == localhost6 || address == netip.IPv6Unspecified() {
				found[netip.AddrPortFrom(localhost6, port)] = true
			}
		}
	}
	return found, nil
}

func (c census) dump(family uint8) (entries [][]byte, err error) {
	const listen, entrySize = 10, 24
	request, _ := binary.Append(nil, binary.NativeEndian, struct { // struct inet_diag_req_v2, after its header
		Header           unix.NlMsghdr
		Family, Protocol uint8
		_                [2]byte
		States           uint32
		_                [48]byte
	}{
		Header: unix.NlMsghdr{Len: 72, Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST | unix.NLM_F_DUMP},
		Family: family, Protocol: unix.IPPROTO_TCP, States: 1 << listen,
	})
	_, err = unix.Write(int(c), request)
	for err == nil {
		var messages []syscall.NetlinkMessage
		messages, err = c.read()
		for _, message := range messages {
			switch {
			case message.Header.Type == unix.NLMSG_DONE:
				return entries, nil
			case message.Header.Type == unix.NLMSG_ERROR || len(message.Data) < entrySize:
				return nil, errors.New("the kernel does not list its sockets")
			}
			entries = append(entries, message.Data)
		}
	}
	return nil, err
}

func (c census) read() ([]syscall.NetlinkMessage, error) {
	buffer := make([]byte, 32<<10)
	size, err := unix.Read(int(c), buffer)
	if err != nil {
		return nil, err
	}
	return syscall.ParseNetlinkMessage(buffer[:size])
}
