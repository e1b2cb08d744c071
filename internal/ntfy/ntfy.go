// Package ntfy speaks to an ntfy server. None of its errors names a topic, since that is a password.
package ntfy

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

const (
	patience = 15 * time.Second
	silence  = 100 * time.Second // a stream has a line every 45 seconds
)

// Server is where messages go.
type Server struct{ URL, Token string }

// Message is one notification. A later one with the same Sequence takes its place.
type Message struct {
	Topic    string   `json:"topic"`
	Title    string   `json:"title"`
	Text     string   `json:"message"`
	Priority int      `json:"priority,omitempty"`
	Sequence string   `json:"sequence_id,omitempty"`
	Actions  []Action `json:"actions,omitempty"`
}

// Urgent is the priority that sounds and pops up.
const Urgent = 4

// Action is a button that posts a body to a URL.
type Action struct {
	Action  string            `json:"action"`
	Label   string            `json:"label"`
	URL     string            `json:"url"`
	Body    string            `json:"body"`
	Headers map[string]string `json:"headers,omitempty"`
	Clear   bool              `json:"clear"`
}

// Button returns one that posts a text to a topic, with the server's token if it has one.
func (s Server) Button(label, topic, text string) Action {
	button := Action{Action: "http", Label: label, URL: s.URL + "/" + topic, Body: text, Clear: true}
	if s.Token != "" {
		button.Headers = map[string]string{"Authorization": "Bearer " + s.Token}
	}
	return button
}

// The refusals that a caller can act on.
var (
	ErrForbidden = errors.New("wants a token that may use Bezel's topics")
	ErrTooMany   = errors.New("has had too many messages from here")
)

// A redirect would take topics and token to a server that the user never chose.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (s Server) open(ctx context.Context, method, path string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, s.unreachable(err)
	}
	if s.Token != "" {
		request.Header.Set("Authorization", "Bearer "+s.Token)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, s.unreachable(err)
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	response.Body.Close()
	known := map[int]error{http.StatusUnauthorized: ErrForbidden, http.StatusForbidden: ErrForbidden, http.StatusTooManyRequests: ErrTooMany}
	return nil, fmt.Errorf("%s %w (status %d)", s.URL, cmp.Or(known[response.StatusCode], errors.New("does not answer as ntfy does")), response.StatusCode)
}

func (s Server) unreachable(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%s does not answer in time", s.URL)
	}
	return fmt.Errorf("%s cannot be reached: %w", s.URL, err)
}

// event is what the server makes of a message.
type event struct{ ID, Event, Message string }

func (s Server) send(ctx context.Context, method, path string, body []byte) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reply, err := s.open(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer reply.Close()
	var taken event
	_ = json.NewDecoder(io.LimitReader(reply, 1<<16)).Decode(&taken) // it then has no id
	if taken.ID == "" {
		return fmt.Errorf("%s does not answer as ntfy does", s.URL)
	}
	return nil
}

// Publish sends a message.
func (s Server) Publish(ctx context.Context, message Message) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return s.send(ctx, http.MethodPost, "/", body)
}

// Clear takes a message off the phones.
func (s Server) Clear(ctx context.Context, topic, sequence string) error {
	return s.send(ctx, http.MethodPut, "/"+topic+"/"+sequence+"/clear", nil)
}

// Peek returns an error unless a topic can be read.
func (s Server) Peek(ctx context.Context, topic string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reply, err := s.open(ctx, http.MethodGet, "/"+topic+"/json?poll=1&since=1s", nil)
	if err != nil {
		return err
	}
	return reply.Close()
}

// Closed reports whether the server refuses a topic to those with no token.
func (s Server) Closed(ctx context.Context, topic string) (bool, error) {
	err := Server{URL: s.URL}.Peek(ctx, topic)
	if errors.Is(err, ErrForbidden) {
		return true, nil
	}
	return false, err
}

// Listener follows one topic, across connections.
type Listener struct {
	Server
	Topic  string
	Opened func()
	Heard  func(text string)

	last string // the id of the latest message
}

// Listen passes on the messages that it has missed, and then each that comes. It always ends with an error.
func (l *Listener) Listen(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(patience, cancel)
	defer watchdog.Stop()
	stream, err := l.open(ctx, http.MethodGet, "/"+l.Topic+"/json?since="+url.QueryEscape(cmp.Or(l.last, "all")), nil)
	if err != nil {
		return err
	}
	defer stream.Close()
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		watchdog.Reset(silence)
		var e event
		_ = json.Unmarshal(lines.Bytes(), &e) // it is then no event
		switch e.Event {
		case "open":
			l.Opened()
		case "message":
			l.last = e.ID
			l.Heard(e.Message)
		}
	}
	return fmt.Errorf("the connection to %s has broken", l.URL)
}
