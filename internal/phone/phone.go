// Package phone is the stored pairing with a phone: an ntfy server and two topics. The bridge does the pushing.
package phone

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"

	"bezel/internal/folder"
	"bezel/internal/jsonfile"
	"bezel/internal/ntfy"
	"bezel/internal/textfile"
)

// PublicServer is ntfy's own.
const PublicServer = "https://ntfy.sh"

// The bridge's faults about the phone begin with these.
const (
	NotSending = "requests are not reaching your phone"
	NotHearing = "answers from your phone are not arriving"
)

// Pairing is phone.json. The zero value is no pairing.
type Pairing struct {
	Server  string `json:"server"`
	Topic   string `json:"topic"`   // that the phone reads
	Replies string `json:"replies"` // to which its buttons post
	Token   string `json:"token,omitempty"`

	SignedReplies bool `json:"signedReplies,omitempty"` // the server takes no reply without the token
}

// On reports whether there is a pairing.
func (p Pairing) On() bool { return p != Pairing{} }

// Ntfy returns the server as Bezel uses it.
func (p Pairing) Ntfy() ntfy.Server { return ntfy.Server{URL: p.Server, Token: p.Token} }

// Button returns one that replies with a text. It carries the token only if it must, since every reader of the topic sees it.
func (p Pairing) Button(label, text string) ntfy.Action {
	server := ntfy.Server{URL: p.Server}
	if p.SignedReplies {
		server.Token = p.Token
	}
	return server.Button(label, p.Replies, text)
}

// Address is the topic's page, which the QR code holds.
func (p Pairing) Address() string { return p.Server + "/" + p.Topic }

// Load returns the pairing in Bezel's folder. Its errors quote nothing from the file.
func Load(dir string) (p Pairing, err error) {
	data, err := textfile.Read(folder.Phone(dir))
	if err != nil || data == nil {
		return p, err
	}
	root, err := jsonfile.Parse(data)
	if err == nil {
		err = root.Decode(&p)
	}
	cause := "it is not the JSON that Bezel wrote"
	if err == nil {
		cause = p.flaw()
	}
	if cause != "" {
		return Pairing{}, fmt.Errorf("nothing is sent to your phone, since %s is broken: %s; run bezel phone setup, or bezel phone off", folder.Phone(dir), cause)
	}
	return p, nil
}

func (p Pairing) flaw() string {
	topic := regexp.MustCompile(`^[\w-]{20,64}$`)
	server, _ := serverURL(p.Server) // it is then empty
	switch {
	case server == "" || server != p.Server:
		return "its server is not a plain http or https address"
	case !topic.MatchString(p.Topic) || !topic.MatchString(p.Replies) || p.Topic == p.Replies:
		return "it needs two topics of 20 to 64 letters and digits"
	}
	return ""
}

func serverURL(typed string) (string, error) {
	text := strings.TrimSpace(typed)
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" || strings.ContainsAny(text, "@?#") {
		return "", errors.New("give the server as https://HOST, with no user, password or query")
	}
	return address.Scheme + "://" + strings.ToLower(address.Host) + strings.TrimRight(address.EscapedPath(), "/"), nil
}

// Pair makes new topics and sends a test. It stores them only if the server has taken that.
func Pair(ctx context.Context, dir, server, token string) (Pairing, error) {
	server, err := serverURL(cmp.Or(strings.TrimSpace(server), PublicServer))
	if err != nil {
		return Pairing{}, err
	}
	topic := func() string { return "bezel-" + strings.ToLower(rand.Text()) }
	p := Pairing{Server: server, Topic: topic(), Replies: topic(), Token: strings.TrimSpace(token)}
	if p.Token != "" {
		err = ntfy.Server{URL: server}.Publish(ctx, ntfy.Message{Topic: p.Replies, Text: "test"})
		p.SignedReplies = errors.Is(err, ntfy.ErrForbidden)
	}
	if err == nil || p.SignedReplies {
		err = p.Test(ctx)
	}
	if err != nil {
		return Pairing{}, fmt.Errorf("nothing has changed: %w", err)
	}
	data, _ := json.MarshalIndent(p, "", "  ")
	return p, textfile.Write(folder.Phone(dir), append(data, '\n'), 0o600)
}

// Check returns an error unless replies can be read.
func (p Pairing) Check(ctx context.Context) error { return p.Ntfy().Peek(ctx, p.Replies) }

// Test checks, and sends a message.
func (p Pairing) Test(ctx context.Context) error {
	if !p.On() {
		return errors.New("no phone is set up; run bezel phone setup")
	}
	if err := p.Check(ctx); err != nil {
		return err
	}
	return p.Ntfy().Publish(ctx, ntfy.Message{Topic: p.Topic, Title: "Bezel", Text: "This is a test. Requests will come here while you are away.", Priority: ntfy.Urgent})
}

// Unpair forgets the pairing.
func Unpair(dir string) error { return os.RemoveAll(folder.Phone(dir)) }
