package shell

import (
	"path"
	"slices"
	"strings"

	"bezel/approval/disk"
	"bezel/approval/paths"
)

// elsewhere reads what runs in a container or on another machine, whose paths are not this one's.
func (c *call) elsewhere(read func()) {
	away, mounted := c.r.away, c.r.mounted
	c.r.away, c.r.mounted = true, mounted || c.args.has(c.entry.Mounts+" --mount")
	defer func() { c.r.away, c.r.mounted = away, mounted }()
	read()
}

// touchElsewhere keeps what is harmful on any disk, by the path's name alone.
func (c *call) touchElsewhere(kind EffectKind, word Word) {
	name := path.Clean(word.Text)
	target := paths.Path{Written: name}
	spare := word.known() && (disk.Within("/tmp", path.Dir(name)) && !c.r.mounted || paths.Regenerable(name))
	switch {
	case (kind == RemovesTree || kind == Removes && (path.IsAbs(name) || !word.known())) && !spare:
		c.flag(Destroys, "removes "+word.show()+" in a container or on another machine")
	case (kind == Reads || kind == Searches) && paths.Credential(target):
		c.flag(ReadsSecret, "reads "+word.show()+", which holds credentials")
	case kind.Changes() && c.r.place.Control(target): // the tree may be mounted there
		c.flag(Controls, "changes "+word.show()+", which controls what runs later")
	case kind == Writes && strings.HasPrefix(name, "/dev/"):
		c.flag(Destroys, "writes over the device "+word.show())
	}
}

// inImage returns a container's command with the program that its entry point puts first, where that can be told.
func (c *call) inImage(arguments []Word, start int) []Word {
	command := arguments[start:]
	if given := c.args.values("--entrypoint"); len(given) > 0 {
		return slices.Concat(given[len(given)-1:], command)
	}
	if start == 0 || c.isProgram(command[0]) || !strings.Contains(arguments[start-1].Text, "/") {
		return command
	}
	image, _, _ := strings.Cut(path.Base(arguments[start-1].Text), ":")
	if program := implied(image); len(program) == 1 && c.isProgram(program[0]) { // hashicorp/terraform destroy
		return slices.Concat(program, command)
	}
	return command
}

// container lets a service that starts in the background, with its image's own command, have the project's variables.
// In any other case they could be printed.
func container(c *call) {
	service := c.args.has("-d --detach") && len(c.args.words) == len(c.Words)-1
	for _, file := range c.args.values("--env-file") {
		if service && c.r.place.InTree(c.r.place.LocateLiteral(c.dir(), file.Text)) {
			c.use(file)
		} else {
			c.touch(Reads, file)
		}
	}
}
