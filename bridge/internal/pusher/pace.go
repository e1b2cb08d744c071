package pusher

import (
	"slices"
	"time"

	"bezel/bridge/wire"
)

const (
	settle        = time.Second // with no new card, after which a burst is over
	longestGather = 5 * time.Second
	mostAtOnce    = 3 // unanswered pushes within a minute
	longestFold   = 5 * time.Minute
)

// pace keeps a burst of cards from becoming a burst of pushes.
type pace struct {
	gathered      int // cards
	began, newest time.Time
}

// choose returns which of the cards with no push get one now. Of a burst that is one, and more counts the rest:
// they follow when it ends, or has been left for long.
func (p *pace) choose(cards []wire.Request, live []*push, now time.Time) (chosen []wire.Request, more int) {
	if len(cards) == 0 {
		*p = pace{}
		return nil, 0
	}
	if p.gathered == 0 {
		p.began = now
	}
	if len(cards) > p.gathered {
		p.newest = now
	}
	p.gathered = len(cards)
	gathering := now.Sub(p.newest) < settle && now.Sub(p.began) < longestGather
	if gathering || slices.ContainsFunc(live, func(l *push) bool { return l.folded && now.Sub(l.made) < longestFold }) {
		return nil, 0
	}
	recent := slices.DeleteFunc(slices.Clone(live), func(l *push) bool { return now.Sub(l.made) > time.Minute })
	if len(cards)+len(recent) <= mostAtOnce {
		p.gathered = 0
		return cards, 0
	}
	if len(recent) > mostAtOnce { // a trickle, which gathers meanwhile
		return nil, 0
	}
	// One that can be allowed comes first, or the rest would wait behind one that only the desk can settle.
	first := max(slices.IndexFunc(cards, func(r wire.Request) bool { return compose(r, setting{}).allows() }), 0)
	p.gathered--
	return cards[first : first+1], len(cards) - 1
}
