package client

import (
	"errors"
	"os"
	"syscall"
	"time"

	"bezel/internal/folder"
)

// socket is a blocking connection. Package net would start the runtime's poller and its threads, which costs each hook
// about a fifth of its time.
type socket struct{ *os.File }

func connect(path string) (socket, error) {
	if err := folder.Own(path); err != nil {
		return socket{}, err
	}
	syscall.ForkLock.RLock()
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fd)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return socket{}, err
	}
	s := socket{os.NewFile(uintptr(fd), path)}
	s.limit(inFlight) // on Linux, connecting waits while the bridge's queue is full
	if err := syscall.Connect(fd, &syscall.SockaddrUnix{Name: path}); err != nil {
		return socket{}, errors.Join(err, s.File.Close())
	}
	return s, nil
}

func (s socket) control(act func(fd int)) {
	if raw, err := s.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { act(int(fd)) }) // it has been closed, which the next read says
	}
}

// limit bounds each read and write from now on; with 0, none is bounded.
func (s socket) limit(wait time.Duration) {
	timeout := syscall.NsecToTimeval(wait.Nanoseconds())
	s.control(func(fd int) {
		// macOS refuses these once the other end has closed, and then nothing waits anyway.
		_ = syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &timeout)
		_ = syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_SNDTIMEO, &timeout)
	})
}

func timedOut(err error) bool { return errors.Is(err, syscall.EAGAIN) }

// Close also ends a read that is under way.
func (s socket) Close() error {
	s.control(func(fd int) { _ = syscall.Shutdown(fd, syscall.SHUT_RDWR) }) // the other end may have gone first
	return s.File.Close()
}
