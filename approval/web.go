package approval

import (
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bezel/approval/rules"
	"bezel/approval/secrets"
)

// egressList holds the package registries and code hosts that a command may name under full-auto.
// Hosts where anyone can receive a request, such as github.io pages, are left out.
const egressList = `github.com api.github.com codeload.github.com raw.githubusercontent.com objects.githubusercontent.com ghcr.io
	release-assets.githubusercontent.com repo.yarnpkg.com index.rubygems.org static.rust-lang.org cdn.cocoapods.org
	gitlab.com bitbucket.org codeberg.org registry.npmjs.org registry.yarnpkg.com jsr.io pypi.org files.pythonhosted.org
	proxy.golang.org sum.golang.org go.dev pkg.go.dev crates.io index.crates.io static.crates.io rubygems.org
	repo.maven.apache.org repo1.maven.org plugins.gradle.org api.nuget.org packagist.org repo.packagist.org formulae.brew.sh`

func (j *judge) onEgressList(host string) bool {
	return slices.Contains(strings.Fields(egressList), host) || slices.ContainsFunc(j.Egress, func(entry string) bool {
		domain, wild := strings.CutPrefix(strings.ToLower(entry), "*.")
		return domain == host || wild && strings.HasSuffix(host, "."+domain)
	})
}

func (j *judge) fetch() {
	text := j.call.Text
	address, ok := rules.ParseAddress(text)
	p := part{name: text, grant: Grant{fetching, address.Host}, why: "fetching from " + quote(address.Host)}
	p.ruling = j.consult(func(m *rules.Matcher) bool {
		return m.Concerns(string(Fetch), j.call.Tool) && m.URL(text) || ok && m.Kind() == rules.Host && m.Destination(address.Host)
	})
	switch {
	case !ok || address.Scheme != "http" && address.Scheme != "https":
		reason := quote(text) + " is not a web address that Bezel can read"
		p.trips = []trip{{guardrail: GuardOpaque, reason: reason, lifted: p.ruling.any(isExact)}}
	case Private(address.Host):
		p.why += ", a private address"
	default:
		p.approved = j.approvesWeb()
	}
	if ok {
		j.found.Hosts = append(j.found.Hosts, address.Host)
	}
	rule := rules.Rule{Tool: string(Fetch), Match: text, Exact: true}
	j.web(p, rule)
	if at := slices.Index(j.always, rule); at >= 0 && j.Mode == FullAuto && len(p.trips) == 0 && !Private(address.Host) && address.Port == "" {
		j.always[at] = rules.Rule{Tool: string(Fetch), Match: address.Scheme + "://" + address.Host + "/*"}
	}
}

func (j *judge) search() {
	p := part{name: j.call.Text, approved: j.approvesWeb(), why: "web searches", grant: Grant{kind: anyWebSearch}}
	p.ruling = j.consult(func(m *rules.Matcher) bool { return m.Concerns(string(Search), j.call.Tool) && m.Text(j.call.Text) })
	j.web(p, rules.Rule{Tool: string(Search), Match: "*"})
}

func (j *judge) approvesWeb() bool {
	return j.Mode == Plan || j.Mode == InGem || j.Mode == FullAuto && j.WebReads
}

var percentEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[[:xdigit:]]{2}`) })

// web settles a fetch or a search, unless it would carry a secret out.
func (j *judge) web(p part, rule rules.Rule) {
	// url.PathUnescape gives up on all of a text for one stray "%".
	unescaped := percentEscape().ReplaceAllStringFunc(p.name, func(escape string) string {
		text, _ := url.PathUnescape(escape)
		return text
	})
	holdsSecret := secrets.Certain
	if j.call.Kind == Search {
		holdsSecret = secrets.Real
	}
	if p.ruling.stop == nil && (holdsSecret(p.name) || holdsSecret(unescaped)) {
		const leaks = "it would send a password or a token to the web"
		p.trips = append(p.trips, trip{guardrail: GuardCredential, reason: leaks, lifted: p.ruling.any(isExact)})
		if (j.Mode == InGem || j.Mode == FullAuto) && !p.ruling.any(isExact) {
			j.add(Verdict{Decision: Deny, Source: ByGuardrail, Guardrail: GuardCredential, Reason: leaks})
		}
	}
	verdict := j.judgePart(p)
	j.add(verdict)
	j.remedy(verdict, p, rule)
}

// Private reports whether a host is this machine or its network. A number in any form but the usual counts as one.
func Private(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		address = address.Unmap()
		carrier := netip.PrefixFrom(netip.AddrFrom4([4]byte{100, 64}), 10)
		return !address.IsGlobalUnicast() || address.IsPrivate() || carrier.Contains(address) || address.AsSlice()[0] == 0
	}
	last := host[strings.LastIndex(host, ".")+1:]
	return last == host || last == "" || last[0] <= '9' ||
		slices.Contains([]string{"localhost", "localdomain", "local", "internal", "lan", "home", "corp", "intranet", "arpa", "test"}, last) ||
		slices.ContainsFunc([]string{".nip.io", ".sslip.io", ".localtest.me", ".lvh.me"}, func(s string) bool { return strings.HasSuffix("."+host, s) })
}
