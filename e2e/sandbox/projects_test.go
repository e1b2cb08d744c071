//go:build sandbox

package sandbox

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/e2e/scratch"
)

func zipped(t *testing.T, files map[string]string) string {
	var data strings.Builder
	archive := zip.NewWriter(&data)
	for name, text := range files {
		file, err := archive.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(file, text)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return data.String()
}

func tarred(t *testing.T, files map[string]string) string {
	var data strings.Builder
	compressed := gzip.NewWriter(&data)
	archive := tar.NewWriter(compressed)
	for name, text := range files {
		require.NoError(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(text))}))
		_, err := io.WriteString(archive, text)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	require.NoError(t, compressed.Close())
	return data.String()
}

// withNoCard runs commands as an agent would, and returns what the last printed.
func withNoCard(h *scratch.Home, commands ...string) (output string) {
	h.Serve()
	for _, command := range commands {
		output = approved(h, command).Text()
	}
	for _, entry := range log(h) {
		assert.Equal(h.T, "allowed by policy", string(entry.Outcome)+" by "+entry.By, entry.Target)
	}
	return output
}

func TestAGoProject(t *testing.T) {
	h := home(t)
	web := h.Web()
	const module, at = "module example.org/greet\n", "proxy.golang.org/example.org/greet/@v/v1.0.0"
	web.Set(at+".info", `{"Version": "v1.0.0"}`)
	web.Set(at+".mod", module)
	web.Set(at+".zip", zipped(t, map[string]string{
		"example.org/greet@v1.0.0/go.mod": module, "example.org/greet@v1.0.0/greet.go": "package greet\nconst Word = `hi`\n", "example.org/greet@v1.0.0/test.key": "",
	}))
	h.Env = append(h.Env, "GOPROXY=http://proxy.golang.org", "GOSUMDB=off", "GOFLAGS=-modcacherw", "GOTOOLCHAIN=local")
	h.Write("go.mod", "module shop\ngo 1.22\nrequire example.org/greet v1.0.0\n")
	h.Write("src/main.go", "package main\nimport `example.org/greet`\nfunc main() { println(greet.Word) }\n")
	h.Write("src/main_test.go", "package main\nimport `testing`\nfunc TestMain(*testing.M) { main() }\n")
	assert.Contains(t, withNoCard(h, "go mod tidy", "go build -o build/shop ./src", "go test ./..."), "ok")
}

func TestANodeProject(t *testing.T) {
	h := home(t)
	web := h.Web()
	const tarball = "registry.npmjs.org/greet/-/greet-1.0.0.tgz"
	web.Set("registry.npmjs.org/greet", `{"name": "greet", "dist-tags": {"latest": "1.0.0"},
		"versions": {"1.0.0": {"name": "greet", "version": "1.0.0", "dist": {"tarball": "http://`+tarball+`"}}}}`)
	web.Set(tarball, tarred(t, map[string]string{"package/package.json": `{"name": "greet", "version": "1.0.0"}`, "package/index.js": `module.exports = "hi"`}))
	h.Write(".npmrc", "registry=http://registry.npmjs.org\naudit=false\nupdate-notifier=false\n")
	h.Write("package.json", `{"dependencies": {"greet": "1.0.0"}, "scripts": {"build": "mkdir -p dist && cp a.test.js dist", "test": "node --test a.test.js"}}`)
	h.Write("a.test.js", `require("node:test")("greets", () => require("assert").equal(require("greet"), "hi"))`)
	assert.Contains(t, withNoCard(h, "npm install", "npm run build", "npm test"), "pass 1")
}

func TestAPythonProject(t *testing.T) {
	h := home(t)
	web := h.Web()
	const wheel = "files.pythonhosted.org/greet-1.0-py3-none-any.whl"
	web.Set("pypi.org/simple/greet/", `<a href="http://`+wheel+`">greet-1.0-py3-none-any.whl</a>`)
	web.Set(wheel, zipped(t, map[string]string{
		"greet.py": "word = 'hi'\n", "greet-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n",
		"greet-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n", "greet-1.0.dist-info/RECORD": "",
	}))
	h.Env = append(h.Env, "PIP_INDEX_URL=http://pypi.org/simple", "PIP_TRUSTED_HOST=pypi.org files.pythonhosted.org", "PIP_DISABLE_PIP_VERSION_CHECK=1")
	h.Write("test_shop.py", "import greet, unittest\nclass Test(unittest.TestCase):\n  def test(self): self.assertEqual(greet.word, 'hi')\n")
	output := withNoCard(h, "python3 -m venv .venv", ". .venv/bin/activate && pip install greet", ".venv/bin/python -m compileall -q test_shop.py", ".venv/bin/python -m unittest 2>&1")
	assert.Contains(t, output, "Ran 1 test")
}
