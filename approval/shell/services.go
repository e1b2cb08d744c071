package shell

// services are the clients of secret stores and clouds.
func services() map[string]entry {
	return map[string]entry{
		"security":      {then: printsSecret("find-generic-password find-internet-password dump-keychain export")},
		"aws":           {then: printsSecret("get-login-password get-session-token get-secret-value export-credentials get get-token")},
		"gcloud az":     {then: printsSecret("print-access-token print-identity-token get-access-token")},
		"op pass vault": {then: printsSecret("read get show lookup")},
		"kubectl":       {then: kubectl},
		"terraform tofu terragrunt pulumi cdk helm": {then: infrastructure},
		"gpg": {then: printsSecret("--export-secret-keys --export-secret-subkeys")},
	}
}

func printsSecret(verbs string) func(*call) {
	return func(c *call) {
		c.guess(c.Words[1:]...)
		if anyAmong(verbs, c.Words[1:]) {
			c.flag(ReadsSecret, "prints a stored secret")
		}
	}
}

func kubectl(c *call) {
	printsSecret("secret secrets view token")(c)
	c.flagInfrastructure()
}

func infrastructure(c *call) {
	unknownProgram(c)
	c.flagInfrastructure()
}

func (c *call) flagInfrastructure() {
	if anyAmong("apply up deploy destroy delete drain uninstall", c.Words) {
		c.flag(Remote, "changes what is deployed")
	}
}
