package pusher

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/approval"
	"bezel/bridge/internal/stream"
	"bezel/bridge/wire"
	"bezel/internal/phone"
	"bezel/internal/remote"
)

func card(call approval.Call) wire.Request {
	return wire.Request{ID: 1, Revision: 1, Kind: call.Kind, Tool: "T", Risk: approval.Routine, Call: &call}
}

func command(line string) wire.Request { return card(approval.Call{Kind: approval.Shell, Text: line}) }

func TestAPushHoldsNoContentsAndHasAllowOnlyIfItShowsAll(t *testing.T) {
	tool := func(input string) wire.Request {
		return card(approval.Call{Kind: approval.MCP, Input: json.RawMessage(input)})
	}
	cut := func(r wire.Request) wire.Request {
		r.Target = r.Call.Target()
		return remote.Cut(r)
	}
	long := strings.Repeat("PRIVATE", 20_000)
	for _, c := range []struct {
		request wire.Request
		shows   string
		allows  bool
	}{
		{command("make\nmake test 2> log"), "make\nmake test 2> log", true},
		{command("echo a \u202e b > /dev/null"), `a \u202e b`, true},
		{command("git commit -m \"$(cat <<'E'\nFix it\nE\n)\""), "Fix it", true},
		{command("curl -u me:PRIVATE x"), "me:[redacted] x", true},
		{command("TOKEN=a`reboot` make"), "TOKEN=[redacted]", false},
		{command(`ssh box --password 'x; reboot'`), "[redacted]", false},
		{command("cat > a <<'E' && make\nPRIVATE\nE\nls"), "&& make\n[left out]", false},
		{command("python3 - <<E\nPRIVATE\nE"), "python3", false},
		{command("echo PRIVATE >> .env; ls"), "echo [left out] >> .env; ls", false},
		{command("printf PRIVATE | sudo tee a"), "| sudo tee a", false},
		{command("{ echo PRIVATE; } > a"), "> a", false},
		{command("cat <<< PRIVATE > a"), "> a", false},
		{command("cat > a <<E (\nPRIVATE"), "cat > a", false},
		{command("ls" + strings.Repeat("\n", 40) + "PRIVATE"), "ls", false},
		{command(strings.Repeat("a", 3000) + "PRIVATE"), "a…", false},
		{card(approval.Call{Kind: approval.Write, Files: []approval.File{{Path: "a", Content: new("PRIVATE")}, {Path: "b", Delete: true}}}), "a, delete b", true},
		{card(approval.Call{Kind: approval.Write, Text: "*** Begin Patch PRIVATE", Unclear: "broken"}), "left out", false},
		{card(approval.Call{Kind: approval.Proposal, Text: "# Fix it\nPRIVATE"}), "Fix it", false},
		{card(approval.Call{Kind: wire.GitHooks, Text: "PRIVATE"}), "at your desk", false},
		{tool(`{"title": "a < b"}`), `{"title":"a < b"}`, true},
		{tool(`{"path": "a", "fileContent": "PRIVATE"}`), `"path":"a"`, false},
		{tool(`{"files": [{"content": "PRIVATE"}], "text": "a\nPRIVATE"}`), "left out", false},
		{cut(tool(`{"content": "` + long + `"}`)), "left out", false},
		{cut(command("echo " + long + " > a")), "left out", false},
		{command("cd b; echo " + long + " > a"), "cd b; echo [left out]", false},
		{command("printf '" + long + "' > a"), "printf [left out]", false},
		{command("echo PRIVATE > a; ls *(.) )"), "echo [left out]", false},
		{command("cat <<< PRIVATE > a )"), "cat <<< [left out]", false},
		{command("echo PRIVATE |& tee a"), "|& tee a", false},
		{command("echo PRIVATE > /dev/shm/a"), "> /dev/shm/a", false},
		{command("ssh box --password 'x\treboot'"), "[redacted]", false},
		{command("chmod 777 {token=a,b}"), "[redacted]", false},
		{command("cp a token=b/../../c"), "[redacted]", false},
		{card(approval.Call{Kind: approval.Shell, Text: "make", Input: json.RawMessage(`{"host": "prod"}`), Unclear: "an unknown argument"}), "make", false},
		{card(approval.Call{Kind: approval.Shell, Text: "make", Dir: "/gem" + strings.Repeat("/.", 80) + "/../b"}), "In /gem", false},
		{card(approval.Call{Kind: approval.Write, Dir: "/other", Files: []approval.File{{Path: "a"}}}), "In /other", true},
	} {
		words := compose(c.request, setting{private: true})
		assert.Contains(t, words.text, c.shows)
		assert.NotContains(t, words.text, "PRIVATE")
		assert.Equal(t, c.allows, words.allows(), words.text)
	}
}

