package remote

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"bezel/internal/program"
	"bezel/internal/visible"
)

const greetingWait = 40 * time.Second

// options hold whatever the user's config says: the far end gets no agent, display, port or tunnel of this machine's.
var options = []string{
	"-T", "-a", "-x", "-e", "none", "-o", "BatchMode=yes", "-o", "ConnectTimeout=15", "-o", "ClearAllForwardings=yes", "-o", "Tunnel=no",
	"-o", "GSSAPIDelegateCredentials=no", "-o", "RemoteCommand=none", "-o", "PermitLocalCommand=no", "-o", "ControlMaster=no",
}

// attach goes through sh, since the login shell may be any. A command over ssh has a short PATH.
const attach = `sh -c 'PATH="$PATH:$HOME/.local/bin:$HOME/go/bin:/usr/local/bin:/opt/homebrew/bin"; exec bezel remote attach'`

// Link is one connection to a far end.
type Link struct {
	Hello Hello

	host      string
	ssh       *exec.Cmd
	frames    *bufio.Scanner
	orders    io.WriteCloser
	complaint tail
	hangUp    context.CancelFunc
	wait      func() error
}

// tail keeps the end of what ssh and the far end say on stderr.
type tail struct{ text []byte }

func (t *tail) Write(data []byte) (int, error) {
	const most = 2000
	t.text = append(t.text, data...)
	t.text = slices.Clone(t.text[max(len(t.text)-most, 0):])
	return len(data), nil
}

// Dial connects to a host, for the bridge of a folder. Its errors say what to do.
func Dial(ctx context.Context, dir, host string) (*Link, error) {
	if err := checkHost(host); err != nil {
		return nil, err
	}
	l, err := start(ctx, host)
	if err != nil {
		return nil, err
	}
	slow := time.AfterFunc(greetingWait, l.hangUp)
	err = l.greet(dir)
	if !slow.Stop() {
		err = fmt.Errorf("%s has not answered in %v; see whether ssh %[1]s bezel status does", host, greetingWait)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

func start(ctx context.Context, host string) (*Link, error) {
	path, err := program.Find("ssh")
	if err != nil {
		return nil, err
	}
	ctx, hangUp := context.WithCancel(ctx)
	l := &Link{host: host, hangUp: hangUp, ssh: exec.CommandContext(ctx, path, slices.Concat(options, []string{"--", host, attach})...)}
	// With a session of its own, neither ssh nor a jump host's can prompt on a terminal, and both end together.
	l.ssh.Dir, l.ssh.Stderr, l.ssh.SysProcAttr, l.ssh.WaitDelay = "/", &l.complaint, &syscall.SysProcAttr{Setsid: true}, time.Second
	l.wait = sync.OnceValue(l.ssh.Wait)
	output, outErr := l.ssh.StdoutPipe()
	l.orders, err = l.ssh.StdinPipe()
	l.ssh.Cancel = func() error { // a shared connection's master holds the pipes too
		return errors.Join(syscall.Kill(-l.ssh.Process.Pid, syscall.SIGKILL), output.Close(), l.orders.Close())
	}
	err = errors.Join(err, outErr)
	if err == nil {
		err = l.ssh.Start()
	}
	if err != nil {
		hangUp()
		return nil, err
	}
	l.frames = bufio.NewScanner(output)
	l.frames.Buffer(nil, MostFrameBytes)
	return l, nil
}

// greet passes over what a shell's start-up files print.
func (l *Link) greet(dir string) error {
	for l.Hello.Protocol == 0 {
		if !l.frames.Scan() {
			return l.explain()
		}
		frame, _ := decode(l.frames.Bytes()) // it is then no greeting
		if frame.Hello != nil {
			l.Hello = *frame.Hello
		}
	}
	l.Hello.Version = visible.Short(l.Hello.Version, 40)
	switch {
	case l.Hello.Protocol > Protocol:
		return fmt.Errorf("the Bezel on %s (%s) is too new for this one; update Bezel here", l.host, l.Hello.Version)
	case l.Hello.Bridge == Identity(dir):
		return fmt.Errorf("%s is this same Bezel, whose cards you see already", l.host)
	}
	return nil
}

const howToInstall = "unpack an archive from make dist there, put bezel and bezel-hook in ~/.local/bin, and run bezel setup"

// explain says why a connection ended before its greeting.
func (l *Link) explain() error {
	const sshFailed, notFound, cannotRun = 255, 127, 126
	said := l.lastWords()
	switch code := l.ssh.ProcessState.ExitCode(); {
	case code == notFound:
		return fmt.Errorf("%s has no bezel: %s", l.host, howToInstall)
	case code == cannotRun:
		return fmt.Errorf("the bezel on %s cannot run (%s); with the build for its system, %s", l.host, said, howToInstall)
	case strings.Contains(string(l.complaint.text), "unknown command"):
		return fmt.Errorf("the bezel on %s is too old: stop its bridge, then %s", l.host, howToInstall)
	case code == sshFailed && strings.Contains(said, "Host key verification failed"):
		return fmt.Errorf("ssh does not trust the key of %s; run ssh %[1]s in a terminal, and check what it says", l.host)
	case code == sshFailed && strings.Contains(said, "Permission denied"):
		return fmt.Errorf("%s takes none of your keys, and Bezel cannot type a password; run ssh-copy-id %[1]s, or ssh-add for a key with a passphrase", l.host)
	case code == sshFailed:
		return fmt.Errorf("ssh cannot reach %s (%s); see whether ssh %[1]s works in a terminal", l.host, said)
	}
	return fmt.Errorf("the bezel on %s has failed: %s", l.host, said)
}

// lastWords ends the connection, and returns its last line on stderr.
func (l *Link) lastWords() string {
	late := time.AfterFunc(2*time.Second, l.hangUp) // before that, ssh may still have a code to give
	defer late.Stop()
	_ = l.wait() // the code says as much
	lines := strings.Split(strings.TrimSpace(string(l.complaint.text)), "\n")
	return cmp.Or(visible.Short(strings.TrimSpace(lines[len(lines)-1]), 200), "it gave no reason")
}

// Next waits for a frame, and gives its size too.
func (l *Link) Next() (frame Frame, size int, err error) {
	if l.frames.Scan() {
		frame, err = decode(l.frames.Bytes())
		return frame, len(l.frames.Bytes()), err
	}
	if errors.Is(l.frames.Err(), bufio.ErrTooLong) {
		return frame, 0, ErrTooMuch
	}
	return frame, 0, fmt.Errorf("the link has dropped (%s)", l.lastWords())
}

func decode(line []byte) (frame Frame, err error) {
	if Values(line) > MostFrameValues {
		return frame, ErrTooMuch
	}
	err = json.Unmarshal(line, &frame)
	if err != nil {
		return frame, errors.New("it sent something that Bezel cannot read")
	}
	return frame, nil
}

// ErrTooMuch is for a far end that goes past the limits.
var ErrTooMuch = errors.New("it sent more than Bezel takes")

// Send writes an order, in one piece. It may block until the link is closed.
func (l *Link) Send(order Order) error { return json.NewEncoder(l.orders).Encode(order) }

// Close ends the connection.
func (l *Link) Close() {
	l.hangUp()
	_ = l.wait() // it has been killed
}
