package terminal

import (
	"os"
	"os/exec"
	"syscall"

	"bezel/internal/program"
)

// alertScript needs no permission. A notification from osascript counts as Script Editor's, which a new Mac does not show.
const alertScript = `on run argv
	display alert "Bezel" message (item 1 of argv) as warning giving up after 120
end run`

// Notify shows an alert on macOS and a notification elsewhere, without waiting for it. It is for a program outside the app's bundle.
func Notify(text string) {
	here, _ := os.Getwd() // a hook has its agent's PATH, and runs somewhere in its tree
	for _, line := range [][]string{{"osascript", "-e", alertScript, "--", text}, {"notify-send", "--", "Bezel", text}} {
		path, err := program.Find(line[0], program.Around(here))
		if err != nil {
			continue
		}
		command := exec.Command(path, line[1:]...)
		command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that it outlives a hook whose group is ended
		err = command.Start()
		if err == nil {
			go func() { _ = command.Wait() }() // nothing more can be done for one that fails
			return
		}
	}
}
