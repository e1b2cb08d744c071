package sandbox

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/unix"
)

func TestWithoutLandlockNoUnixSocketCanBeMade(t *testing.T) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // the thread ends with the goroutine, and its filter with it
		assert.NoError(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		assert.NoError(t, filterCalls([]uint32{unix.AF_INET}))
		for family, want := range map[int]error{unix.AF_INET: nil, unix.AF_UNIX: unix.EPERM, unix.AF_VSOCK: unix.EPERM} {
			_, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
			assert.Equal(t, want, err, family)
		}
		for kind, want := range map[int]error{unix.SOCK_STREAM: nil, unix.SOCK_DGRAM: unix.EPERM, unix.SOCK_RAW: unix.EPERM} {
			_, err := unix.Socketpair(unix.AF_UNIX, kind|unix.SOCK_CLOEXEC, 0)
			assert.Equal(t, want, err, kind)
		}
		assert.Equal(t, unix.EPERM, unix.IoctlSetInt(-1, unix.TIOCSTI, 0))
		assert.Equal(t, unix.EBADF, unix.IoctlSetInt(-1, unix.TIOCGWINSZ, 0))
	}()
	<-done
}
