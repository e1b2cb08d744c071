package approval_test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"bezel/approval"
	"bezel/approval/disk"
	"bezel/approval/shell"
	"bezel/e2e/scratch"
)

// countingDisk counts how often the gem is listed, which each reading of a glob does.
type countingDisk struct {
	disk.OS
	listings *int
}

func (d countingDisk) ReadDir(name string) ([]fs.DirEntry, error) {
	if filepath.Base(name) == "shop" {
		*d.listings++
	}
	return d.OS.ReadDir(name)
}

func TestACardComesFromOneReadingOfItsLine(t *testing.T) {
	h := scratch.New(t).Furnish()
	policy, listings := setting(t, h, "in-gem | deny shell nc"), 0
	policy.Place.Disk, policy.Caps = countingDisk{listings: &listings}, []approval.Mode{approval.All}
	call, place := trial(t, h, "cat .en* > out; curl https://example.org"), policy.Place
	shell.Read(call.Text, call.Dir, &place)
	once := listings
	j := policy.Decide(approval.Case{Call: call, Raised: true})
	assert.NotEmpty(t, j.Offer.Always)
	assert.Equal(t, once, listings-once)
	assert.Equal(t, approval.Findings{
		Reads: []string{h.Path(".env"), h.Path(".env.example")}, Changes: []string{h.Path("out")}, Hosts: []string{"example.org"},
		Guardrails: []approval.Guardrail{approval.GuardCredential, approval.GuardHost},
	}, j.Found)
}

func TestALineThatExpandsToTooMuchHidesNoDeniedCommand(t *testing.T) {
	h := scratch.New(t).Furnish()
	for i := range 40 {
		h.Sh(fmt.Sprintf("mkdir -p maze; ln -s . maze/%d", i))
	}
	policy := setting(t, h, "all | deny shell git push | deny read docs/**")
	for _, huge := range []string{
		"ls maze/*/*/*/*", "echo" + strings.Repeat(" {1..9000}", 9), "ls [[:x:]]*[z-a]",
		strings.Repeat("for i in {1..60}; do ", 4) + "ls" + strings.Repeat("; done", 4),
	} {
		for _, line := range []string{huge + "; git push", "git push; " + huge, huge + " && sh -c 'cat doc*/guide.md'"} {
			assert.Equal(t, approval.Deny, policy.Gate(trial(t, h, line)).Decision, line)
		}
	}
	assert.Equal(t, approval.Ask, policy.Judge(trial(t, h, "ls maze/*/*/*/*")).Decision)
}
