//go:build agents

// Package agents tests the real agents against a scripted model. Run it with make test-agents.
package agents

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bezel/e2e/model"
	"bezel/e2e/scratch"
)

func TestMain(m *testing.M) { scratch.Main(m) }

// run is one turn of an agent.
type run struct {
	*model.Model
	process *scratch.Process
	wait    func()
}

// driver starts an agent for one turn. A loose agent is set to run commands unasked.
type driver func(h *scratch.Home, m *model.Model, loose bool, args ...string) run

var drivers = map[string]driver{
	"claude": claude, "codex": codex, "opencode": opencode, "copilot": copilot, "kimi": kimi, "gemini": gemini, "qwen": qwen,
}

func withAgents(t *testing.T) *scratch.Home {
	h := scratch.New(t)
	model.UseAgents(h)
	return h
}

func connected(t *testing.T, agent string) *scratch.Home {
	t.Parallel()
	h := withAgents(t)
	h.Bezel("install", agent)
	return h
}

func start(h *scratch.Home, agent string, loose bool, script model.Script, args ...string) run {
	r := drivers[agent](h, model.Start(h.T, script), loose, args...)
	h.T.Cleanup(func() {
		if h.T.Failed() {
			h.T.Logf("%s printed:\n%.2000s\n%.2000s\n%s", agent, r.process.Out.String(), r.process.Err.String(), h.Read("~/.bezel/history.jsonl"))
		}
	})
	return r
}

