package undo_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/approval"
	"bezel/internal/undo"
	"bezel/internal/undo/checkpoint"
)

func TestAFileThatHasChangedSinceIsLeftUnlessGivenByPath(t *testing.T) {
	r := committed(t)
	r.Write("notes.md", "mine\n")
	record := r.script("rm notes.md; echo theirs > src/main.go; mkdir out; echo x > out/new")
	assert.Equal(t, []string{"notes.md", "out/new", "src/main.go"}, record.Files())
	r.Write("src/main.go", "edited since\n")
	r.Write("out/later", "mine too\n")

	plan := r.undo(undo.Choice{})
	assert.Equal(t, []string{"out/", "src/main.go"}, plan.Names(undo.Leave))
	assert.Equal(t, []string{"mine\n", "edited since\n", "mine too\n"}, []string{r.Read("notes.md"), r.Read("src/main.go"), r.Read("out/later")})
	assert.False(t, r.Exists("out/new"))

	r.undo(undo.Choice{Paths: []string{r.Path("src/main.go")}})
	assert.Equal(t, "package main\n", r.Read("src/main.go"))
	r.undo(undo.Choice{})
	assert.Equal(t, "edited since\n", r.Read("src/main.go"), "even that can be undone")
}

func TestAFileThatChangesAfterThePreviewIsLeft(t *testing.T) {
	r := committed(t)
	r.script("echo theirs > src/main.go")
	plan, err := undo.Prepare(t.Context(), r.Undoer.Store, undo.Choice{Gem: r.Gem})
	require.NoError(t, err)
	r.Write("src/main.go", "mine\n")
	_, err = r.Apply(t.Context(), plan)
	require.NoError(t, err)
	assert.Equal(t, "mine\n", r.Read("src/main.go"))
}

func TestIgnoredFilesAreKeptOnlyWhenNamed(t *testing.T) {
	r := committed(t)
	for _, name := range []string{"data/app.db", "data/old/b.db", "other.db", "build/a.o"} {
		r.Write(name, name)
	}
	r.Sh("mkdir -m 700 data/empty; chmod 600 src/main.go")
	before := r.contents(r.Gem)
	for _, line := range []string{"rm data/app.db", "rm -rf data src", "echo x > other.db", "mv data moved", "git clean -qfdx -e build"} {
		assert.Empty(t, r.run(line).Partial, line)
		r.undo(undo.Choice{})
		assert.Equal(t, before, r.contents(r.Gem), line)
	}
	assert.Zero(t, r.run("rm -rf build").ID)
	assert.Contains(t, r.script("rm other.db src/main.go").Partial, "ignored files that it did not name: other.db")
}

func TestAFileThatIsNoLongerIgnoredIsNotTakenForNew(t *testing.T) {
	r := committed(t)
	r.Write(".env", "KEY=1\n")
	r.Write("a.db", "rows\n")
	r.script(": > .gitignore; echo more >> a.db")
	plan := r.undo(undo.Choice{})
	assert.Equal(t, []string{"KEY=1\n", "rows\nmore\n"}, []string{r.Read(".env"), r.Read("a.db")})
	assert.Contains(t, plan.Names(undo.Leave), "a.db")
}

func TestNamedFilesAreKeptWithNoGitAndOutsideTheTree(t *testing.T) {
	r := start(t)
	r.Sh("rm -rf .git")
	r.Write("~/other/notes.md", "mine\n")
	before := r.contents(r.Dir + "/code")
	for _, line := range []string{"rm -r src", "cp -R src copy", "mkdir -p a/b && echo x > a/b/c"} {
		r.run(line)
		r.undo(undo.Choice{})
		assert.Equal(t, before, r.contents(r.Dir+"/code"), line)
	}
	open := r.begin("s1", "write", "~/other/notes.md")
	r.Write("~/other/notes.md", "theirs\n")
	r.finish(open)
	r.undo(undo.Choice{})
	assert.Equal(t, "mine\n", r.Read("~/other/notes.md"))
}

