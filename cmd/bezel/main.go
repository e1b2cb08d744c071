// Command bezel answers agents' requests, sets policy and connects agents, from a terminal.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"bezel/approval"
	"bezel/bridge/client"
	"bezel/gems"
	"bezel/internal/visible"
)

// version is set by make.
var version = ""

func main() { os.Exit(run(os.Args)) }

// cli is what every command works with.
type cli struct {
	store  *gems.Store
	bridge client.Client
	json   bool
	began  bool // the arguments were accepted, so an error is not one of usage
}

// usageError is for arguments that turn out wrong once a command has begun.
type usageError struct{ error }

// errQuiet is a failure that has been explained already.
var errQuiet = errors.New("")

// exitCode is that of a program which a command has run.
type exitCode int

func (code exitCode) Error() string { return fmt.Sprint("exit code ", int(code)) }

func run(args []string) int {
	c := &cli{}
	root := c.root()
	if name := filepath.Base(args[0]); slices.Contains(approval.Reports(), name) {
		args = append([]string{"bezel", "report", "--", name}, args[1:]...)
	}
	root.SetArgs(args[1:])
	command, err := root.ExecuteC()
	var code exitCode
	switch {
	case err == nil || errors.As(err, &code):
		return int(code)
	case errors.Is(err, errQuiet):
		return 1
	case !c.began || errors.As(err, new(usageError)):
		fmt.Fprintf(os.Stderr, "bezel: %v\nSee %s --help.\n", err, command.CommandPath())
		return 2
	}
	warn(err.Error())
	return 1
}

func (c *cli) root() *cobra.Command {
	root := &cobra.Command{
		Use: "bezel", Short: "Approve what your policy covers, and ask you about the rest, for all your coding agents",
		Version: buildVersion(), SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) (err error) {
			if err := command.ValidateFlagGroups(); err != nil {
				return err
			}
			c.began = true
			c.store, err = gems.Open()
			if err == nil {
				c.bridge = client.Client{Dir: c.store.Dir}
			}
			return err
		},
	}
	root.PersistentFlags().BoolVar(&c.json, "json", false, "print JSON")
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Set up", c.demo(), c.firstSteps(), c.install(), c.uninstall(), c.doctor(), c.serve(), c.launch(), c.phone(), c.remote())
	group("Answer", c.watch(), c.pending(), c.approve(), c.deny(), c.retry(), c.undo(), c.wait(), c.events(), c.report())
	group("Policy", c.mode(), c.config(), c.pause(), c.resume(), c.rules(), c.trust(), c.check(), c.sandbox())
	group("Look", c.status(), c.shards(), c.log(), c.recap())
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// interruptible returns a context that ends on Ctrl-C, for the commands that leave cleanly.
func interruptible() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

// loosen is change for what may let more through, which no agent may do.
func (c *cli) loosen(write func() error) error {
	if err := c.bridge.RequirePerson(); err != nil {
		return err
	}
	return c.change(write)
}

// change alters stored policy, and has a running bridge apply it before returning.
func (c *cli) change(write func() error) error {
	if err := write(); err != nil {
		return err
	}
	return c.bridge.Refresh()
}

func warn(text string) { fmt.Fprintln(os.Stderr, "bezel:", visible.Line(text)) }
