// Package secrets recognises passwords and tokens in text, to keep them out of URLs, rules and history.
package secrets

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A shape is a pattern whose last group is the secret. It is tried only on text that holds one of its hints,
// since the expressions cost far more than a judgement does.
type shape struct {
	hints   []string
	pattern func() *regexp.Regexp
}

func newShape(hints, pattern string) shape {
	return shape{strings.Fields(hints), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

const start = `(?:^|[^A-Za-z0-9])`

const value = `("[^"$][^"]*"|'[^']+'|[^\s"'&;|$][^\s"'&;|]*)`

// certain shapes are secrets wherever they stand.
var certain = sync.OnceValue(func() []shape {
	return []shape{
		newShape("://", `://[^\s/:@?#]*:([^\s/@$?#<{\[*][^\s/?#]*)@`),
		newShape("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat-", `(gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,})`),
		newShape("sk- k_live_ k_test_", start+`(sk-(?:ant|proj|svcacct|or-v1)-[\w-]{16,}|sk-[A-Za-z0-9]{20,}|[sr]k_(?:live|test)_\w{16,})`),
		newShape("akia asia aiza", start+`((?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35})`),
		newShape("xox npm_ pypi- hf_", start+`(xox[abeprs]-[\w-]{10,}|npm_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{20,}|hf_[A-Za-z0-9]{30,})`),
		newShape("eyj", start+`(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+)`),
		newShape("-----begin", `-----BEGIN [A-Z ]*PRIVATE KEY-----(\s*(?:[\w+/=\\]{16}|Proc-Type)[^-]*)`),
		newShape("passw", `(?i)[?&](?:(?:db|user|admin|root)_?)?(?:password|passwd)=([^\s&"'$<{\[*][^\s&"']*)`),
	}
})

// likely shapes are worth hiding, but too uncertain to deny a call for.
var likely = sync.OnceValue(func() []shape {
	return []shape{
		newShape("passw pwd secret token key credential",
			`(?i)(?:passw(?:or)?d|[_-]pwd|secret|token|(?:api|access|private|secret)[_-]?key|credentials?)(?:=|"\s*:\s*|: )`+value),
		newShape("key pass token secret", start+`(?:KEY|PASS|PASSWORD|TOKEN|SECRET)(?:_[A-Z0-9]+)*=`+value),
		newShape("--passw --token --secret --api", `(?i)--(?:password|token|secret|api-?key)\s+`+value),
		newShape("bearer authorization", `(?i)(?:bearer|authorization:\s*(?:basic|token))\s+([\w.~+/=-]{6,})`),
		newShape("curl", `\s(?:-u|--user)[ =]?["']?[^\s:"']+:([^\s"'$]+)`),
		newShape("login upload", `(?:\s(?:login|upload)\s(?:[^;&|\n]*\s)?-p\s+|cargo\s+login\s+(?:--registry[ =]\S+\s+)?)`+value),
		newShape("config", `(?i)config(?:ure)?\s+(?:set\s+)?\S*(?:token|password|secret|api[_-]?key)\S*[ \t]+`+value),
		newShape("mysql sshpass redis-cli", `(?:redis-cli\s(?:.*\s)?-a\s+|mysql\w*\s(?:.*\s)?-p|sshpass\s+-p\s*)`+value),
	}
})

func (s shape) hinted(lower string) bool {
	return slices.ContainsFunc(s.hints, func(hint string) bool { return strings.Contains(lower, hint) })
}

// Certain reports whether text holds a password in a URL or a well-known token.
func Certain(text string) bool {
	lower := strings.ToLower(text)
	return slices.ContainsFunc(certain(), func(s shape) bool { return s.hinted(lower) && s.pattern().MatchString(text) })
}

// Real is Certain, but for the stand-ins that manuals and error messages hold, such as "user:password@".
func Real(text string) bool {
	lower := strings.ToLower(text)
	return slices.ContainsFunc(certain(), func(s shape) bool {
		return s.hinted(lower) && slices.ContainsFunc(s.pattern().FindAllStringSubmatch(text, -1), func(match []string) bool {
			return !placeholder().MatchString(match[1])
		})
	})
}

var placeholder = sync.OnceValue(func() *regexp.Regexp {
	const words = `my|your|the|some|db|user|admin|root|personal|access|api|auth|secret|pass(wo?r?d)?|pwd?|token|key|pat|here|changeme|postgres|mysql|guest|example|redacted`
	return regexp.MustCompile(`(?i)^((` + words + `)[_-]?)+$|^(\w+[_-])*(x{3,}|\.{3}|…)$|EXAMPLE$`)
})

// Likely reports whether text holds anything that Redact would hide.
func Likely(text string) bool { return Redact(text) != text }

// Redact replaces what is, or is labelled as, a secret.
func Redact(text string) string {
	lower := strings.ToLower(text)
	for _, s := range slices.Concat(certain(), likely()) {
		if !s.hinted(lower) {
			continue
		}
		var kept strings.Builder
		at := 0
		for _, match := range s.pattern().FindAllStringSubmatchIndex(text, -1) {
			kept.WriteString(text[at:match[2]] + "[redacted]")
			at = match[3]
		}
		text = kept.String() + text[at:]
	}
	return text
}

// Variable reports whether an environment variable's name says that it holds a secret.
func Variable(name string) bool {
	return slices.ContainsFunc([]string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "API_KEY", "APIKEY", "ACCESS_KEY", "PRIVATE_KEY"},
		func(part string) bool { return strings.Contains(strings.ReplaceAll(name, "TOKENS", ""), part) })
}
