package gitrepo

import (
	"slices"
	"strings"
)

// programKeys are the settings through which git starts a program or finds more settings and hooks.
// A subsection is left out.
const programKeys = `core.fsmonitor core.hookspath core.sshcommand core.gitproxy core.askpass core.editor core.pager
	core.alternaterefscommand sequence.editor interactive.difffilter filter.clean filter.smudge filter.process
	diff.external diff.command diff.textconv merge.driver difftool.cmd difftool.path mergetool.cmd mergetool.path
	credential.helper gpg.program gpg.defaultkeycommand remote.uploadpack remote.receivepack remote.vcs
	uploadpack.packobjectshook gc.recentobjectshook hook.command include.path includeif.path init.templatedir
	browser.cmd browser.path man.cmd man.path web.browser guitool.cmd trailer.cmd trailer.command tar.command
	sendemail.tocmd sendemail.cccmd sendemail.headercmd sendemail.sendmailcmd sendemail.smtpserver imap.tunnel
	instaweb.httpd protocol.allow`

// NamesProgram reports whether giving a key that value would make git run something.
func NamesProgram(key, value string) bool {
	key = strings.ToLower(key)
	section, _, _ := strings.Cut(key, ".")
	short := section + "." + key[strings.LastIndex(key, ".")+1:]
	switch {
	case section == "alias" || short == "submodule.update":
		return strings.HasPrefix(value, "!") || strings.HasPrefix(value, "-")
	case short == "remote.url" || short == "remote.pushurl":
		return strings.HasPrefix(value, "ext::")
	case short == "core.fsmonitor" || section == "pager":
		return !slices.Contains([]string{"", "true", "false", "yes", "no", "on", "off", "0", "1"}, strings.ToLower(value))
	}
	return slices.Contains(strings.Fields(programKeys), short)
}