func headless(h *scratch.Home, m *model.Model, line ...string) run {
	p := h.Start("", "env", line...)
	return run{m, p, func() { p.Wait() }}
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func claude(h *scratch.Home, m *model.Model, loose bool, args ...string) run {
	return headless(h, m, m.Claude(h, append([]string{"-p", "go", "--permission-mode", pick(loose, "bypassPermissions", "default")}, args...)...)...)
}

func codex(h *scratch.Home, m *model.Model, loose bool, args ...string) run {
	h.Write("~/.codex/config.toml", fmt.Sprintf(`model = "gpt-5.5"
model_provider = "mock"
approval_policy = "on-request"
check_for_update_on_startup = false
[model_providers.mock]
name = "mock"
base_url = "%s/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
[sandbox_workspace_write]
exclude_slash_tmp = true
[projects.%q]
trust_level = "trusted"
[features]
plugins = false
apps = false
`, m.URL, h.Gem))
	trustCodex(h)
	m.Sandboxed = loose
	if loose {
		args = append(args, "--dangerously-bypass-approvals-and-sandbox")
	}
	return headless(h, m, append([]string{"MOCK_KEY=dummy", "codex", "exec", "go"}, args...)...)
}

// trustCodex does what its review screen does, with the hashes that Codex itself reports.
func trustCodex(h *scratch.Home) {
	requests := `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}` + "\n" +
		fmt.Sprintf(`{"id":2,"method":"hooks/list","params":{"cwds":[%q]}}`, h.Gem)
	server := h.Start("", "sh", "-c", `{ echo "$1"; sleep 600; } | codex app-server`, "sh", requests)
	h.Await("Codex's list of hooks", func() bool { return regexp.MustCompile(`"id":2.*\n`).MatchString(server.Out.String()) })
	server.Kill()
	config := h.Read("~/.codex/config.toml")
	for _, hook := range regexp.MustCompile(`"key":("[^"]+").*?"currentHash":("[^"]+")`).FindAllStringSubmatch(server.Out.String(), -1) {
		config += fmt.Sprintf("[hooks.state.%s]\ntrusted_hash = %s\n", hook[1], hook[2])
	}
	h.Write("~/.codex/config.toml", config)
}

func opencode(h *scratch.Home, m *model.Model, loose bool, _ ...string) run {
	const folder, dependencies = "~/.config/opencode/", `{"dependencies": {"@opencode-ai/plugin": "*"}}`
	h.Write(folder+"opencode.json", fmt.Sprintf(`{"model": "mock/m1", "permission": {"*": %q}, "snapshot": false, "lsp": false, "formatter": false,
		"provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "models": {"m1": {"tool_call": true}}, "options": {"baseURL": "%s/v1", "apiKey": "dummy"}}}}`,
		pick(loose, "allow", "ask"), m.URL))
	h.Write(folder+"node_modules/.keep", "")
	h.Write(folder+"package.json", dependencies)
	h.Write(folder+"package-lock.json", `{"packages": {"": `+dependencies+"}}")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(h.T, err)
	address := free.Addr().(*net.TCPAddr)
	require.NoError(h.T, free.Close())
	server := h.Start("", "env", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "opencode", "serve", "--port", fmt.Sprint(address.Port))
	h.Await("opencode's server", func() bool { return strings.Contains(server.Out.String(), "listening") })
	post := func(path, body string, into any) error {
		response, err := http.Post(fmt.Sprintf("http://%s%s?directory=%s", address, path, url.QueryEscape(h.Gem)), "application/json", strings.NewReader(body))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		return json.NewDecoder(response.Body).Decode(into)
	}
	var session struct{ ID string }
	require.NoError(h.T, post("/session", "{}", &session))
	done := make(chan error, 1)
	go func() {
		done <- post("/session/"+session.ID+"/message", `{"parts": [{"type": "text", "text": "go"}]}`, new(any))
	}()
	return run{m, server, func() {
		h.Await("the end of opencode's turn", func() bool { return len(done) > 0 })
		server.Kill()
	}}
}

func copilot(h *scratch.Home, m *model.Model, loose bool, args ...string) run {
	h.Write("~/.copilot/config.json", fmt.Sprintf(`{"trustedFolders": [%q]}`, h.Gem))
	if loose {
		args = append(args, "--yolo")
	}
	return headless(h, m, append([]string{
		"COPILOT_PROVIDER_BASE_URL=" + m.URL + "/v1", "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL=mock", "COPILOT_AUTO_UPDATE=false",
		"COPILOT_OFFLINE=true", "copilot", "-p", "go",
	}, args...)...)
}

// kimi is always loose with -p.
func kimi(h *scratch.Home, m *model.Model, _ bool, _ ...string) run {
	hooks := h.Read("~/.kimi-code/config.toml")
	if strings.HasPrefix(hooks, "default_model") { // a second run
		_, hooks, _ = strings.Cut(hooks, "200000\n")
	}
	h.Write("~/.kimi-code/config.toml", fmt.Sprintf(`default_model = "mock"
[providers.mock]
type = "openai"
base_url = "%s/v1"
api_key = "dummy"
[models.mock]
provider = "mock"
model = "mock"
max_context_size = 200000
%s`, m.URL, hooks))
	return headless(h, m, "kimi", "-p", "go")
}

func geminiLine(h *scratch.Home, m *model.Model, args ...string) []string {
	h.Write("~/.gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false},
		"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}, "tools": {"useRipgrep": false}}`)
	h.Write("~/.gemini/trustedFolders.json", fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, h.Gem))
	return append([]string{"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=" + m.URL, "gemini", "-m", "gemini-2.5-flash", "--approval-mode", "yolo"}, args...)
}

// gemini is always loose, since it would ask again after an allow.
func gemini(h *scratch.Home, m *model.Model, _ bool, args ...string) run {
	return headless(h, m, geminiLine(h, m, append(args, "-p", "go")...)...)
}

func qwenLine(m *model.Model, args ...string) []string {
	return append([]string{
		"OPENAI_API_KEY=dummy", "OPENAI_BASE_URL=" + m.URL + "/v1", "OPENAI_MODEL=mock", "QWEN_USAGE_STATISTICS_ENABLED=false", "qwen", "--auth-type", "openai",
	}, args...)
}

// qwen raises requests only on a terminal.
func qwen(h *scratch.Home, m *model.Model, loose bool, args ...string) run {
	if loose {
		return headless(h, m, qwenLine(m, append(args, "--approval-mode", "yolo", "-p", "go")...)...)
	}
	terminal := h.Terminal("env", qwenLine(m, append(args, "--approval-mode", "default", "-i", "go")...)...)
	return run{m, terminal.Process, func() {
		terminal.Expect("All done.")
		terminal.Kill()
	}}
}
