package scratch

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/stretchr/testify/require"
)

// Machine makes a second home with bezel in it, behind a real sshd on loopback, which this home's ssh knows by a name.
// That ssh is the system's, held to a configuration of this home's, since it does not go by HOME.
func (h *Home) Machine(name string) *Home {
	far := New(h.T)
	far.Script("~/login", "cd && exec env -i "+strings.Join(far.Env, " ")+` FORWARDED="$SSH_AUTH_SOCK" sh -c "$SSH_ORIGINAL_COMMAND"`)
	far.Sh(`mkdir -p ~/.local/bin && ln -s "` + Program("bezel") + `" ~/.local/bin; for key in host user; do ssh-keygen -q -t ed25519 -N "" -f ~/$key; done`)
	address := h.FreePort()
	config := far.Write("~/sshd_config", fmt.Sprintf(`ListenAddress %s
HostKey %[2]s/host
AuthorizedKeysFile %[2]s/user.pub
SetEnv HOME=%[2]s
ForceCommand %[2]s/login
PidFile none
StrictModes no
PermitUserRC no
PasswordAuthentication no
KbdInteractiveAuthentication no
`, address, far.Dir))
	if os.Getuid() == 0 {
		require.NoError(h.T, os.MkdirAll("/run/sshd", 0o755))
	}
	far.awaitPort(address.String(), far.Start("", "/usr/sbin/sshd", "-D", "-e", "-f", config))
	h.T.Cleanup(far.KillBridge)

	h.Write("~/known_hosts", h.Read("~/known_hosts")+name+" "+far.Read("~/host.pub"))
	h.Write("~/ssh_config", h.Read("~/ssh_config")+fmt.Sprintf(`Host %s
HostName 127.0.0.1
HostKeyAlias %[1]s
Port %d
IdentityFile %s/user
IdentitiesOnly yes
UserKnownHostsFile %s/known_hosts
`, name, address.Port, far.Dir, h.Dir))
	h.StandIn("ssh", `[ -e ~/unplugged ] && echo "no route" >&2 && exit 255
echo $$ > ~/ssh.pid; exec /usr/bin/ssh -F ~/ssh_config "$@"`)
	return far
}

// KillBridge ends a bridge that attaching has started in this home.
func (h *Home) KillBridge() {
	if state, err := h.Client().State(); err == nil {
		_ = syscall.Kill(state.PID, syscall.SIGKILL) // it may have just ended
	}
}

// Unplug kills the latest ssh, and has every further one fail until the function that it returns is called.
func (h *Home) Unplug() (plugIn func()) {
	mark := h.Write("~/unplugged", "")
	pid, err := strconv.Atoi(strings.TrimSpace(h.Read("~/ssh.pid")))
	require.NoError(h.T, err)
	require.NoError(h.T, syscall.Kill(pid, syscall.SIGKILL))
	return func() { require.NoError(h.T, os.Remove(mark)) }
}