func TestADeeplyNestedCommandHoldsUpNoPush(t *testing.T) {
	began := time.Now()
	compose(command(strings.Repeat("( ", 4000)+strings.Repeat("echo a;", 4000)+strings.Repeat(")>a", 4000)), setting{})
	assert.Less(t, time.Since(began), 3*time.Second)
}

func idleSession(t *testing.T, server string) *session {
	pairing := phone.Pairing{Server: server, Topic: strings.Repeat("t", 64), Replies: strings.Repeat("r", 64), Token: strings.Repeat("k", 32), SignedReplies: true}
	return &session{Pusher: &Pusher{Hub: &stream.Hub{Now: time.Now}}, pairing: pairing, ledger: openLedger(t.TempDir(), pairing), pushes: map[int]*push{}}
}

func TestTheLargestPushFitsAPushService(t *testing.T) {
	long := strings.Repeat("<é\"", 5000)
	r := command(strings.Repeat("a", mostTargetBytes))
	r.Origin = wire.Origin{Gem: long, Host: long, AgentTitle: long, Shard: long}
	r.Tool, r.Intent, r.Call.Dir, r.Stake, r.Unconfined, r.Risk = long, long, strings.Repeat("d", 150), &wire.Stake{Summary: long}, true, approval.Destructive
	s := idleSession(t, "https://ntfy.some-long-name.example.org")
	s.add(r, setting{more: 999, private: true})
	encoded, err := json.Marshal(s.live()[0].message)
	require.NoError(t, err)
	assert.Len(t, s.live()[0].message.Actions, 2)
	assert.Less(t, len(encoded), 3900)
}

func TestANewRevisionEndsTheOldButtons(t *testing.T) {
	s, r := idleSession(t, "http://127.0.0.1"), command("make")
	s.add(r, setting{})
	old := s.live()[0].replies[approval.Allow]
	r.Revision++
	s.dropStale([]wire.Request{r})
	s.add(r, setting{})
	spent, _ := s.spend(old)
	assert.Nil(t, spent)
	spent, _ = s.spend(s.live()[0].replies[approval.Allow])
	assert.Equal(t, 2, spent.revision)
}

func TestATrickleOfCardsMakesFewPushes(t *testing.T) {
	var p pace
	var waiting []wire.Request
	var live []*push
	now := time.Now()
	for second := range 240 {
		now = now.Add(time.Second)
		if second%3 == 0 {
			waiting = append(waiting, command("make"))
		}
		chosen, more := p.choose(waiting, live, now)
		for range chosen {
			waiting, live = waiting[1:], append(live, &push{made: now, folded: more > 0})
		}
	}
	assert.Len(t, live, mostAtOnce+2)
}

func TestThePublicServersDayIsNeverOverrun(t *testing.T) {
	dir, now, messages := t.TempDir(), time.Now(), 0
	open := func() *ledger { return openLedger(dir, phone.Pairing{Server: phone.PublicServer}) }
	for l := open(); l.room(now) == nil; l = open() { // as if the bridge started anew each time
		l.show("card")
		l.count(now)
		l.count(now)
		l.cleared("card", now)
		messages += 3
	}
	assert.Equal(t, dailyLimit, messages)
	assert.NoError(t, open().room(now.Add(24*time.Hour)))
	assert.NoError(t, openLedger(dir, phone.Pairing{Server: "https://ntfy.example.org"}).room(now))
}

func TestAStoredLedgerOpens(t *testing.T) {
	l := openLedger("../../../testdata/stored/v2/reach", phone.Pairing{})
	assert.Equal(t, []any{[]string{"card-7"}, []int64{1798200000}}, []any{l.Showing, l.Sent})
}
