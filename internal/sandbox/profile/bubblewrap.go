package profile

import (
	"slices"

	"bezel/approval/disk"
)

// Bubblewrap returns bwrap's options. There is no namespace of processes, so that a server outlives its line and can be killed from the next.
func (p Profile) Bubblewrap() []string {
	args := []string{"--unshare-user", "--unshare-net", "--unshare-ipc", "--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev"}
	for i, rule := range p.Rules {
		switch {
		case rule.Access == Write:
			args = append(args, "--bind", rule.Path, rule.Path)
		case rule.Access == Read:
			args = append(args, "--ro-bind", rule.Path, rule.Path)
		case rule.Folder:
			mode := "0000"
			if slices.ContainsFunc(p.Rules[i+1:], func(deeper Rule) bool { return disk.Within(rule.Path, deeper.Path) }) {
				mode = "0111"
			}
			args = append(args, "--perms", mode, "--tmpfs", rule.Path)
		default: // a device cannot be opened there
			args = append(args, "--ro-bind", "/dev/null", rule.Path)
		}
	}
	return args
}
