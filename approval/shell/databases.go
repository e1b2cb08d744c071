package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"bezel/approval/disk"
	"bezel/approval/internal/catalogue"
	"bezel/approval/internal/query"
)

// queries records what the text given to a database's client does, and reports whether it only reads.
func (c *call) queries() (reads bool) {
	e := c.entry
	given, seen := c.queryTexts()
	reads = seen && (len(given) > 0 || e.Any())
	for _, text := range given {
		seen = seen && !strings.HasPrefix(strings.TrimSpace(text), Unknown)
		effect := c.queryEffect(text)
		reads = reads && effect == query.Reads && !strings.Contains(text, Unknown)
		switch effect {
		case query.Destroys:
			c.harm(Destroys, "drops, empties or deletes data in a database")
		case query.Escapes:
			seen = false
		}
	}
	if !seen {
		c.flag(Opaque, "gives "+c.name+" queries or commands that cannot be seen")
	}
	c.MayHarm = c.MayHarm || c.args.unsure && (e.Queries != "" || e.Operands == catalogue.Queried)
	return reads && !c.args.unsure && !slices.ContainsFunc(c.args.options, func(o option) bool { return !o.known })
}

func (c *call) queryEffect(text string) query.Effect {
	switch c.entry.Language {
	case catalogue.SQL:
		return query.SQL(text)
	case catalogue.Mongo:
		return query.Mongo(text)
	}
	effect := query.Reads
	for line := range strings.Lines(strings.NewReplacer(`"`, "", "'", "", `\r`, "").Replace(text)) {
		found := c.entry.Classify(grammar{inOrder: true}.parse(implied(line)).subject())
		if len(found.Harms) > 0 {
			return query.Destroys
		}
		if !found.Reads {
			effect = query.Changes
		}
	}
	return effect
}

// queryTexts gathers them from options, operands, files and standard input. Seen says that there are no others.
func (c *call) queryTexts() (given []string, seen bool) {
	e := c.entry
	given, files := texts(c.args.values(e.Queries)), c.args.values(e.QueryFiles)
	for i, operand := range c.args.operands {
		switch {
		case e.Language == catalogue.Mongo && strings.HasSuffix(operand.Text, ".js"):
			files = append(files, operand)
		case e.Operands == catalogue.Queried && (i >= e.Leading || strings.Contains(operand.Text, " ")):
			given = append(given, operand.Text)
		}
	}
	files = slices.DeleteFunc(files, func(w Word) bool { return among("- /dev/stdin", w.Text) })
	otherwiseBusy := len(given)+len(files) > 0 || e.Any() && len(c.args.operands) > 0
	seen = true
	switch {
	case c.in.text != "":
		given = append(given, c.in.text)
	case c.in.file != "":
		files = append(files, Word{Text: c.in.file})
	case c.in.fed && !c.in.quoted && !otherwiseBusy:
		seen = false
	}
	for _, file := range files {
		text, readable := c.queryFile(file)
		given, seen = append(given, text), seen && readable
	}
	return given, seen
}

// queryFile reads a file as the command would find it. If there is none, the command will fail, but it is no mere read.
func (c *call) queryFile(file Word) (text string, ok bool) {
	const most, missing = 4 << 20, "?"
	path := c.r.place.LocateLiteral(c.dir(), file.Text)
	if !file.known() || c.r.away && file.Text != c.in.file || c.r.changedEarlier(path) {
		c.inContext = true
		return missing, false
	}
	info, err := c.r.place.Disk.Stat(path.Real)
	if err != nil || info.Size() > most {
		return missing, disk.Missing(err) && !c.r.acted
	}
	c.r.spend(int(info.Size() >> 8))
	data, err := c.r.place.Disk.ReadFile(path.Real)
	return string(data), err == nil
}

var serverSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[ ;?&])(?:host|hostaddr|server|data source)\s*=\s*'?(?:tcp:)?([^ ;&,']+)`)
})

// contactServers records the hosts in an entry's options, and in a connection string.
func (c *call) contactServers() {
	e := c.entry
	if e.Hosts == "" {
		return
	}
	for _, host := range c.args.values(e.Hosts) {
		c.contactServer(host)
	}
	for _, word := range slices.Concat(c.args.operands, c.args.values("-d --dbname --connection")) {
		if e.Language == catalogue.Mongo && strings.ContainsAny(word.Text, ":/") && !strings.HasSuffix(word.Text, ".js") {
			c.contactServer(word)
		}
		if e.Operands != "" || !strings.Contains(word.Text, "=") {
			continue
		}
		for _, match := range serverSetting().FindAllStringSubmatch(word.Text, -1) {
			c.contactServer(word.withText(match[1]))
		}
	}
	for _, word := range c.args.values("-d --dbname") {
		c.contactURL(word)
	}
}

// contactServer is contact for a word that may also be a URL, or a socket on this machine.
func (c *call) contactServer(word Word) {
	if !strings.HasPrefix(word.Text, "/") && !c.contactURL(word) {
		c.contact(word)
	}
}
