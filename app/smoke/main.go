// Command smoke answers one request in the real app, opens its every window with sample data,
// and lists what only a person at a Mac can confirm.
package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/term"

	"bezel/agents/adapter"
	"bezel/bridge/client"
	"bezel/cmd/bezel/tour"
	"bezel/internal/textfile"
)

const checklist = `Confirm by eye:
  1. The cards are dark, blurred glass with rounded corners and a shadow, and nothing in them is clipped.
  2. Click this terminal and type: the keys stay here while cards appear and while you click their buttons.
  3. Click a reason box: typing and paste go there. Escape, or an answer, gives the keyboard back.
  4. The cards follow you to another Space, and show over a full-screen app.
  5. "show ›" brings this tab or pane forward, from another app and from another tab.
  6. The plan and question cards hide while this terminal is in front, and come back when you switch away.
  7. Settings, the gem's settings and the welcome window read well in light and in dark.
  8. The menu-bar icon follows the menu bar's colour, shows the count, and changes while paused.
  9. VoiceOver reads each control.
 10. Buttons have space between them, allow is filled, and a tooltip shows under the pointer.
 11. Hide Others leaves the cards. After you type in one card and answer it, the next does not get the keyboard.
 12. Opening Bezel again from Finder brings a window to the front.
Answer some cards to see the rest.`

func main() {
	pictures := flag.String("pictures", "", "wait for nobody, and save a screenshot of each window in `FOLDER`")
	flag.Parse()
	if err := smoke(flag.Arg(0), *pictures); err != nil {
		fmt.Fprintln(os.Stderr, "smoke:", err)
		os.Exit(1)
	}
}

func smoke(app, pictures string) error {
	t, err := tour.New()
	if err != nil {
		return err
	}
	defer t.Close()
	write := func(name, text string) error { return textfile.Write(filepath.Join(t.Gem, name), []byte(text), 0o755) }
	// With no settings it is a first launch.
	if err := errors.Join(os.Remove(t.Store.SettingsFile()), write(".crystl/project.json", `{"autoApproveMode": "full-auto"}`)); err != nil {
		return err
	}
	quit, err := t.StartApp(app, "--settings", "--gem", t.Gem)
	if err != nil {
		return err
	}
	defer quit()
	if err := answerOne(t); err != nil {
		return err
	}
	fmt.Println("The app held a request, and the command line allowed it.")
	time.Sleep(2 * time.Second) // until the windows are there to ask
	ctx, bridge, samples := context.Background(), client.Client{Dir: t.Store.Dir}, tour.Samples(t.Gem)
	const withPrompt, withoutPrompt = 0, 1
	for _, name := range []string{"edit", "command", "mcp", "denial"} {
		tour.Send(ctx, bridge, withoutPrompt, adapter.Request, samples[name])
	}
	tour.Send(ctx, bridge, withPrompt, adapter.Request, samples["plan"])
	tour.Send(ctx, bridge, withPrompt, adapter.Request, samples["question"])
	if err := write(".git/hooks/pre-commit", "#!/bin/sh\necho a sample hook\n"); err != nil {
		return err
	}
	tour.Send(ctx, bridge, withoutPrompt, adapter.PostTool, samples["command"])

	if pictures != "" {
		return photograph(bridge, pictures)
	}
	fmt.Println(checklist)
	if term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Print("Press Enter to finish. ")
		bufio.NewScanner(os.Stdin).Scan()
		return nil
	}
	time.Sleep(5 * time.Second)
	state, err := bridge.State()
	fmt.Printf("With nobody to look, only this is known: the app holds %d requests and %d denial.\n", len(state.Requests), len(state.Denials))
	return err
}
