package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"bezel/agents"
	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/bridge/client"
	"bezel/bridge/wire"
	"bezel/cmd/bezel/tour"
	"bezel/panels/card"
)

// answerOne takes a request through the hook, the app and the command line that make has just built.
func answerOne(t *tour.Tour) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	command := func(name string, args ...string) *exec.Cmd {
		c := exec.CommandContext(ctx, filepath.Join("build/bin", name), args...)
		c.Env, c.Stderr = t.Env(), os.Stderr
		return c
	}
	agent := agents.All()[0]
	var reply bytes.Buffer
	hook := command("bezel-hook", agent.Name)
	hook.Stdout = &reply
	hook.Stdin = strings.NewReader(adapter.Fill(agent.Sample, map[string]string{"session": "smoke", "dir": t.Gem, "command": "make"}))
	if err := hook.Start(); err != nil {
		return err
	}
	// A trust card may come first, and allow-all passes over that.
	for batch := ""; !strings.Contains(batch, `"allowed":1`); time.Sleep(100 * time.Millisecond) {
		output, err := command("bezel", "approve", "--all", "--json").Output()
		if err != nil {
			return fmt.Errorf("the command line could not allow the request: %w", err)
		}
		batch = string(output)
	}
	err := hook.Wait()
	if err == nil && !strings.Contains(reply.String(), `"allow"`) {
		err = fmt.Errorf("the hook did not allow the call: %q", &reply)
	}
	return err
}

// listWindows prints the numbers of a process's windows that are on screen.
const listWindows = `function run(argv) {
	ObjC.import("CoreGraphics")
	const onScreen = ObjC.deepUnwrap(ObjC.castRefToObject($.CGWindowListCopyWindowInfo(1, 0)))
	return onScreen.filter(w => w.kCGWindowOwnerPID == argv[0]).map(w => w.kCGWindowNumber).join(" ")
}`

// photograph saves each window once. A small screen shows only some of the cards, so it answers them one by one.
func photograph(bridge client.Client, folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	taken := map[string]bool{}
	for {
		time.Sleep(2 * card.Guard) // buttons are dimmed until then
		state, err := bridge.State()
		if err != nil {
			return err
		}
		numbers, err := exec.Command("osascript", "-l", "JavaScript", "-e", listWindows, strconv.Itoa(state.PID)).Output()
		for number := range strings.FieldsSeq(string(numbers)) {
			if !taken[number] {
				taken[number] = true
				err = cmp.Or(err, exec.Command("screencapture", "-x", "-l", number, filepath.Join(folder, "window-"+number+".png")).Run())
			}
		}
		switch {
		case err != nil:
			return fmt.Errorf("the windows cannot be photographed: %w", err)
		case len(taken) == 0:
			return errors.New("the app shows no window")
		case len(state.Requests) == 0:
			fmt.Printf("%d windows are in %s.\n", len(taken), folder)
			return nil
		}
		if _, err := bridge.Decide(state.Requests[0].ID, wire.Answer{Decision: approval.Deny}); err != nil {
			return err
		}
	}
}
