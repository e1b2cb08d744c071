package shell

import (
	"path"
	"slices"
	"strings"

	"bezel/approval/internal/query"
	"bezel/approval/secrets"
)

// request is what a web client would send.
type request struct {
	method    string
	addresses []Word
	bodies    []Word
	headers   []Word
	plain     bool // no option makes it more than its method and addresses say
}

// download reads curl and wget.
func download(c *call) {
	unseen := "-K --config --resolve --connect-to --unix-socket --abstract-unix-socket"
	if c.name == "wget" {
		unseen = "-e -i --config --input-file --execute"
	}
	if c.args.unsure || c.args.mayHave(unseen) {
		c.flag(Opaque, "contacts a host that is known only at run time")
	}
	r := request{
		method: "GET", addresses: append(c.args.values("--url"), c.args.operands...), headers: c.args.values("-H --header"),
		bodies: c.args.values("-d -F --data --data-raw --data-binary --data-urlencode --data-ascii --json --form --form-string --post-data --body-data"),
	}
	for _, proxy := range c.args.values("-x --proxy") {
		c.contactServer(proxy)
	}
	for _, address := range r.addresses {
		if c.name == "curl" && c.args.has("-O --remote-name --remote-name-all") || c.name == "wget" && !c.args.has("-O --output-document --spider") {
			name, _, _ := strings.Cut(address.Text, "?")
			c.touch(Writes, Word{Text: path.Join(append(texts(c.args.values("--output-dir -P --directory-prefix")), path.Base(name))...)})
		}
	}
	for _, value := range slices.Concat(r.bodies, r.headers, c.args.values("-b -w --write-out --cookie")) {
		if name, file, ok := strings.Cut(strings.Replace(value.Text, "=<", "=@", 1), "@"); ok && !strings.ContainsAny(name, " :{\"") {
			file, _, _ = strings.Cut(file, ";")
			c.touch(Reads, value.withText(file))
		}
	}
	uploads := c.args.has("--upload-file --post-file --body-file") || c.name == "curl" && c.args.has("-T") // to wget, -T is a timeout
	if uploads || len(r.bodies) > 0 && !c.args.has("-G --get") {
		r.method = "POST"
	}
	for _, method := range c.args.values("-X --request --method") {
		if r.method != "DELETE" && !among("GET HEAD", strings.ToUpper(method.Text)) {
			r.method = strings.ToUpper(method.Text)
		}
	}
	quiet := `-s -S -L -f -i -I -k -v -g -N -4 -6 -X -H -A -m -o -w --silent --show-error --location --fail --fail-with-body --include --head
		--insecure --verbose --globoff --request --header --user-agent --max-time --connect-timeout --retry --retry-delay --compressed
		--output --write-out --url --no-progress-meter`
	if c.name == "wget" {
		quiet = "-q -O -T -t -S --quiet --output-document --timeout --tries --spider --server-response"
	}
	r.plain = c.args.only(quiet) && !strings.Contains(joined(c.args.values("-w --write-out")), "%output")
	c.send(r)
}

func httpie(c *call) {
	operands := c.args.operands
	r := request{plain: c.args.only("-b -h -F --body --headers --follow --check-status --ignore-stdin") && !c.in.fed}
	if len(operands) > 1 && among("GET HEAD POST PUT PATCH DELETE OPTIONS", strings.ToUpper(operands[0].Text)) {
		r.method, operands = strings.ToUpper(operands[0].Text), operands[1:]
	}
	if len(operands) == 0 {
		return
	}
	r.addresses = []Word{operands[0]}
	if strings.HasPrefix(operands[0].Text, ":") {
		r.addresses[0].Text = "localhost" + operands[0].Text
	}
	for _, item := range operands[1:] {
		if _, file, ok := strings.Cut(item.Text, "@"); ok {
			c.guess(item.withText(file))
		}
		if !strings.Contains(item.Text, "==") {
			r.bodies = append(r.bodies, item)
		}
	}
	if r.method == "" && (len(r.bodies) > 0 || c.in.fed || c.args.has("--raw")) {
		r.method = "POST"
	} else if r.method == "" {
		r.method = "GET"
	}
	c.send(r)
}

// publishingHosts raise no card as hosts, so a request that changes something there must.
const publishingHosts = `api.github.com uploads.github.com gitlab.com bitbucket.org api.bitbucket.org codeberg.org registry.npmjs.org
	crates.io rubygems.org ghcr.io`

func (c *call) send(r request) {
	for _, address := range r.addresses {
		if !c.contactURL(address) {
			c.contact(address)
		}
	}
	fetches := among("GET HEAD OPTIONS", r.method)
	switch {
	case among("DELETE PURGE", r.method):
		c.harm(Destroys, "asks a server to delete something", r.method)
	case !fetches && r.saysDelete() || strings.Contains(strings.ToLower(joined(r.addresses)), "action=delete"):
		c.harm(Destroys, "asks a server to delete or reset something")
	case !fetches && slices.ContainsFunc(c.Effects, func(e Effect) bool { return e.Kind == Contacts && among(publishingHosts, e.Text) }):
		c.harm(Remote, "changes something on a code host or a registry", r.method)
	case fetches && r.plain && r.carriesNothing() && c.onlyContacts():
		c.Class, c.Fetches = ReadOnly, true
	}
}

// saysDelete finds a destroying verb in a request's path, or a destroying query in its body.
func (r request) saysDelete() bool {
	for _, address := range r.addresses {
		route, _, _ := strings.Cut(strings.ToLower(address.Text), "?")
		last := nameParts(path.Base(route))
		resets := len(last) > 0 && among(destroyingVerbs, last[0]) && !slices.Contains(last, "password") && !strings.Contains(route, "password")
		if resets && strings.Contains(strings.Replace(route, "://", "", 1), "/") {
			return true
		}
	}
	return slices.ContainsFunc(slices.Concat(r.bodies, r.headers), func(body Word) bool {
		text := strings.ToLower(strings.TrimSpace(body.Text))
		first, _, _ := strings.Cut(text, " ")
		return among("drop truncate delete alter", first) && query.SQL(text) == query.Destroys || strings.Contains(text, "<delete>") ||
			strings.Contains(text, "method") && strings.HasSuffix(text, "delete") || strings.Contains(text, "mutation") && strings.Contains(text, "delete")
	})
}

// carriesNothing reports whether all that would be sent stands in the line, and holds no secret and no other method.
func (r request) carriesNothing() bool {
	sent := joined(slices.Concat(r.addresses, r.headers))
	web := func(address Word) bool {
		scheme, _, found := strings.Cut(address.Text, "://")
		return !found || among("http https", scheme)
	}
	return len(r.addresses) > 0 && len(r.bodies) == 0 && !slices.ContainsFunc(r.addresses, func(w Word) bool { return !web(w) }) &&
		!secrets.Likely(sent) && !strings.Contains(strings.ToLower(sent), "method-override") && !strings.Contains(sent, "_method=")
}

func (c *call) onlyContacts() bool {
	return !slices.ContainsFunc(c.Words, func(w Word) bool { return !w.known() || w.listed }) &&
		!slices.ContainsFunc(c.Effects, func(e Effect) bool { return e.Kind != Contacts })
}