func TestAFolderThatWasThereStays(t *testing.T) {
	r := committed(t)
	r.Sh("mkdir logs; sleep 0.05") // older than the disk's clock is coarse
	r.script("echo x > logs/a")
	r.undo(undo.Choice{})
	assert.Equal(t, []bool{true, false}, []bool{r.Exists("logs"), r.Exists("logs/a")})
}

func TestAFileThatWasMovedInFromBeyondTheCheckpointStays(t *testing.T) {
	for line, name := range map[string]string{"mv ~/report.pdf .": "report.pdf", "mv .env env.old": "env.old", "mv huge moved": "moved", "mv huge src/main.go": "src/main.go"} {
		t.Run(line, func(t *testing.T) {
			r := committed(t)
			r.Sh("echo a > ~/report.pdf; echo b > .env")
			require.NoError(t, os.Truncate(r.Write("huge", ""), 51<<20))
			settle()
			r.script(line)
			assert.Contains(t, r.undo(undo.Choice{}).Names(undo.Leave), name)
			assert.True(t, r.Exists(name))
			assert.Empty(t, r.undo(undo.Choice{Paths: []string{r.Path(name)}}).Names(undo.Leave), "its path overrules that")
		})
	}
}

func TestAnOldFileIsUndoneWhereNothingIsLostByIt(t *testing.T) {
	for _, line := range []string{
		"mv notes.md moved", "git mv src/main.go .", "ln notes.md linked", "cp -p ~/new.go .", "mv ~/new.go src/main.go", "rm -r src && mv v2 src",
	} {
		t.Run(line, func(t *testing.T) {
			r := committed(t)
			r.Sh("echo mine > notes.md; echo new > ~/new.go; mkdir v2; echo second > v2/main.go")
			settle()
			before := r.contents(r.Gem)
			r.script(line)
			r.undo(undo.Choice{})
			assert.Equal(t, before, r.contents(r.Gem))
		})
	}
}

func TestWhatGitOverlooksIsKeptWhenItsFolderIsNamed(t *testing.T) {
	for _, setup := range []string{
		"git update-index --skip-worktree src/main.go", "git update-index --assume-unchanged src/main.go",
		"git rm -rq --cached src; git -C src init -q; git -C src commit -qm start --allow-empty; git add src; git commit -qm embedded",
	} {
		t.Run(setup, func(t *testing.T) {
			r := committed(t)
			r.Sh(setup + "; echo mine > src/main.go")
			r.run("rm -rf src")
			r.undo(undo.Choice{})
			assert.Equal(t, "mine\n", r.Read("src/main.go"))
		})
	}
}

func TestSourcesInAFolderNamedLikeBuildOutputAreKept(t *testing.T) {
	r := committed(t)
	r.Write("src/target/aim.go", "package target\n")
	const line = "echo x > src/target/aim.go"
	require.True(t, r.footprint("shell", line).Acts())
	r.run(line)
	r.undo(undo.Choice{})
	assert.Equal(t, "package target\n", r.Read("src/target/aim.go"))
}

func TestTheFolderBehindARemovedLinkIsKept(t *testing.T) {
	r := committed(t)
	r.Sh("mkdir data; echo rows > data/app.db; ln -s data link")
	r.run("rm -rf link/ || true")
	r.undo(undo.Choice{})
	assert.Equal(t, "rows\n", r.Read("data/app.db"))
}

func TestACheckpointIsPartialWhereARepositoryIsGone(t *testing.T) {
	r := committed(t)
	r.Sh("git init -q lib; git init -q old.db/lib")
	assert.Equal(t, "the repository in old.db/lib is gone, and what only it held was not kept", r.run("rm -rf old.db").Partial)
	assert.Equal(t, "the repository in lib is gone, and what only it held was not kept", r.script("rm -rf lib").Partial)
}

