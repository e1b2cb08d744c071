package profile

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bezel/approval/disk"
	"bezel/approval/gitrepo"
	"bezel/approval/paths"
	"bezel/approval/secrets"
)

// withoutSecretVariables also drops those that lead to an agent for keys or to a daemon, or past the proxy.
func withoutSecretVariables(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		name = strings.ToUpper(name)
		words := strings.Split(name, "_")
		telling := []string{"KEY", "PASS", "PASSPHRASE", "PAT", "AUTH", "CREDENTIALS", "CREDENTIAL", "COOKIE", "DSN", "WEBHOOK", "PROXY"}
		switch {
		case strings.HasPrefix(name, "GIT_CONFIG_") || strings.HasPrefix(name, "TOKENIZERS_"): // git refuses to start with one of a pair
			return secrets.Certain(value)
		case strings.HasPrefix(name, "OP_SESSION") || slices.Contains([]string{"MYSQL_PWD", "BW_SESSION", "GPG_AGENT_INFO", "DOCKER_HOST"}, name):
			return true
		}
		return secrets.Variable(name) || secrets.Certain(value) || slices.ContainsFunc(words, func(word string) bool { return slices.Contains(telling, word) })
	})
}

// movedBy names the variables by which a program can be given a copy of its settings.
var movedBy = map[string]string{
	".npmrc": "NPM_CONFIG_USERCONFIG", ".gitconfig": "GIT_CONFIG_GLOBAL", ".config/git/config": "GIT_CONFIG_GLOBAL", ".config/pip/pip.conf": "PIP_CONFIG_FILE",
}

// withoutSecrets returns the settings files that hold a secret, and the variables that name copies with those lines left out.
func (s Scope) withoutSecrets(copies string, env []string) (hidden []string, variables map[string]string, err error) {
	variables = map[string]string{}
	for _, name := range paths.SettingsWithSecrets() {
		path, variable := filepath.Join(s.Home, name), movedBy[name]
		data, _ := disk.OS{}.ReadFile(path) // what cannot be read here cannot be read inside
		lines := slices.Collect(strings.Lines(string(data)))
		kept := slices.DeleteFunc(slices.Clone(lines), holdsSecret)
		if len(kept) == len(lines) {
			continue
		}
		hidden = append(hidden, path)
		if variable != "" && lookup(env, variable) == "" && variables[variable] == "" {
			duplicate := filepath.Join(copies, filepath.Base(name))
			variables[variable] = duplicate
			if variable == "GIT_CONFIG_GLOBAL" {
				kept = s.gitSettingsWithoutSecrets()
			}
			err = cmp.Or(err, os.WriteFile(duplicate, []byte(strings.Join(kept, "")), 0o600))
		}
	}
	return hidden, variables, err
}

// gitSettingsWithoutSecrets goes by settings, not lines: the copy stands for both of git's files, lies in another folder,
// and may have to do without a section's header.
func (s Scope) gitSettingsWithoutSecrets() (kept []string) {
	quote := func(text string) string { return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"` }
	for _, file := range []string{s.Home + "/.config/git/config", s.Home + "/.gitconfig"} {
		data, _ := disk.OS{}.ReadFile(file) // there may be only one
		for _, setting := range gitrepo.Parse(file, string(data)) {
			header, line := setting.Section, string(data[setting.Start:setting.End])
			if setting.Subsection != "" {
				header += " " + quote(setting.Subsection)
			}
			if holdsSecret(header) || holdsSecret(line) {
				continue
			}
			if setting.Includes() {
				line = "path = " + quote(setting.Path(s.Home, filepath.Dir(file)))
			}
			kept = append(kept, "["+header+"]\n\t"+line+"\n")
		}
	}
	return kept
}

func holdsSecret(line string) bool {
	tight := strings.NewReplacer(" = ", "=", " : ", ": ").Replace(line)
	return secrets.Likely(tight) || strings.Contains(tight, "_auth=") || strings.Contains(line, "<password>") || strings.Contains(line, "ClearTextPassword")
}
