package sandbox

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"bezel/internal/sandbox/proxy"
)

// briefing is what the runner tells the relay.
type briefing struct {
	Job   Job
	Watch controlWatch
}

// drainWait is how long the last bytes of a command that has ended may take.
const drainWait = 2 * time.Second

// relay runs outside the jail, until the keeper has ended.
func relay(t Ticket, wardenOf func(Job) Warden) error {
	var brief briefing
	err := json.NewDecoder(os.Stdin).Decode(&brief)
	if err != nil {
		return err
	}
	warden := wardenOf(brief.Job)
	network, err := openNetwork(inherited(3), closedPorts())
	if err != nil {
		return err
	}
	server := &proxy.Server{Judge: warden, Upstream: proxy.UpstreamIn(os.Getenv), Closed: closedPorts(), Refused: noteOnce(t.file(refusedFile))}
	go server.Serve(network.proxy)

	runnerGone := make(chan struct{})
	go func() {
		defer close(runnerGone)
		_, _ = io.Copy(io.Discard, os.Stdin)
	}()
	brief.Watch.follow(warden, runnerGone, network.ended)
	network.drain(drainWait)
	return nil
}

// closedPorts lists this machine's that would lead past the proxy: a resolver's, Docker's, and those of the user's own proxy.
func closedPorts() []uint16 { return append(proxy.UpstreamIn(os.Getenv).LocalPorts(), 53, 2375, 2376) }

// noteOnce returns a way to add lines to a file, without repeats and up to a limit.
func noteOnce(path string) func(string) {
	const most = 10
	var mu sync.Mutex
	noted := map[string]bool{}
	return func(line string) {
		mu.Lock()
		defer mu.Unlock()
		if noted[line] || len(noted) == most {
			return
		}
		noted[line] = true
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err == nil { // the program has the reason in the proxy's reply too
			fmt.Fprintln(file, line)
			file.Close()
		}
	}
}

// network is the command's side of the relay.
type network struct {
	proxy net.Listener
	ended <-chan struct{} // with the keeper
	drain func(time.Duration)
}
