// Package gitview asks git about a repository whose settings an agent may have written.
// Git is given a folder of Bezel's in place of the one that holds those settings and the hooks, so it runs no filter,
// monitor or hook, fetches nothing and writes nothing.
package gitview

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bezel/approval/disk"
	"bezel/approval/gitrepo"
	"bezel/internal/program"
	"bezel/internal/textfile"
)

// View is one working tree.
type View struct {
	gitrepo.Repo

	git      string
	env      []string
	settings []string // as options
}

// passed are the settings that git needs to tell what has changed. None names a program.
const passed = `core.autocrlf core.eol core.filemode core.symlinks core.ignorecase core.precomposeunicode core.trustctime core.checkstat
	core.sparsecheckout core.sparsecheckoutcone index.sparse`

// installed are the folders that are never worth keeping, even where nothing ignores them.
const installed = "\nnode_modules/\n__pycache__/\n.venv/\n"

// Open prepares a view. Scratch is a folder of Bezel's own.
func Open(repo gitrepo.Repo, home, scratch string) (*View, error) {
	git, err := program.Find("git", repo.Tree)
	if err != nil {
		return nil, err
	}
	v := &View{Repo: repo, git: git}
	values := map[string]string{
		"core.excludesfile": filepath.Join(home, ".config/git/ignore"), "core.attributesfile": filepath.Join(home, ".config/git/attributes"),
	}
	config := "[core]\nrepositoryformatversion = 1\n[extensions]\n"
	for _, setting := range gitrepo.Settings(disk.OS{}, home, append(gitrepo.UserFiles(home), repo.Files()...)...) {
		switch key := setting.Key(); {
		case slices.Contains(strings.Fields(passed), key):
			values[key] = setting.Value
		case key == "core.excludesfile" || key == "core.attributesfile":
			values[key] = setting.Path(home, repo.Tree)
		case key == "extensions.objectformat" && setting.Value == "sha256", key == "extensions.refstorage" && setting.Value == "reftable":
			config += setting.Name + " = " + setting.Value + "\n"
		}
	}
	for key, value := range values {
		v.settings = append(v.settings, "-c", key+"="+value)
	}
	common, err := standIn(scratch, config, repo)
	v.env = []string{
		"GIT_COMMON_DIR=" + common, "GIT_DIR=" + repo.GitDir, "GIT_OBJECT_DIRECTORY=" + filepath.Join(repo.CommonDir, "objects"),
		"HOME=" + common, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1",
		"GIT_LITERAL_PATHSPECS=1", "LC_ALL=C", "TMPDIR=" + os.TempDir(),
	}
	return v, err
}

// standIn returns the folder that git takes for the repository's own. It is named by its contents, and made once.
func standIn(scratch, config string, repo gitrepo.Repo) (string, error) {
	exclude, _ := textfile.Read(filepath.Join(repo.CommonDir, "info/exclude")) // git too goes on without them
	attributes, _ := textfile.Read(filepath.Join(repo.CommonDir, "info/attributes"))
	dir := filepath.Join(scratch, fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", config, exclude, attributes))))
	if disk.Exists(disk.OS{}, filepath.Join(dir, "config")) {
		return dir, nil
	}
	err := errors.Join(
		os.MkdirAll(filepath.Join(dir, "refs"), 0o700),
		textfile.Write(filepath.Join(dir, "info/exclude"), append(exclude, installed...), 0o600),
		textfile.Write(filepath.Join(dir, "info/attributes"), attributes, 0o600),
	)
	if err != nil {
		return "", err
	}
	return dir, textfile.Write(filepath.Join(dir, "config"), []byte(config), 0o600)
}

func (v *View) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, v.git, slices.Concat(v.settings, args)...)
	command.Env, command.Dir, command.WaitDelay = slices.Clone(v.env), "/", time.Second
	if v.Tree != "" && disk.IsDir(disk.OS{}, v.Tree) { // its objects can be read without it
		command.Env, command.Dir = append(command.Env, "GIT_WORK_TREE="+v.Tree), v.Tree
	}
	return command
}

// records runs a command whose output is separated by NULs.
func records(ctx context.Context, command *exec.Cmd) ([]string, error) {
	output, err := command.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		said, _, _ := strings.Cut(strings.TrimPrefix(string(exit.Stderr), "fatal: "), "\n")
		err = cmp.Or(ctx.Err(), fmt.Errorf("git cannot read the repository: %s", cmp.Or(said, exit.String())))
	}
	return strings.FieldsFunc(string(output), func(c rune) bool { return c == 0 }), err
}

// Submodules returns the working trees of those that are checked out.
func (v *View) Submodules() (list []gitrepo.Repo) {
	file := filepath.Join(v.Tree, ".gitmodules")
	text, _ := textfile.Read(file) // without it there are none
	for _, setting := range gitrepo.Parse(file, string(text)) {
		dir := filepath.Join(v.Tree, setting.Value)
		if setting.Name != "path" || dir == v.Tree || !filepath.IsLocal(setting.Value) || disk.Real(disk.OS{}, dir) != dir {
			continue
		}
		if repo, ok := gitrepo.At(disk.OS{}, dir); ok {
			list = append(list, repo)
		}
	}
	return list
}
