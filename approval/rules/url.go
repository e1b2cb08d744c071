package rules

import (
	"net/url"
	"path"
	"strings"

	"bezel/approval/internal/wildcard"
	"bezel/approval/paths"
)

// Address is a URL as a server would understand it.
type Address struct {
	Scheme, Host, Port string // the port is empty where it is the scheme's own
	rest               string
}

// ParseAddress reads a URL. It refuses one that clients could disagree about.
func ParseAddress(text string) (Address, bool) {
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil || parsed.Hostname() == "" || strings.Contains(text, `\`) {
		return Address{}, false
	}
	host := strings.ReplaceAll(paths.Fold(parsed.Hostname()), "。", ".")
	address := Address{Scheme: parsed.Scheme, Host: strings.TrimSuffix(host, "."), Port: parsed.Port(), rest: path.Clean("/" + parsed.Path)}
	if address.Scheme == "https" && address.Port == "443" || address.Scheme == "http" && address.Port == "80" {
		address.Port = ""
	}
	if address.rest != "/" && strings.HasSuffix(parsed.Path, "/") {
		address.rest += "/"
	}
	if parsed.RawQuery != "" {
		address.rest += "?" + parsed.RawQuery
	}
	return address, true
}

// URL matches an address part by part, so that a wildcard in the host stays in the host.
func (m *Matcher) URL(text string) bool {
	address, ok := ParseAddress(text)
	if m.Exact {
		own, _ := ParseAddress(m.Match)
		return ok && own == address
	}
	scheme, pattern, hasScheme := strings.Cut(m.Match, "://")
	if !hasScheme {
		scheme, pattern = "*", m.Match
	}
	if m.Action != Allow && (!ok || !hasScheme && strings.HasSuffix(pattern, "*")) && m.Text(text) {
		return true
	}
	host, rest, _ := strings.Cut(pattern, "/")
	host, authority := paths.Fold(host), address.Host
	if address.Port != "" && (m.Action == Allow || strings.Contains(host, ":")) {
		authority += ":" + address.Port
	}
	if unescaped, err := url.PathUnescape(rest); err == nil && !strings.Contains(rest, "?") {
		rest = unescaped
	}
	page, _, _ := strings.Cut(address.rest, "?")
	onPath := !strings.Contains(pattern, "/") || wildcard.Match("/"+rest, address.rest) ||
		m.Action != Allow && wildcard.Match(paths.Fold("/"+rest), paths.Fold(page))
	return ok && onPath && wildcard.Match(strings.ToLower(scheme), address.Scheme) && wildcard.Match(host, authority)
}
