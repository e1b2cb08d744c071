package sandbox

import (
	"errors"
	"os"
	"slices"
	"syscall"

	"bezel/internal/program"
	"bezel/internal/sandbox/loopback"
	"bezel/internal/sandbox/profile"
)

// jail returns the start of the line that runs a program under a profile.
func jail(p profile.Profile) ([]string, error) {
	path, err := program.Find("bwrap", p.Trees...)
	if err != nil {
		return nil, errors.New("bubblewrap is not installed")
	}
	here, err := syscall.Getwd() // left to itself, bwrap goes to the home folder if this one is hidden
	return slices.Concat([]string{path}, p.Bubblewrap(), []string{"--chdir", here, "--"}), err
}

// awaitProxy lends the relay sockets of the jail's own network, from now on.
func awaitProxy(link *os.File) (port uint16, err error) { return loopback.Lend(link) }

func openNetwork(link *os.File, closed []uint16) (network, error) {
	bridge, err := loopback.Open(link, closed)
	if err != nil {
		return network{}, err
	}
	return network{proxy: bridge.Proxy, ended: bridge.Ended, drain: bridge.Drain}, nil
}

// beyondReach is an address of this machine that is not mirrored, where the probe can listen.
const beyondReach = "127.0.0.2:0"

func connectDirectly(address string) error { return dial("tcp", address) }

const remedy = "install bubblewrap, and let it use user namespaces"
