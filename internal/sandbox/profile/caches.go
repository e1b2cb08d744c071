package profile

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"bezel/approval/disk"
)

// cache is where a tool keeps what it has fetched or built. Folders of programs, such as ~/go/bin, are not among them.
type cache struct {
	programs string // whose presence has the folders made
	variable string // that names one more
	folders  string // from home or, after "%/", from the user's folder of caches
}

var buildCaches = []cache{
	{"go", "GOCACHE", "%/go-build"},
	{"go", "GOMODCACHE", "go/pkg"},
	{"golangci-lint", "GOLANGCI_LINT_CACHE", "%/golangci-lint"},
	{"staticcheck", "", "%/staticcheck"},
	{"npm", "npm_config_cache", ".npm"},
	{"yarn", "YARN_CACHE_FOLDER", "%/yarn .yarn/berry"},
	{"pnpm", "", "%/pnpm .local/share/pnpm/store"},
	{"yarn pnpm", "COREPACK_HOME", ".cache/node/corepack"},
	{"bun", "BUN_INSTALL_CACHE_DIR", ".bun/install/cache"},
	{"deno", "DENO_DIR", "%/deno"},
	{"pip pip3 python3", "PIP_CACHE_DIR", "%/pip"},
	{"uv", "UV_CACHE_DIR", ".cache/uv .local/share/uv/python"},
	{"poetry", "POETRY_CACHE_DIR", "%/pypoetry"},
	{"pre-commit", "PRE_COMMIT_HOME", ".cache/pre-commit"},
	{"cargo", "CARGO_TARGET_DIR", ".cargo/registry .cargo/git"},
	{"mvn", "", ".m2/repository"},
	{"gradle", "", ".gradle/caches .gradle/daemon .gradle/native .gradle/wrapper .gradle/.tmp"},
	{"composer", "COMPOSER_CACHE_DIR", "%/composer"},
	{"dotnet", "NUGET_PACKAGES", ".nuget/packages"},
	{"bundle", "BUNDLE_USER_CACHE", ".bundle/cache"},
	{"dart", "PUB_CACHE", ".pub-cache"},
	{"ccache", "CCACHE_DIR", "%/ccache"},
	{"zig", "ZIG_GLOBAL_CACHE_DIR", ".cache/zig"},
	{"", "", "%/node-gyp %/ms-playwright %/Cypress %/Yarn %/typescript %/prisma %/sccache %/electron Library/pnpm/store .cargo/.package-cache .cargo/.global-cache"},
}

// caches lists the build caches. Since their parents are read-only inside, it makes those of the tools that are installed.
func (s Scope) caches(env []string) (list []string) {
	roots, path := s.cacheRoots(env), filepath.SplitList(lookup(env, "PATH"))
	for _, c := range buildCaches {
		folders := s.foldersOf(c, roots, env)
		missing := slices.ContainsFunc(folders, func(folder string) bool { return !disk.Exists(disk.OS{}, folder) })
		if missing && installed(c.programs, path) {
			for _, folder := range folders {
				_ = os.MkdirAll(folder, 0o755) // the tool will say that it cannot write there
			}
		}
		list = append(list, folders...)
	}
	return list
}

// cacheRoots returns where the first parts of their names stand for, if not in home.
func (s Scope) cacheRoots(env []string) map[string]string {
	userCaches := cmp.Or(lookup(env, "XDG_CACHE_HOME"), filepath.Join(s.Home, ".cache"))
	if runtime.GOOS == "darwin" {
		userCaches = filepath.Join(s.Home, "Library/Caches")
	}
	goPath, _, _ := strings.Cut(lookup(env, "GOPATH"), ":")
	return map[string]string{"%": userCaches, "go": goPath, ".cargo": lookup(env, "CARGO_HOME"), ".gradle": lookup(env, "GRADLE_USER_HOME")}
}

func (s Scope) foldersOf(c cache, roots map[string]string, env []string) (folders []string) {
	for name := range strings.FieldsSeq(c.folders) {
		top, rest, _ := strings.Cut(name, "/")
		folders = append(folders, filepath.Join(cmp.Or(roots[top], filepath.Join(s.Home, top)), rest))
	}
	if moved := cmp.Or(lookup(env, c.variable), lookup(env, strings.ToUpper(c.variable))); c.variable != "" && moved != "" {
		folders = append(folders, moved)
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return !filepath.IsAbs(folder) })
}

func installed(programs string, path []string) bool {
	for program := range strings.FieldsSeq(programs) {
		for _, dir := range path {
			if disk.Exists(disk.OS{}, filepath.Join(dir, program)) {
				return true
			}
		}
	}
	return false
}
