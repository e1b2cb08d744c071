package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"

	"bezel/internal/sandbox/profile"
)

// refusedFile is where the relay lists the connections that it has refused.
const refusedFile = "refused"

// report is what the keeper tells the runner: once when the command is about to start, and once when it has ended.
type report struct {
	Code int `json:"code"`
}

// Run confines a program, and returns its exit code. There is no way through it on which the program runs bare.
// The hook plays the other roles.
func (t Ticket) Run(hook string, program []string, wardenOf func(Job) Warden) int {
	code, err := run(t, hook, program, wardenOf)
	if err != nil {
		return notRun(err)
	}
	return code
}

func run(t Ticket, hook string, program []string, wardenOf func(Job) Warden) (code int, err error) {
	job, err := t.redeem()
	if err != nil {
		return 0, err
	}
	var p profile.Profile
	var undescribed error
	var describing sync.WaitGroup
	describing.Go(func() { p, undescribed = describe(hook, t, job) })
	link, brief, err := startRelay(hook, t)
	describing.Wait()
	if err != nil || undescribed != nil {
		return 0, errors.Join(err, undescribed)
	}
	defer brief.Close()
	watch := watchControls(p.Controls)
	_ = json.NewEncoder(brief).Encode(briefing{job, watch}) // without a relay the keeper refuses to start
	// The terminal sends these to the command too, which may survive them.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGQUIT)
	code, err = confine(hook, p, link, program)
	if err != nil {
		return 0, err
	}
	watch.setAside(job, wardenOf(job))
	refused, _ := os.ReadFile(t.file(refusedFile)) // there is none unless something was
	for line := range strings.Lines(string(refused)) {
		say(strings.TrimSpace(line))
	}
	if code != 0 && job.Explain {
		say("that command " + Explanation + ". " + HowToLeave)
	}
	_ = os.Rename(t.file(redeemed), t.file(finished)) // or else Sweep removes it
	if job.Session == "" {
		t.Discard()
	}
	return code, nil
}

func describe(hook string, t Ticket, job Job) (profile.Profile, error) {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, TicketVariable+"=") })
	own := profile.Own{Readable: []string{hook, t.file(stateFile)}, Writable: []string{t.file(folderFile)}, Copies: string(t)}
	p, err := profile.Describe(job.Scope, own, env)
	p.Closed = closedPorts()
	return p, err
}

// startRelay returns the keeper's end of their link, and the way to brief the relay. It has a session of its own,
// since it must last as long as anything that the command leaves running.
func startRelay(hook string, t Ticket) (link, brief *os.File, err error) {
	link, relays, err := pair()
	if err != nil {
		return nil, nil, err
	}
	defer relays.Close()
	briefed, brief, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer briefed.Close()
	apart := syscall.ProcAttr{Dir: "/", Env: os.Environ(), Sys: &syscall.SysProcAttr{Setsid: true}}
	_, err = start([]string{hook, Flag, relayRole, string(t)}, apart, briefed, nil, nil, relays)
	return link, brief, err
}

// confine has the keeper run the program. The jail gets none of the agent's streams as its own,
// since it may outlive the command, and the agent waits for them to close.
func confine(hook string, p profile.Profile, link *os.File, program []string) (code int, err error) {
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
	line = slices.Concat(line, []string{hook, Flag, keeperRole, string(trees)}, program)
	_, err = start(line, syscall.ProcAttr{Env: p.Env}, nil, nil, stderr, link, keepers, os.Stdin, os.Stdout, os.Stderr)
	err = errors.Join(err, link.Close(), keepers.Close(), stderr.Close())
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
	ended := lines.Decode(&last) == nil
	if !ended {
		say("it was killed under the command")
		return 128 + int(syscall.SIGKILL), nil
	}
	return last.Code, nil
}
