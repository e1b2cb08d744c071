package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"bezel/internal/phone"
)

// phoneReport never has the topics, so that an agent may see it.
type phoneReport struct {
	On      bool   `json:"on"`
	Server  string `json:"server,omitempty"`
	Problem string `json:"problem,omitempty"`
}

func (c *cli) phone() *cobra.Command {
	command := &cobra.Command{
		Use: "phone", Short: "Answer from a phone while you are away, through ntfy", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) (err error) {
			report := c.checkPhone()
			if c.json {
				err = printJSON(report)
			} else {
				report.print()
			}
			if err == nil && report.Problem != "" {
				return errQuiet
			}
			return err
		},
	}
	command.AddCommand(c.phoneSetup(), &cobra.Command{
		Use: "test", Short: "Send a test to the phone", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := c.bridge.RequirePerson(); err != nil {
				return err
			}
			pairing, err := phone.Load(c.store.Dir)
			if err == nil {
				err = pairing.Test(command.Context())
			}
			if err != nil {
				return err
			}
			return c.done("%s has taken a test. It should be on your phone now.", pairing.Server)
		},
	}, &cobra.Command{
		Use: "off", Short: "Forget the topics, and send nothing more", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := c.loosen(func() error { return phone.Unpair(c.store.Dir) }); err != nil {
				return err
			}
			return c.done("Nothing is sent to a phone, and no button on one works.")
		},
	})
	return command
}

func (c *cli) phoneSetup() *cobra.Command {
	var server, token string
	command := &cobra.Command{
		Use: "setup", Short: "Make new topics, show their QR code and send a test", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if token == "-" {
				typed, err := io.ReadAll(os.Stdin)
				if err != nil {
					return err
				}
				token = string(typed)
			}
			var pairing phone.Pairing
			err := c.loosen(func() (err error) {
				pairing, err = phone.Pair(command.Context(), c.store.Dir, server, token)
				return err
			})
			if err != nil {
				return err
			}
			return c.printPairing(pairing, pairing.Readers(command.Context()))
		},
	}
	command.Flags().StringVar(&server, "server", phone.PublicServer, "the ntfy server's `URL`")
	command.Flags().StringVar(&token, "token", "", "its access `TOKEN`; - reads that from standard input")
	return command
}

func (c *cli) printPairing(pairing phone.Pairing, readers string) error {
	if c.json {
		return printJSON(map[string]string{"server": pairing.Server, "topic": pairing.Topic, "notice": phone.WhatLeaves + " " + readers})
	}
	code, err := pairing.Code()
	if err != nil {
		return err
	}
	fmt.Print(drawCode(code))
	say("Subscribe to this in the ntfy app, or scan the code to open it on your phone:")
	say("  server  %s", pairing.Server)
	say("  topic   %s", pairing.Topic)
	for _, paragraph := range []string{phone.WhatLeaves, readers, "A test waits there now. bezel phone test sends another, and bezel phone off ends all this."} {
		fmt.Println()
		say("%s", paragraph)
	}
	return nil
}

// drawCode puts two rows in each line, in colours of its own, since a code must be dark on light whatever the terminal's are.
func drawCode(code [][]bool) string {
	begin, end := "\x1b[97;40m", "\x1b[0m"
	if os.Getenv("NO_COLOR") != "" || !term.IsTerminal(int(os.Stdout.Fd())) {
		begin, end = "", ""
	}
	blocks := map[[2]bool]string{{false, false}: "█", {false, true}: "▀", {true, false}: "▄", {true, true}: " "}
	var text strings.Builder
	for y := 0; y < len(code); y += 2 {
		text.WriteString(begin)
		for x, dark := range code[y] {
			text.WriteString(blocks[[2]bool{dark, y+1 < len(code) && code[y+1][x]}])
		}
		text.WriteString(end + "\n")
	}
	return text.String()
}

func (c *cli) checkPhone() phoneReport {
	pairing, err := phone.Load(c.store.Dir)
	if pairing.On() {
		err = pairing.Check(context.Background())
	}
	report := phoneReport{On: pairing.On(), Server: pairing.Server}
	if err != nil {
		report.Problem = err.Error()
		return report
	}
	// A server that can be read may still refuse pushes, as it does past its daily limit.
	state, _ := c.bridge.State() // one that is down has no faults
	for _, fault := range state.Faults {
		if strings.HasPrefix(fault, phone.NotSending) || strings.HasPrefix(fault, phone.NotHearing) {
			report.Problem = fault
		}
	}
	return report
}

func (r phoneReport) print() {
	switch {
	case r.Problem != "":
		say("✗ phone: %s", r.Problem)
	case r.On:
		say("✓ phone: requests go to %s while you are away", r.Server)
	default:
		say("· no phone is set up; see bezel phone setup")
	}
}
