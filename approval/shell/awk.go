package shell

import (
	"regexp"
	"sync"
)

// awkActs finds whatever could make an awk program do more than print. It looks inside strings and patterns too,
// since telling those from code takes awk's own grammar; a false alarm is only a card.
var awkActs = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)(^|[^a-z_])system|getline|ENVIRON|ARGV|ARGC|@[\w\s]|print.*[>|]|\x00`)
})

func awk(c *call) {
	files := c.args.operands
	harmless := c.args.only("-F -v") && !c.args.unsure && len(files) > 0 && !awkActs().MatchString(files[0].Text)
	if harmless {
		c.Class = ReadOnly
	} else if program := c.args.operand(0); hasName(program, "system|getline|ENVIRON") {
		c.flag(Opaque, "gives awk a program that may run or read something else")
	}
	if !c.args.only("-F -v -f") {
		c.guess(files...)
		return
	}
	if !c.args.has("-f") {
		files = c.args.operandsFrom(1)
	}
	c.touch(Reads, files...)
}
