// Package login starts the app when its user logs in to macOS.
package login

import (
	"os"
	"path/filepath"

	"bezel/approval/disk"
	"bezel/internal/textfile"
)

// agent opens the app by its identifier, so that the app can be moved.
const agent = `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
	<key>Label</key>
	<string>app.bezel.login</string>
	<key>ProgramArguments</key>
	<array>
		<string>/usr/bin/open</string>
		<string>-g</string>
		<string>-b</string>
		<string>app.bezel</string>
	</array>
	<key>AssociatedBundleIdentifiers</key>
	<string>app.bezel</string>
	<key>RunAtLoad</key>
	<true/>
</dict>
</plist>
`

func file(home string) string {
	return filepath.Join(home, "Library/LaunchAgents/app.bezel.login.plist")
}

// Enabled reports whether the app starts at login.
func Enabled(home string) bool { return disk.Exists(disk.OS{}, file(home)) }

// Set turns starting at login on or off.
func Set(home string, on bool) error {
	if !on {
		return os.RemoveAll(file(home))
	}
	return textfile.Write(file(home), []byte(agent), 0o644)
}
