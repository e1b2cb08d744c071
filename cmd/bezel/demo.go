package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"bezel/bridge"
	"bezel/bridge/client"
	"bezel/cmd/bezel/tour"
	"bezel/panels/console"
)

func (c *cli) demo() *cobra.Command {
	var inTerminal bool
	command := &cobra.Command{
		Use: "demo", Short: "Take a tour on a scratch gem; it touches none of your files", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			ctx, stop := interruptible()
			defer stop()
			t, err := tour.New()
			if err != nil {
				return err
			}
			defer t.Close()
			say("This tour sends sample calls through the real hook, bridge and policy. None of them is run.")
			switch app, attended := c.findApp(), term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())); {
			case attended && app != "" && !inTerminal:
				err = demoInApp(ctx, t, app)
			default:
				err = demoHere(ctx, t, attended)
			}
			if err != nil && !errors.Is(err, context.Canceled) && ctx.Err() == nil {
				return err
			}
			fmt.Println()
			say("That is the tour. To begin: bezel setup.")
			return nil
		},
	}
	command.Flags().BoolVar(&inTerminal, "terminal", false, "show the cards in this terminal, even if the app is installed")
	return command
}

func (c *cli) findApp() string {
	self, _ := os.Executable() // the other places remain
	for _, dir := range []string{filepath.Dir(self), filepath.Dir(filepath.Dir(self)), "/Applications", filepath.Join(c.store.Home, "Applications")} {
		if app, err := exec.LookPath(filepath.Join(dir, "Bezel.app/Contents/MacOS/Bezel")); err == nil && runtime.GOOS == "darwin" {
			return app
		}
	}
	return ""
}

func takeTour(ctx context.Context, t *tour.Tour, out io.Writer, before func(context.Context, tour.Step) error) error {
	for _, step := range tour.Steps() {
		ctx, done := context.WithCancel(ctx)
		err := before(ctx, step)
		if err == nil {
			err = t.Take(ctx, step, out)
		}
		err = cmp.Or(ctx.Err(), err)
		done()
		if err != nil {
			return err
		}
	}
	return t.Lose(ctx, out)
}

func tourInTerminal(ctx context.Context, t *tour.Tour, out io.Writer, before func(context.Context, tour.Step) error) error {
	if err := takeTour(ctx, t, out, before); err != nil {
		return err
	}
	return t.Recover(ctx, out)
}

func pace(context.Context, tour.Step) error {
	time.Sleep(time.Second)
	return nil
}

func demoInApp(ctx context.Context, t *tour.Tour, program string) error {
	quit, err := t.StartApp(program)
	if err != nil {
		return err
	}
	defer quit()
	say("Its cards appear at the top right of the screen.")
	if err := takeTour(ctx, t, os.Stdout, pace); err != nil {
		return err
	}
	say("  Try Undo… on the panel.")
	if err := t.AwaitPanel(ctx); err != nil {
		return err
	}
	return cmp.Or(t.Recover(ctx, os.Stdout), pace(ctx, tour.Step{}))
}

func demoHere(ctx context.Context, t *tour.Tour, attended bool) error {
	b, err := bridge.Start(t.Store)
	if err != nil {
		return err
	}
	defer b.Close()
	if !attended {
		return tourInTerminal(ctx, t, os.Stdout, func(ctx context.Context, step tour.Step) error { return answerAlone(ctx, t, step) })
	}
	cards, restore, err := console.Open(t.Store)
	if err != nil {
		return err
	}
	defer restore()
	ctx, leave := context.WithCancel(ctx)
	toured := make(chan error, 1)
	go func() {
		toured <- tourInTerminal(ctx, t, cards, pace)
		leave()
	}()
	err = cards.Run(ctx)
	leave()
	return cmp.Or(err, <-toured)
}

// answerAlone prints a step's card, if it gets one, and gives the step's own answer.
func answerAlone(ctx context.Context, t *tour.Tour, step tour.Step) error {
	bridge := client.Client{Dir: t.Store.Dir}
	events, err := bridge.Listen(ctx)
	if err != nil {
		return err
	}
	go func() {
		for event := range events {
			if request, err := bridge.Request(event.ID); err == nil {
				fmt.Print(console.Pen{}.Card(request, 80))
				if _, err := bridge.Decide(request.ID, step.Answer); err != nil {
					warn(err.Error())
				}
			}
		}
	}()
	return nil
}
