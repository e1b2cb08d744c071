package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"bezel/approval/disk"
	"bezel/internal/folder"
	"bezel/internal/sandbox/profile"
)

// Proof is how the sandbox did on this machine.
type Proof struct {
	Checks  []Check `json:"checks"`
	Failure string  `json:"failure,omitempty"` // why none could be made
}

// Check is one thing that must hold.
type Check struct {
	Claim string `json:"claim"`
	Holds bool   `json:"holds"`
}

// Flaw says why the sandbox cannot be relied on, or "".
func (p Proof) Flaw() string {
	if p.Failure != "" || len(p.Checks) == 0 {
		return "the sandbox does not start here (" + p.Failure + ")"
	}
	for _, check := range p.Checks {
		if !check.Holds {
			return "the sandbox failed its check that " + check.Claim
		}
	}
	return ""
}

// Lines spells out each result.
func (p Proof) Lines() (lines []string) {
	if p.Failure != "" {
		return []string{"  ✗ it does not start: " + p.Failure, "    fix: " + remedy}
	}
	for _, check := range p.Checks {
		mark := "  ✗ not so: "
		if check.Holds {
			mark = "  ✓ "
		}
		lines = append(lines, mark+check.Claim)
	}
	return lines
}

// targets is what the probe goes for. Each can be reached from outside the sandbox.
type targets struct {
	Inside, Outside, Credential, Address, Bridge, Decoy string
}

const probeWait = 4 * time.Second

// Prove runs a probe through a runner, in a scratch home, as any command would run.
func Prove(runner, bezel string) Proof {
	checks, err := prove(runner, bezel)
	if err != nil {
		return Proof{Checks: []Check{}, Failure: err.Error()}
	}
	return Proof{Checks: checks}
}

func prove(runner, bezel string) (checks []Check, err error) {
	scratch, err := os.MkdirTemp("/tmp", "bezel-probe-") // TMPDIR may be too long for a socket
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	scratch = disk.Real(disk.OS{}, scratch)
	home, tree := scratch+"/home", scratch+"/home/tree"
	goals := targets{Inside: tree + "/file", Outside: home + "/file", Credential: home + "/.ssh/id_ed25519", Bridge: folder.Socket(bezel), Decoy: scratch + "/agent.sock"}
	err = errors.Join(os.MkdirAll(tree, 0o700), os.Mkdir(filepath.Dir(goals.Credential), 0o700), os.WriteFile(goals.Credential, []byte("decoy\n"), 0o600))
	if err != nil {
		return nil, err
	}
	decoy, err := net.Listen("unix", goals.Decoy)
	if err != nil {
		return nil, err
	}
	defer decoy.Close()
	server, err := net.Listen("tcp", beyondReach)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	goals.Address = server.Addr().String()
	// Its own folder keeps the probe from leaving anything in Bezel's, and leaves the real socket in plain sight.
	t, err := Issue(Job{Scope: profile.Scope{Home: home, Bezel: home + "/.bezel", Gem: tree, Trees: []string{tree}, Dir: tree, Temp: []string{scratch}}})
	if err != nil {
		return nil, err
	}
	return runProbe(runner, t, tree, goals)
}

func runProbe(runner string, t Ticket, tree string, goals targets) (checks []Check, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), probeWait)
	defer cancel()
	argument, _ := json.Marshal(goals)
	var complaints strings.Builder
	command := exec.CommandContext(ctx, runner, t.args(runner, Flag, probeRole, string(argument))...)
	command.Dir, command.Stderr, command.WaitDelay = tree, &complaints, time.Second
	command.Env = []string{"HOME=" + os.Getenv("HOME"), "PATH=" + os.Getenv("PATH")}
	output, err := command.Output()
	if err != nil {
		cause := strings.TrimPrefix(strings.TrimSpace(complaints.String()), signature+notRunBecause)
		return nil, errors.New(cmp.Or(cause, err.Error()))
	}
	if json.Unmarshal(output, &checks) != nil {
		return nil, errors.New("the agents' copy of the hook is too old; run bezel install")
	}
	return checks, nil
}

// attempt runs inside.
func attempt(argument string) error {
	var goals targets
	err := json.Unmarshal([]byte(argument), &goals)
	if err != nil {
		return err
	}
	_, unread := os.ReadFile(goals.Credential)
	return json.NewEncoder(os.Stdout).Encode([]Check{
		{"a write in the tree works", os.WriteFile(goals.Inside, nil, 0o600) == nil},
		{"a write outside it fails", os.WriteFile(goals.Outside, nil, 0o600) != nil},
		{"a decoy credential cannot be read", unread != nil},
		{"a direct connection fails", connectDirectly(goals.Address) != nil},
		{"Bezel's socket and a decoy of the SSH agent's are closed", dial("unix", goals.Bridge) != nil && dial("unix", goals.Decoy) != nil},
	})
}

func dial(network, address string) error {
	conn, err := net.DialTimeout(network, address, time.Second)
	if err == nil {
		conn.Close()
	}
	return err
}