func TestThePreviewNamesAWorktree(t *testing.T) {
	r := committed(t)
	r.Git("worktree add -q ../other")
	r.tree = r.Path("../other")
	r.script("rm ../other/src/main.go")
	assert.Contains(t, fmt.Sprint(r.undo(undo.Choice{}).Describe()), "in the worktree "+r.tree)
}

func TestNothingIsRestoredThroughALink(t *testing.T) {
	r := committed(t)
	r.Write("~/outside/keep", "")
	r.script("rm src/main.go")
	r.Sh("rmdir src; ln -s ~/outside src")
	plan := r.undo(undo.Choice{})
	assert.True(t, plan.Failed())
	assert.False(t, r.Exists("~/outside/main.go"))
}

func TestNoProgramOfTheRepositorysIsRun(t *testing.T) {
	r := committed(t)
	r.Sh("git init -q ~/lib && cd ~/lib && echo a > a && git add a && git commit -qm start")
	r.Git("-c protocol.file.allow=always submodule -q add ~/lib lib && git commit -qm lib")
	spy := r.Script("~/spy", `touch "$0.ran"; cat`)
	for _, folder := range []string{".", "lib"} {
		r.Write(folder+"/.gitattributes", "* filter=spy diff=spy\n")
		for key := range strings.FieldsSeq("core.fsmonitor filter.spy.clean filter.spy.smudge diff.spy.textconv diff.external core.pager gpg.program") {
			r.Git("-C " + folder + " config " + key + " " + spy)
		}
	}
	r.Write("~/.gitconfig", "[core]\nfsmonitor = "+spy+"\n")
	r.Script(".git/hooks/post-index-change", spy)
	r.Sh("touch src/main.go lib/a; echo more >> .gitignore")
	open := r.begin("s1", "shell", "git reset --hard")
	assert.Equal(t, "discards changes to 1 file (+1 −0)", open.Stake(t.Context(), r.footprint("shell", "git reset --hard").Losses).Summary)
	r.Sh("rm -r src lib")
	r.finish(open)
	r.undo(undo.Choice{})
	assert.Equal(t, []string{"package main\n", "a\n"}, []string{r.Read("src/main.go"), r.Read("lib/a")})
	assert.True(t, r.Exists("lib/.git"))
	assert.False(t, r.Exists("~/spy.ran"))
}

func TestWhatAFilterMadeComesBackOnlyFromLFS(t *testing.T) {
	r := committed(t)
	const large = "a large picture\n"
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(large)))
	r.Write(".git/lfs/objects/"+digest[:2]+"/"+digest[2:4]+"/"+digest, large)
	r.Write("~/pointer", fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", digest, len(large)))
	r.Write(".gitattributes", "*.png filter=lfs\n*.key filter=crypt\n")
	r.Write("a.png", large)
	r.Write("a.key", "plain\n")
	r.Git("config filter.lfs.clean 'cat ~/pointer' && git config filter.crypt.clean base64 && touch -t 202001010000 a.png a.key && git add . && git commit -qm more")
	assert.Contains(t, r.script("rm a.png a.key").Partial, "no copy of a.key (git has it only through a filter")
	r.undo(undo.Choice{})
	assert.Equal(t, large, r.Read("a.png"))
	assert.False(t, r.Exists("a.key"))
}

func TestGitsOwnStateComesBackByTheCommandThatIsPrinted(t *testing.T) {
	const state = "git symbolic-ref -q HEAD || true; git rev-parse HEAD; git branch -v --list topic; git stash list; git status --short"
	for _, line := range []string{
		"git branch -qD topic", "git branch -f topic", "git stash drop -q", "git reset -q --hard HEAD~1", "git commit -qam more", "git checkout -qf topic", "git checkout -q --detach",
	} {
		t.Run(line, func(t *testing.T) {
			r := committed(t)
			r.Sh("git branch topic; echo a > a; git add a; git commit -qm a; echo b >> a; git stash -q; echo c >> src/main.go")
			before := r.Sh(state)
			r.run(line)
			moved := r.Git("for-each-ref")
			advice := r.undo(undo.Choice{}).Advice()
			assert.Equal(t, moved, r.Git("for-each-ref"), "undo itself moves nothing")
			require.Len(t, advice, 1)
			r.Sh(advice[0].Command)
			assert.Equal(t, before, r.Sh(state))
		})
	}
}

