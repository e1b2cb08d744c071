package shell

// bezel tells the commands that only show or tighten from those that decide a request or loosen policy.
func bezel(c *call) {
	verb, object := c.args.operand(0), c.args.operand(1)
	shows := among("pending status shards log recap check doctor events wait pause help completion report", verb) || verb == "" ||
		among("mode phone remote", verb) && object == "" || verb == "remote" && object == "list" ||
		verb == "config" && len(c.args.operands) < 3 ||
		verb == "undo" && c.args.has("--list") ||
		verb == "rules" && (object == "" || among("list suggest", object))
	if c.name == "bezel-hook" {
		c.flag(Controls, "speaks to Bezel in an agent's name")
		return
	}
	if !shows || c.args.unsure {
		c.flag(Controls, "decides a request, undoes a change or changes Bezel's policy")
		if verb == "run" && c.args.dashes >= 0 {
			c.wrap(c.args.operands[c.args.dashes:], c.st, nil)
		}
		return
	}
	c.stem = min(len(c.Words), 2)
}
