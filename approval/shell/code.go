package shell

// codeFor returns the function that an entry names for what its fields cannot say.
func codeFor(name string) func(*call) {
	if code := wrapperCode(name); code != nil {
		return code
	}
	return coded[name]
}

func wrapperCode(name string) func(*call) { return codedWrappers[name] }

// These are filled in by init, since the functions lead back to them.
var coded, codedWrappers map[string]func(*call)

func init() {
	codedWrappers = map[string]func(*call){"command": inThisShell, "env": env, "sudo": sudo, "xargs": xargs, "rtk": rtk, "unseen": runsUnseen}
	coded = map[string]func(*call){
		"git": git, "gh": gh, "go": goTool, "cargo": cargo, "bezel": bezel, "interpreter": interpreter, "formatter": formatter, "docker": container,

		"base64": base64, "uniq": secondIsOutput, "xxd": xxd, "date": onlyFormats, "grep": grep, "fd": fd, "jq": jq, "yq": yq,
		"find": find, "sed": sed, "awk": awk, "test": test, "printenv": printenv, "ps": ps,

		"mkdir": mkdir, "chmod": changeMode, "rm": remove, "cp": transfer(Searches), "install": transfer(Reads), "mv": transfer(Replaces),
		"ln": link, "dd": dd, "patch": unifiedPatch, "apply_patch": applyPatch, "archive": archive, "kill": kill, "pkill": killByName,

		"cd": cd, "popd": popd, "break": jump, "set": set, "read": readVariables, "unset": forgetVariables, "printf": printf,
		"source": source, "eval": eval, "trap": trap, "shell": subshell, "alias": changesShell,

		"curl": download, "httpie": httpie, "ssh": ssh, "scp": remoteCopy, "nc": hosts,
	}
}