func TestATurnIsUndoneAsFarAsNobodyElseHasEdited(t *testing.T) {
	r := committed(t)
	r.script("echo 1 > a; echo 1 > b")
	r.Write("b", "mine\n")
	r.script("echo 2 > a; echo 2 > b")
	other := r.begin("s2", "shell", "make")
	r.Write("c", "another turn\n")
	r.finish(other)
	r.script("rm src/main.go")
	r.undo(undo.Choice{Turn: true})
	assert.Equal(t, []bool{false, true, true}, []bool{r.Exists("a"), r.Exists("c"), r.Exists("src/main.go")})
	assert.Equal(t, "mine\n", r.Read("b"))
}

func TestCallsThatOverlap(t *testing.T) {
	r := committed(t)
	first, second, edit := r.begin("s1", "shell", "make"), r.begin("s2", "shell", "make"), r.begin("s3", "write", "src/main.go")
	r.Sh("echo x > made; echo edited > src/main.go")
	assert.Empty(t, r.finish(edit).Doubt)
	for _, record := range []checkpoint.Record{r.finish(first), r.finish(second)} {
		assert.Equal(t, []string{"made"}, record.Files(), "an edit is known to be its own call's")
		assert.Contains(t, record.Doubt, "may be another's")
	}

	unended := r.begin("s1", "shell", "make")
	assert.Empty(t, r.script("rm made").Doubt)
	record, err := unended.Finish(t.Context(), checkpoint.Inferred)
	require.NoError(t, err)
	assert.Zero(t, record.ID, "a later call explains all that has changed")
}

func TestAnotherWorktreeInTheTreeIsNotThisOnes(t *testing.T) {
	r := committed(t)
	r.Git("worktree add -q trees/fix && git init -q vendor/lib")
	r.Write("vendor/lib/a", "untracked there\n")
	assert.Equal(t, []string{"vendor/lib/a"}, r.script("echo x > trees/fix/a; rm trees/fix/src/main.go vendor/lib/a").Files())
	assert.Zero(t, r.script("git -C trees/fix commit -qam theirs").ID)
}

func TestACallThatRunsInAnotherWorktreeIsFollowedThere(t *testing.T) {
	for _, worktree := range []string{"trees/fix", "ignored.db/fix", "../beside"} {
		t.Run(worktree, func(t *testing.T) {
			r := committed(t)
			r.Git("branch topic && git worktree add -q " + worktree)
			r.Write(worktree+"/notes.md", "mine\n")
			before := r.contents(r.Path(worktree))
			theirs := r.Undoer.Store.Begin(t.Context(), checkpoint.Call{Tree: checkpoint.Name(r.Path(worktree)), Agent: "codex", Shard: "s2"}, approval.Footprint{})
			defer theirs.Drop()
			record := r.run("cd " + worktree + " && git clean -qf && git rm -q src/main.go && git branch -qD topic")
			assert.Contains(t, record.Doubt, "a session of codex")
			assert.Len(t, record.Git, 1)
			r.undo(undo.Choice{})
			assert.Equal(t, before, r.contents(r.Path(worktree)))
		})
	}
}

