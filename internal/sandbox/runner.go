package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"bezel/internal/sandbox/profile"
)

// refusedFile is where the relay lists the connections that it has refused.
const refusedFile = "refused"

// report is what the keeper tells the runner: once when the command is about to start, and once when it has ended.
type report struct {
	Code int `json:"code"`
}

// run confines a program, and returns its exit code. There is no way through it on which the program runs bare.
func run(t Ticket, program []string, wardenOf func(Job) Warden) (code int, err error) {
	job, err := t.redeem()
	if err != nil {
		return 0, err
	}
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	link, brief, err := startRelay(self, t)
	if err != nil {
		return 0, err
	}
	defer brief.Close()
	p, err := describe(self, t, job)
	if err != nil {
		return 0, err
	}
	watch := watchControls(p.Controls)
	_ = json.NewEncoder(brief).Encode(briefing{job, watch}) // without a relay the keeper refuses to start
	// The terminal sends these to the command too, which may survive them.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGQUIT)
	code, err = confine(self, p, link, program)
	if err != nil {
		return 0, err
	}
	watch.setAside(job, wardenOf(job))
	refused, _ := os.ReadFile(t.file(refusedFile)) // there is none unless something was
	for line := range strings.Lines(string(refused)) {
		say(strings.TrimSpace(line))
	}
	_ = os.Rename(t.file(redeemed), t.file(finished)) // or else Sweep removes it
	if job.Session == "" {
		t.Discard()
	}
	return code, nil
}

func describe(self string, t Ticket, job Job) (profile.Profile, error) {
	err := os.WriteFile(t.file(folderFile), nil, 0o600)
	if err != nil {
		return profile.Profile{}, err
	}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, TicketVariable+"=") })
	own := profile.Own{Readable: []string{self, t.shown("")}, Writable: []string{t.file(folderFile)}, Copies: t.shown("")}
	return profile.Describe(job.Scope, own, env)
}

// startRelay returns the keeper's end of their link, and the way to brief the relay. It has a session of its own,
// since it must last as long as anything that the command leaves running.
func startRelay(self string, t Ticket) (link *os.File, brief io.WriteCloser, err error) {
	link, relays, err := pair()
	if err != nil {
		return nil, nil, err
	}
	defer relays.Close()
	command := exec.Command(self, Flag, relayRole, string(t))
	command.Dir, command.ExtraFiles, command.SysProcAttr = "/", []*os.File{relays}, &syscall.SysProcAttr{Setsid: true}
	brief, err = command.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	return link, brief, command.Start()
}

// confine has the keeper run the program. The jail gets none of the agent's streams as its own,
// since it may outlive the command, and the agent waits for them to close.
func confine(self string, p profile.Profile, link *os.File, program []string) (code int, err error) {
	line, err := jail(p)
	if err != nil {
		return 0, err
	}
	reports, keepers, err := pair()
	if err != nil {
		return 0, err
	}
	complaints, stderr, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	trees, _ := json.Marshal(p.Trees)
	command := exec.Command(line[0], slices.Concat(line[1:], []string{self, Flag, keeperRole, string(trees)}, program)...)
	command.Env, command.Stderr, command.ExtraFiles = p.Env, stderr, []*os.File{link, keepers, os.Stdin, os.Stdout, os.Stderr}
	err = errors.Join(command.Start(), link.Close(), keepers.Close(), stderr.Close())
	if err != nil {
		return 0, err
	}
	var last report
	lines := json.NewDecoder(reports)
	if lines.Decode(&last) != nil {
		text, _ := io.ReadAll(complaints)
		_, cause, _ := strings.Cut(string(text), notRunBecause)
		return 0, errors.New(cmp.Or(strings.TrimSpace(cmp.Or(cause, string(text))), "the sandbox ended as it began"))
	}
	if lines.Decode(&last) != nil {
		say("it was killed under the command")
		return 128 + int(syscall.SIGKILL), nil
	}
	return last.Code, nil
}
