package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"sync/atomic"
	"syscall"
)

// keep runs inside the jail. It starts the command, reports its end, and stays for as long as anything that it started.
func keep(trees string, program []string) error {
	link, reports, streams := inherited(3), inherited(4), []*os.File{inherited(5), inherited(6), inherited(7)}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGQUIT, syscall.SIGHUP, syscall.SIGTERM)
	var sockets []string
	err := json.Unmarshal([]byte(trees), &sockets)
	if err != nil {
		return err
	}
	port, err := awaitProxy(link)
	if err != nil {
		return fmt.Errorf("its relay did not start: %w", err)
	}
	runtime.LockOSThread() // the restrictions are this thread's, and its children's
	kin, err := restrict(sockets)
	if err != nil {
		return err
	}
	lines := json.NewEncoder(reports)
	err = lines.Encode(report{})
	if err != nil {
		return err
	}
	pid, err := start(program, syscall.ProcAttr{Env: append(os.Environ(), proxyVariables(port)...)}, append(streams, kin.files...)...)
	if err != nil {
		fmt.Fprintln(streams[2], signature+err.Error())
		return lines.Encode(report{Code: notStarted(err)})
	}
	for _, stream := range append(streams, kin.files...) {
		stream.Close()
	}
	var ended atomic.Bool
	go func() {
		_, _ = io.Copy(io.Discard, reports) // until the runner has gone
		if !ended.Load() {
			_ = syscall.Kill(pid, syscall.SIGTERM) // it may be just ending
		}
	}()
	code := reapUntil(pid)
	ended.Store(true)
	_ = lines.Encode(report{code}) // the runner may have been killed
	kin.await()
	runtime.KeepAlive(link)
	return nil
}

// kin is the command's descendants.
type kin struct {
	files []*os.File // that they must inherit
	await func()
}

func notStarted(err error) int {
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return 127
	}
	return 126
}

// reapUntil collects children, orphans too, until one of them or the last has ended. It returns that one's code, as a shell would.
func reapUntil(pid int) int {
	for {
		var status syscall.WaitStatus
		switch ended, err := syscall.Wait4(-1, &status, 0, nil); {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return NotRun
		case ended == pid && status.Signaled():
			return 128 + int(status.Signal())
		case ended == pid:
			return status.ExitStatus()
		}
	}
}

func proxyVariables(port uint16) []string {
	address, direct := fmt.Sprintf("http://127.0.0.1:%d", port), "localhost,127.0.0.1,::1,0.0.0.0"
	return []string{
		"HTTP_PROXY=" + address, "HTTPS_PROXY=" + address, "http_proxy=" + address, "https_proxy=" + address,
		"npm_config_proxy=" + address, "npm_config_https_proxy=" + address, "YARN_HTTP_PROXY=" + address, "YARN_HTTPS_PROXY=" + address,
		"NO_PROXY=" + direct, "no_proxy=" + direct, "NODE_USE_ENV_PROXY=1", "BEZEL_SANDBOX=1",
	}
}
