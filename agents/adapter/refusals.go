package adapter

import (
	"slices"
	"strings"

	"bezel/approval/secrets"
	"bezel/internal/visible"
)

// refusalWords are how programs put the errors that a sandbox causes.
var refusalWords = []string{
	"read-only file system", "operation not permitted", "permission denied", "resource busy", "network is unreachable", "no new privileges",
	"could not resolve", "failure in name resolution", "couldn't connect to server", "erofs", "eacces", "eperm", "ebusy", "enetunreach", "eai_again",
	"bezel's sandbox",
}

// Refusals returns the first few lines, from the end of a command's output, that may be a sandbox's doing.
func Refusals(output string) (lines []string) {
	const most, tail = 3, 32 << 10
	for line := range strings.Lines(output[max(0, len(output)-tail):]) {
		lower := " " + strings.ToLower(line)
		starts := func(words string) bool {
			return strings.Contains(lower, " "+words) || strings.Contains(lower, "'"+words)
		}
		if len(lines) < most && slices.ContainsFunc(refusalWords, starts) {
			lines = append(lines, visible.Short(secrets.Redact(strings.TrimSpace(line)), 200))
		}
	}
	return lines
}
