package main

import (
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"bezel/bridge"
	"bezel/bridge/wire"
	"bezel/gems"
)

func (c *cli) serve() *cobra.Command {
	return &cobra.Command{
		Use: "serve", Short: "Run the bridge with no windows; answer with watch or approve", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			ctx, stop := interruptible()
			defer stop()
			signal.Ignore(syscall.SIGPIPE) // whoever read the output may leave
			debug.SetGCPercent(50)         // it runs all day with a small heap, so collecting sooner costs little
			b, err := bridge.Start(c.store)
			if err != nil {
				return err
			}
			if err := c.setup().Upgrade(); err != nil {
				warn(err.Error())
			}
			c.warnAbout(c.store.Policy(gems.Shard{}))
			say("The bridge is running (pid %d). Answer requests with bezel watch, in another terminal.", os.Getpid())
			const showsCards = false
			events, cancel := b.Subscribe(showsCards)
			defer cancel()
			go func() {
				for event := range events {
					if event.Type == wire.Noticed {
						warn(event.Text)
					}
				}
			}()
			<-ctx.Done()
			return b.Close()
		},
	}
}