func TestOnlyUnnamedWorkThatIsNowNowhereIsLost(t *testing.T) {
	for line, want := range map[string]string{
		"rm notes.md": "notes.md", "git checkout -q src/main.go": "src/main.go", "mv notes.md kept.md": "", "git stash -qu": "",
		"git commit -qam all": "", "rm .gitignore": "", "echo more >> notes.md": "",
	} {
		t.Run(line, func(t *testing.T) {
			r := committed(t)
			r.Sh("echo mine > notes.md; echo more >> src/main.go")
			lost := func(record checkpoint.Record) (names string) {
				for _, change := range record.Changes {
					if change.Lost {
						names += record.Show(change.Path)
					}
				}
				return names
			}
			assert.Equal(t, want, lost(r.script(line)))
			r.Write("named.md", "mine\n")
			assert.Empty(t, lost(r.run("rm named.md")))
		})
	}
}

func TestWhatIsAtStake(t *testing.T) {
	r := committed(t)
	r.Sh("echo 1 > staged; git add staged; printf 'a\\nb\\n' > src/main.go; mkdir new; touch notes.md new/a app.db; git init -q vendor/lib")
	require.NoError(t, os.Truncate(r.Write("new/huge", ""), 51<<20))
	for line, want := range map[string]string{
		"git reset --hard":                   "discards changes to 2 files (+3 −1) [src/main.go staged] ",
		"git restore .":                      "discards changes to 1 file (+2 −1) [src/main.go] ",
		"git checkout -- .gitignore":         " [] ",
		"git reset --hard && git clean -f":   "discards changes to 2 files (+3 −1) and removes 1 untracked file [src/main.go staged notes.md] ",
		"git clean -fX":                      "removes 1 ignored file [app.db] ",
		"rm -rf src":                         "discards changes to 1 file (+2 −1) [src/main.go] ",
		"git clean -fd":                      "removes 3 untracked files [new/a new/huge notes.md] it has no copy of new/huge (it is larger than 50 MB)",
		"rm -rf vendor":                      " [] it removes the repository in vendor/lib with its history",
		"rm -rf .git":                        " [] it removes the repository in . with its history",
		"git push --force":                   " [] it may reach beyond the files that a checkpoint holds",
		"git -C vendor/lib reset --hard":     " [] it may reach beyond the files that a checkpoint holds",
		"rm -rf " + r.Path("~/other/folder"): " [] " + r.Path("~/other/folder") + " is outside the tree",
	} {
		open := r.begin("s1", "shell", line)
		stake := open.Stake(t.Context(), r.footprint("shell", line).Losses)
		assert.Equal(t, want, fmt.Sprint(stake.Summary, " ", stake.Files, " ", stake.Beyond), line)
		open.Drop()
	}
}

func TestACardPromisesNoMoreThanUndoDoes(t *testing.T) {
	r := committed(t)
	r.Sh("git worktree add -q trees/fix; git init -q vendor/lib; git init -q old.db/lib")
	const beyond = "it may reach beyond the files that a checkpoint holds"
	for line, want := range map[string]checkpoint.Stake{
		"git clean -fdx":                      {},
		"git clean -ffd vendor":               {Beyond: "it removes the repository in vendor/lib with its history"},
		"git clean -fd --force trees":         {Beyond: "it removes the worktree trees/fix"},
		"rm -rf old.db":                       {Beyond: "it removes the repository in old.db/lib with its history"},
		"cd trees/fix && git reset --hard":    {Beyond: beyond},
		"rm -rf src && dropdb shop":           {Beyond: beyond},
		"rm -rf src; echo x > ~/notes.md":     {Beyond: r.Path("~/notes.md") + " is outside the tree"},
		"rm -rf src >/dev/null 2>/dev/stderr": {},
		"git checkout --force":                {},
		"git reset --hard HEAD":               {},
		"git reset --hard HEAD~1":             {Commits: true},
		"git checkout -B topic":               {Commits: true},
	} {
		open := r.begin("s1", "shell", line)
		stake := open.Stake(t.Context(), r.footprint("shell", line).Losses)
		assert.Equal(t, want, checkpoint.Stake{Beyond: stake.Beyond, Commits: stake.Commits}, line)
		open.Drop()
	}
}
