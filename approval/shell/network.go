package shell

import (
	"path"
	"slices"
	"strings"
)

// networkers are the programs whose operands are hosts.
func networkers() map[string]entry {
	return map[string]entry{
		"curl": {
			values: `-X -H -d -F -u -A -e -m -w -b -r -x -C -Y -y -z --request --header --data --data-raw --data-binary --data-urlencode --json --form
				--user --user-agent --referer --max-time --connect-timeout --retry --retry-delay --write-out --cookie --range --proxy --url --proto --max-redirs
				--data-ascii --limit-rate --retry-max-time --max-filesize --form-string`,
			reads:  "-T -K -E --upload-file --config --cacert --cert --key --netrc-file",
			writes: "-o -D -c --output --output-dir --dump-header --cookie-jar --trace --trace-ascii --stderr",
			then:   download,
		},
		"wget": {
			values: "-t -T -U -e --header --tries --timeout --user-agent --post-data --method",
			reads:  "-i --input-file --post-file --body-file --config",
			writes: "-O -o -a -P --output-document --output-file --directory-prefix",
			then:   download,
		},
		"psql mysql redis-cli mongosh pg_dump": {values: "-h --host", then: database},
		"http https xh":                        {then: httpie},
		"ssh mosh":                             {inOrder: true, values: "-p -l -o -J -L -R -D -W -b -c -m", reads: "-i -F", then: ssh},
		"scp sftp rsync":                       {values: "-e -o -J --exclude --include --rsh", reads: "-F --files-from --exclude-from", then: remoteCopy},
		"nc ncat netcat telnet ftp ping dig nslookup host whois traceroute socat nmap": {values: "-c -w -W -p -i -t -e", then: hosts},
	}
}

func download(c *call) {
	if c.args.unsure || c.args.mayHave("-K -e --config --resolve --connect-to --unix-socket --abstract-unix-socket --input-file --execute") && c.name == "wget" ||
		c.args.has("-K --config --resolve --connect-to --unix-socket --abstract-unix-socket") && c.name == "curl" || c.name == "wget" && c.args.has("-i") {
		c.flag(Opaque, "contacts a host that is known only at run time")
	}
	for _, address := range append(c.args.values("--url -x --proxy"), c.args.operands...) {
		if !c.contactURL(address) {
			c.contact(address)
		}
		if c.name == "curl" && c.args.has("-O --remote-name --remote-name-all") || c.name == "wget" && !c.args.has("-O --output-document") {
			name, _, _ := strings.Cut(address.Text, "?")
			c.touch(Writes, Word{Text: path.Join(append(texts(c.args.values("--output-dir -P --directory-prefix")), path.Base(name))...)})
		}
	}
	if sends(c) && slices.ContainsFunc(c.Effects, func(e Effect) bool { return e.Kind == Contacts && e.Text == "api.github.com" }) {
		c.flag(Remote, "changes something on GitHub")
	}
	for _, body := range c.args.values("-d -F -H -b -w --write-out --data-ascii --data --data-binary --data-urlencode --json --form --header --cookie") {
		if name, file, ok := strings.Cut(strings.Replace(body.Text, "=<", "=@", 1), "@"); ok && !strings.ContainsAny(name, " :{\"") {
			file, _, _ = strings.Cut(file, ";")
			c.touch(Reads, body.withText(file))
		}
	}
}

// sends reports whether curl or wget would do more than fetch.
func sends(c *call) bool {
	const bodies = "-d -F --data --data-raw --data-binary --data-urlencode --data-ascii --json --form --upload-file --post-data --post-file"
	return slices.ContainsFunc(c.args.values("-X --request --method"), func(method Word) bool { return !among("GET HEAD", method.Text) }) ||
		c.args.has(bodies) && !c.args.has("-G --get") || c.name == "curl" && c.args.has("-T") // to wget, -T is a timeout
}

func httpie(c *call) {
	operands := c.args.operands
	if len(operands) > 1 && operands[0].Text == strings.ToUpper(operands[0].Text) {
		operands = operands[1:] // the method
	}
	if len(operands) > 0 && !c.contactURL(operands[0]) {
		c.contact(operands[0])
	}
	for _, item := range operands[min(1, len(operands)):] {
		if _, file, ok := strings.Cut(item.Text, "@"); ok {
			c.guess(item.withText(file))
		}
	}
}

func ssh(c *call) {
	for _, setting := range c.args.values("-o") {
		if strings.Contains(strings.ToLower(setting.Text), "command") || strings.HasPrefix(strings.ToLower(setting.Text), "host") {
			c.flag(Hidden, "has ssh run a command or reach another host")
		}
	}
	for _, host := range append(c.args.values("-J"), c.args.operands[:min(1, len(c.args.operands))]...) {
		if !c.contactURL(host) {
			c.contact(host)
		}
	}
}

func remoteCopy(c *call) {
	if c.args.has("-e -S -o --rsh") && c.name != "rsync" || len(c.args.values("-e --rsh")) > 0 && c.args.values("-e --rsh")[0].Text != "ssh" {
		c.flag(Hidden, "has "+c.name+" run a command")
	}
	for _, o := range c.args.options {
		if strings.HasPrefix(o.name, "--del") || strings.HasPrefix(o.name, "--remove-s") {
			c.flag(LosesWork, "deletes the files that one side lacks")
		}
	}
	for i, word := range c.args.operands {
		host, _, remote := strings.Cut(word.Text, ":")
		switch {
		case c.contactURL(word):
		case remote && !strings.Contains(host, "/") || c.name == "sftp":
			c.contact(word.withText(host))
		case i > 0 && i == len(c.args.operands)-1:
			_, destinations := c.endpoints()
			c.touch(Replaces, destinations...)
		default:
			c.touch(Searches, word)
		}
	}
}

func hosts(c *call) {
	if c.name == "socat" || strings.Contains(c.name, "c") && c.args.has("-e -c --exec --sh-exec") {
		c.flag(Hidden, "connects a program to the network")
	}
	for _, word := range c.args.operands {
		if strings.Trim(word.Text, "0123456789") != "" && !strings.HasPrefix(word.Text, "+") || len(word.Text) > 5 && word.Text[0] != '+' {
			c.contact(word)
		}
	}
}

func database(c *call) {
	c.guess(c.Words[1:]...)
	for _, host := range c.args.values("-h --host") {
		c.contact(host)
	}
}
