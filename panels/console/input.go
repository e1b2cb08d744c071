package console

import (
	"bytes"
	"io"
	"strconv"
	"strings"
	"time"

	"bezel/approval"
	"bezel/bridge/wire"
	"bezel/panels/card"
)

// stepKey stands for Shift-Tab, which the line editor would drop as an unknown sequence.
const stepKey = '\ue000'

type keyboard struct{ io.Reader }

func (k keyboard) Read(buffer []byte) (int, error) {
	n, err := k.Reader.Read(buffer)
	copy(buffer, bytes.ReplaceAll(buffer[:n], []byte("\x1b[Z"), []byte(string(stepKey)))) // both are three bytes
	return n, err
}

// entry is a line that the user typed, and when they began it.
type entry struct {
	text  string
	began time.Time
}

// read sends typed lines until Ctrl-C or Ctrl-D.
func (c *Console) read(entries chan<- entry, steps chan<- struct{}) {
	defer close(entries)
	var began time.Time
	c.screen.AutoCompleteCallback = func(line string, at int, key rune) (string, int, bool) {
		if key == stepKey {
			steps <- struct{}{}
		} else if line == "" {
			began = time.Now()
		}
		return line, at, key == stepKey
	}
	for {
		line, err := c.screen.ReadLine()
		if err != nil {
			return
		}
		entries <- entry{strings.TrimSpace(line), began}
	}
}

// interpret returns the answer that a line gives, or else what to say instead.
func interpret(text string, r wire.Request, quiz *card.Quiz) (answer wire.Answer, hint string) {
	c := card.For(r)
	key := strings.ToLower(text)
	if key == "yes" || key == "no" {
		key = key[:1]
	}
	if question, ok := quiz.Current(); ok && text != c.No.Key {
		answer, done := quiz.Give(chosen(text, question)...)
		if !done {
			return answer, "and the next question?"
		}
		return answer, ""
	}
	for _, button := range c.Buttons() {
		if button.Key == key {
			return button.Answer, ""
		}
	}
	if why := card.NoReason(text); why != "" && len([]rune(text)) > 1 {
		return answer, why + "; type one of the keys"
	}
	// One stray key is no reason, and must not become a denial.
	if answer, ok := card.Typed(text); ok && c.Hint != "" && len([]rune(text)) > 1 {
		return answer, ""
	}
	return answer, "this card has no such choice"
}

// chosen reads "1 3" as options, and anything else as the user's own words.
func chosen(text string, question approval.Question) (labels []string) {
	for _, field := range strings.FieldsFunc(text, func(c rune) bool { return c == ' ' || c == ',' }) {
		number, err := strconv.Atoi(field)
		if err != nil || number < 1 || number > len(question.Options) || len(labels) > 0 && !question.Multiple {
			return []string{text}
		}
		labels = append(labels, question.Options[number-1].Label)
	}
	return labels
}
