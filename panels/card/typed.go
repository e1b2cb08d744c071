package card

import (
	"slices"
	"strings"
	"unicode/utf8"

	"bezel/approval"
	"bezel/bridge/wire"
)

// Typed returns the answer that Enter in a card's text box gives. Empty text gives none.
func Typed(text string) (wire.Answer, bool) {
	text = strings.TrimSpace(text)
	return wire.Answer{Decision: approval.Deny, Reason: text}, text != ""
}

// Quiz collects the answers to a request's questions, one after another.
type Quiz struct {
	Questions []approval.Question
	answers   map[string]string
	at        int
}

// Current returns the question that is next to be answered.
func (q *Quiz) Current() (approval.Question, bool) {
	if q.at >= len(q.Questions) {
		return approval.Question{}, false
	}
	return q.Questions[q.at], true
}

// Give answers the current question with some labels or with the user's own words. Done says that it was the last.
func (q *Quiz) Give(labels ...string) (answer wire.Answer, done bool) {
	if q.answers == nil {
		q.answers = map[string]string{}
	}
	if question, ok := q.Current(); ok {
		q.answers[question.Text] = strings.Join(labels, ", ")
		q.at++
	}
	return wire.Answer{Decision: approval.Allow, Answers: q.answers}, q.at >= len(q.Questions)
}

// assents are words that must not, by themselves, become the reason for a denial.
const assents = "ok okay k y yes yy yep yeah yup sure go ahead on allow always approve approved accept accepted please thanks thank you " +
	"lgtm looks sounds good great fine perfect proceed continue do it to me that that's is all right alright"

// NoReason says why some typed text must not become a denial, or "".
func NoReason(text string) string {
	word := strings.TrimRight(strings.ToLower(strings.TrimSpace(text)), ".!")
	words := strings.FieldsFunc(word, func(c rune) bool { return strings.ContainsRune(" ,.!;", c) })
	saysMore := func(word string) bool { return !slices.Contains(strings.Fields(assents), word) }
	switch {
	case len(word) > 1 && !slices.ContainsFunc(words, saysMore):
		return "that sounds like consent, not a reason"
	case utf8.RuneCountInString(word) < 2:
		return "one key is no reason"
	}
	return ""
}
