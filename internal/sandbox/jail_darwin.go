package sandbox

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"syscall"
	"time"

	"bezel/internal/sandbox/profile"
)

// jail returns the start of the line that runs a program under a profile.
func jail(p profile.Profile) ([]string, error) {
	return slices.Concat([]string{"/usr/bin/sandbox-exec"}, p.Seatbelt(), []string{"--"}), nil
}

func awaitProxy(link *os.File) (port uint16, err error) {
	err = binary.Read(link, binary.BigEndian, &port)
	return port, err
}

// openNetwork needs no mirrors, since the jail shares this machine's loopback.
func openNetwork(link *os.File, _ []uint16) (network, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return network{}, err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = io.Copy(io.Discard, link)
	}()
	err = binary.Write(link, binary.BigEndian, listener.Addr().(*net.TCPAddr).AddrPort().Port())
	return network{proxy: listener, ended: ended, drain: func(time.Duration) {}}, err
}

// restrict has nothing to add to Seatbelt. Orphans go to launchd, so the descendants are known by a pipe that they hold.
func restrict([]string) (kin, error) {
	watched, held, err := os.Pipe()
	return kin{files: []*os.File{held}, await: func() { _, _ = io.Copy(io.Discard, watched) }}, err
}

const beyondReach = "127.0.0.1:0"

// connectDirectly aims a datagram socket at an address that is reserved for examples, which sends nothing.
// Only Seatbelt's own refusal counts: a Mac that is offline fails too.
func connectDirectly(string) error {
	err := dial("udp", "192.0.2.1:9")
	if errors.Is(err, syscall.EPERM) {
		return err
	}
	return nil
}

const remedy = "run this from a terminal that is not in a sandbox itself"
