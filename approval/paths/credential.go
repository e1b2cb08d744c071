package paths

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"bezel/approval/disk"
)

var (
	credentialFiles = []string{
		".env", ".env.*", ".env-*", ".env_*", ".env~", "*.env", ".dev.vars*", ".flaskenv", "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "ssh_host_*_key",
		"*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.keychain-db",
		".netrc", "_netrc", ".npmrc", ".pypirc", ".git-credentials", ".pgpass", ".my.cnf", ".htpasswd", ".vault-token", ".s3cfg", ".boto",
		"credentials.json", ".credentials.json", "credentials.toml", "credentials.tfrc.json", "service-account*.json", "client_secret*.json",
		".terraformrc", "*.tfstate", "*.tfstate.backup", ".databrickscfg", ".sentryclirc", ".mylogin.cnf", ".pg_service.conf", "kubeconfig",
		"*.kubeconfig", ".dockercfg", ".rediscli_auth", ".authinfo", "rclone.conf", ".vault_pass*", ".secrets", ".secrets.toml", "oauth_creds.json",
		"serviceaccount*.json", "service_account*.json", "*-firebase-adminsdk-*.json", "application_default_credentials.json", ".hf_token",
	}
	// credentialPlaces are folders of credentials, and files known by their folder.
	credentialPlaces = []string{
		".ssh", ".aws", ".gnupg", ".kube", ".azure", ".password-store", ".config/gcloud", ".config/gh", ".config/op", "library/keychains",
		".config/hub", ".config/github-copilot", "git/credentials", ".docker/config.json", ".cargo/credentials", ".gem/credentials", ".codex/auth.json", "opencode/auth.json", "goose/secrets.yaml",
		".kimi/credentials", ".kimi-code/credentials", ".copilot/config.json", ".claude.json", "etc/shadow", "etc/master.passwd",
		".streamlit/secrets.toml", ".config/sops", "sops/age", ".config/age", ".config/doctl", ".config/hcloud", ".config/scw", ".config/linode-cli",
		".config/glab-cli", ".config/stripe", ".config/rclone", ".config/configstore", ".config/netlify", ".config/ngrok", ".config/argocd",
		".config/infisical", ".config/pypoetry", "pypoetry/auth.toml", "containers/auth.json", "composer/auth.json", ".composer/auth.json",
		"helm/registry", ".oci", ".doppler", ".kaggle", ".snowflake", ".snowsql", ".cloudflared", ".fly/config.yml", ".netlify/config.json",
		"com.vercel.cli", ".vercel/auth.json", ".wrangler/config", ".railway/config.json", ".supabase/access-token", ".expo/state.json",
		".circleci/cli.yml", ".dbt/profiles.yml", ".m2/settings.xml", ".gradle/gradle.properties", ".mc/config.json", ".hex/hex.config",
		"huggingface/token", "huggingface/stored_tokens", ".huggingface/token", "nuget/nuget.config", ".appstoreconnect", ".gemini/.env",
	}
	publicSuffixes = []string{".example", ".sample", ".template", ".pub", "-example", "-sample", "-template", "_example", "_sample", "_template"}
)

// Credential reports whether a path is a credential, or a folder of them.
func Credential(target Path) bool {
	return slices.ContainsFunc(target.Forms(), func(form string) bool {
		name := Fold(path.Base(form))
		if slices.ContainsFunc(publicSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) }) {
			return false
		}
		return hasRun(form, credentialPlaces) || strings.HasPrefix(form, "/proc/") && name == "environ" ||
			slices.ContainsFunc(credentialFiles, func(pattern string) bool { return matches(pattern, name) })
	})
}

// HoldsCredentials reports whether searching a folder would go through the user's own stores of credentials.
func (p *Place) HoldsCredentials(target Path) bool {
	return slices.ContainsFunc(target.Forms(), func(form string) bool {
		return slices.ContainsFunc([]string{".config", ".docker", ".codex", ".claude", "Library"}, func(store string) bool {
			return disk.Within(Fold(form), Fold(path.Join(p.Home, store)))
		})
	})
}

// AimedAtCredential reports whether a search's file pattern singles out credentials, as ".env*" does and "*" does not.
func AimedAtCredential(pattern string) bool {
	if Credential(Path{Written: pattern}) || hasRun(pattern, credentialPlaces) {
		return true
	}
	if head, tail, ok := strings.Cut(pattern, "}"); ok && strings.Contains(head, "{") {
		open := strings.LastIndex(head, "{")
		return strings.Count(pattern, "{") > 3 || len(pattern) > 200 || slices.ContainsFunc(strings.Split(head[open+1:], ","), func(choice string) bool {
			return AimedAtCredential(head[:open] + choice + tail)
		})
	}
	if list := strings.FieldsFunc(pattern, func(c rune) bool { return c == ' ' || c == ',' }); len(list) > 1 { // some tools take several
		return slices.ContainsFunc(list, AimedAtCredential)
	}
	picks := func(name string) bool {
		ok, _ := doublestar.Match(Fold(path.Base(pattern)), name)
		return ok
	}
	return !picks("main.go") && slices.ContainsFunc([]string{".env", ".env.local", ".netrc", ".npmrc", "id_rsa", "id_ed25519", "a.pem", "a.key"}, picks)
}

// CredentialNames returns what Credential goes by, in lower case: the patterns of files, the runs of folders, and the endings that exempt.
func CredentialNames() (files, places, public []string) {
	return slices.Clone(credentialFiles), slices.Clone(credentialPlaces), slices.Clone(publicSuffixes)
}

// SettingsWithSecrets lists the files below home that programs need, and in which some people keep a key.
func SettingsWithSecrets() []string {
	return strings.Fields(`.npmrc .yarnrc.yml .bunfig.toml .gitconfig .config/git/config .config/pip/pip.conf .m2/settings.xml .gradle/gradle.properties
		.nuget/NuGet/NuGet.Config .bundle/config .profile .bashrc .bash_profile .zshrc .zshenv .zprofile .config/fish/config.fish
		.claude/settings.json .codex/config.toml .config/opencode/opencode.json .config/opencode/opencode.jsonc .config/goose/config.yaml
		.kimi/config.toml .kimi-code/config.toml .gemini/settings.json .qwen/settings.json .copilot/mcp-config.json .cursor/mcp.json`)
}
