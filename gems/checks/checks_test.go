package checks_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"bezel/e2e/scratch"
	"bezel/gems/checks"
)

func TestFind(t *testing.T) {
	h := scratch.New(t)
	for _, program := range []string{"go", "npm", "make"} {
		h.Script("~/bin/"+program, "touch ~/ran")
	}
	h.Write("go.mod", "module shop\n")
	h.Write("Makefile", "test: build\r\n\ttrue\r\n")
	h.Write("web/package.json", "\ufeff"+`{"scripts": {"test": "vitest"}, "devDependencies": {"vitest": "1"}}`)
	plan := "Change `Total` in `src/cart.go`, then run cargo test and `go test ./...`.\n```sh\n$ make test\nmake lint\ncd web && npm test && npm run lint\nrm -rf build\n```\n"
	assert.Equal(t, []checks.Check{
		{Command: "go test ./..."},
		{Command: "cargo test", Gap: "cargo is not installed"},
		{Command: "make test"},
		{Command: "make lint", Gap: "the Makefile has no target lint"},
		{Command: "npm test", Gap: "its dependencies are not installed"},
		{Command: "npm run lint", Gap: "package.json has no script lint"},
	}, checks.Find(plan, h.Gem, h.Path("~/bin"), h.Store.Policy(h.Shard()).Place))
	assert.False(t, h.Exists("~/ran"))
}
