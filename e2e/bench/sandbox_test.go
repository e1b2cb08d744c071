//go:build bench

package bench

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"bezel/e2e/scratch"
)

func BenchmarkSandbox(b *testing.B) {
	h := usual(b).AsOrdinaryUser()
	h.Bezel("mode", "full-auto", "--global")
	h.Bezel("config", "sandbox", "on")
	h.Bezel("config", "egress", "127.0.0.2")
	h.Sh("mkdir -p ~/go/pkg ~/.npm ~/.cache/go-build; for n in $(seq 100); do mkdir -p ~/code/p$((n % 10))/d$n; done; touch ~/code/p1/.env; sleep 2")
	h.Serve()
	const rounds = 101
	var lines []string
	for range rounds {
		hook := h.Hook("claude", h.Payload("PermissionRequest", "Bash", scratch.Fields{"command": "/bin/true"}))
		lines = append(lines, hook.JSON("hookSpecificOutput", "decision", "updatedInput", "command").(string))
	}
	times := medians(rounds,
		func(int) { h.Start("", "bash", "-c", "/bin/true; :").Text() },
		func(round int) { h.Start("", "bash", "-c", lines[round]).Text() },
		func(int) { h.Bezel("sandbox", "--", "/bin/true") })
	b.ReportMetric(times[0], "bare-ms")
	b.ReportMetric(times[1]-times[0], "ticket-adds-ms")
	b.ReportMetric(times[2]-times[0], "bezel-sandbox-adds-ms")

	const megabytes = 2048
	listener, err := net.Listen("tcp", "127.0.0.2:0")
	require.NoError(b, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		block := make([]byte, 1<<20)
		out.Header().Set("Content-Length", fmt.Sprint(megabytes*len(block)))
		for range megabytes {
			_, _ = out.Write(block) // curl tells
		}
	})}}
	server.Start()
	defer server.Close()
	times = medians(7,
		func(int) { h.Start("", "curl", "-fsS", "-o", os.DevNull, server.URL).Text() },
		func(int) { h.Bezel("sandbox", "--", "curl", "-fsS", "-o", os.DevNull, server.URL) })
	b.ReportMetric(megabytes/times[0]*1000, "direct-MB/s")
	b.ReportMetric(times[0]/times[1], "proxied/direct-speed")
	b.ReportMetric(0, "ns/op")
}
