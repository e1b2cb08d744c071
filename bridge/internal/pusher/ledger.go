package pusher

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"bezel/internal/phone"
	"bezel/internal/textfile"
)

// dailyLimit is the public server's 250 messages, less some for tests.
const dailyLimit = 240

// ledger is phone-sent.json: what may still show on the phone, and what has been sent in the last day.
// Where the file cannot be read or written, it counts from the bridge's start, and the server's own limit still holds.
type ledger struct {
	path    string
	metered bool

	mu      sync.Mutex
	Showing []string `json:"showing"`
	Sent    []int64  `json:"sent"` // Unix times, for the public server alone
}

func openLedger(dir string, pairing phone.Pairing) *ledger {
	_, public, _ := strings.Cut(phone.PublicServer, "://")
	l := &ledger{path: filepath.Join(dir, "phone-sent.json"), metered: strings.HasSuffix(pairing.Server, "://"+public)}
	data, _ := textfile.Read(l.path)
	_ = json.Unmarshal(data, l)
	return l
}

func (l *ledger) change(edit func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	edit()
	data, _ := json.Marshal(l)
	_ = textfile.Write(l.path, data, 0o600)
}

func (l *ledger) showing() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.Showing)
}

func (l *ledger) show(sequence string) {
	if !slices.Contains(l.showing(), sequence) {
		l.change(func() { l.Showing = append(l.Showing, sequence) })
	}
}

func (l *ledger) cleared(sequence string, now time.Time) {
	l.change(func() { l.Showing = slices.DeleteFunc(l.Showing, func(other string) bool { return other == sequence }) })
	l.count(now)
}

func (l *ledger) count(now time.Time) {
	if l.metered {
		l.change(func() { l.Sent = append(l.today(now), now.Unix()) })
	}
}

func (l *ledger) today(now time.Time) []int64 {
	return slices.DeleteFunc(slices.Clone(l.Sent), func(sent int64) bool { return now.Sub(time.Unix(sent, 0)) >= 24*time.Hour })
}

// room returns an error unless one more card fits in the day. Each takes up to three messages: push, reply and clearing.
func (l *ledger) room(now time.Time) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.metered && len(l.today(now))+3*(len(l.Showing)+1) > dailyLimit {
		return fmt.Errorf("%s takes 250 messages a day, and they are used up; a server of your own has no such limit", phone.PublicServer)
	}
	return nil
}
