package gitview

import (
	"bufio"
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"bezel/approval/disk"
)

// The modes that git gives the entries of a commit.
const (
	Folder     = "040000"
	Executable = "100755"
	Link       = "120000"
	Submodule  = "160000"
)

// Entry is one path of a commit.
type Entry struct {
	Mode, Object string
	Size         int64
}

// limitedTo spells some paths as git's last arguments. Past a number of them it is quicker to list all.
func (v *View) limitedTo(paths []string) []string {
	const most = 100
	args := []string{"--"}
	for _, path := range paths {
		relative, _ := disk.Below(v.Tree, path)
		args = append(args, relative)
	}
	if len(paths) > most {
		return nil
	}
	return args
}

// Committed returns what a commit has at some paths, and perhaps at others. With none, it returns all.
func (v *View) Committed(ctx context.Context, commit string, paths []string) (map[string]Entry, error) {
	entries := map[string]Entry{}
	if commit == "" {
		return entries, nil
	}
	lines, err := records(ctx, v.command(ctx, append([]string{"ls-tree", "-r", "-t", "-l", "-z", "--full-tree", commit}, v.limitedTo(paths)...)...))
	for _, line := range lines {
		about, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); len(fields) == 4 && filepath.IsLocal(name) {
			size, _ := strconv.ParseInt(fields[3], 10, 64) // a folder has none
			entries[filepath.Join(v.Tree, name)] = Entry{fields[0], fields[2], size}
		}
	}
	return entries, err
}

// Between returns the paths at which two commits differ. An empty commit stands for no files.
func (v *View) Between(ctx context.Context, a, b string) (paths []string, err error) {
	if a == "" || b == "" {
		entries, err := v.Committed(ctx, a+b, nil)
		return slices.Collect(maps.Keys(entries)), err
	}
	names, err := records(ctx, v.command(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=all", a, b))
	for _, name := range names {
		if filepath.IsLocal(name) {
			paths = append(paths, filepath.Join(v.Tree, name))
		}
	}
	return paths, err
}

// Indexed is what the index knows of a working file.
type Indexed struct {
	Object  string
	Size    int64 // after any conversion; 0 if it is not known
	Inode   uint32
	Skipped bool // git does not look at it, as in a sparse checkout
}

// Index opens the index as it is now. Git replaces that file and never changes it, so it stays as it is while open.
func (v *View) Index() (*os.File, error) {
	return os.OpenFile(filepath.Join(v.GitDir, "index"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// Indexed returns what such an index says of some paths, and perhaps of others.
func (v *View) Indexed(ctx context.Context, index *os.File, paths []string) (map[string]Indexed, error) {
	command := v.command(ctx, append([]string{"ls-files", "-v", "--stage", "--debug", "-z"}, v.limitedTo(paths)...)...)
	command.Env, command.ExtraFiles = append(command.Env, "GIT_INDEX_FILE=/dev/fd/3"), []*os.File{index}
	output, err := command.Output()
	entries := map[string]Indexed{}
	for _, match := range regexp.MustCompile(`(?s)(\S) \d+ (\w+) \d\t([^\x00]+)\x00.*?ino: (\d+).*?size: (\d+).*?\n`).FindAllStringSubmatch(string(output), -1) {
		inode, _ := strconv.ParseUint(match[4], 10, 32) // both are digits
		size, _ := strconv.ParseInt(match[5], 10, 64)
		entries[filepath.Join(v.Tree, match[3])] = Indexed{match[2], size, uint32(inode), !watched(match[1])}
	}
	return entries, err
}

// watched reads a tag of "ls-files -v". The others stand for skip-worktree and assume-unchanged.
func watched(tag string) bool { return tag == "H" || tag == "M" }

// Watched returns the files in a folder whose changes git would report.
func (v *View) Watched(ctx context.Context, folder string) (map[string]bool, error) {
	lines, err := records(ctx, v.command(ctx, "ls-files", "-v", "-z", "--", folder))
	files := map[string]bool{}
	for _, line := range lines {
		tag, name, _ := strings.Cut(line, " ")
		files[filepath.Join(v.Tree, name)] = watched(tag)
	}
	return files, err
}

// Blobs passes the contents of some objects to a function, in their order. It passes over those that git does not have.
func (v *View) Blobs(ctx context.Context, objects []string, each func(at int, data []byte)) error {
	if len(objects) == 0 {
		return nil
	}
	command := v.command(ctx, "cat-file", "--batch")
	command.Stdin = strings.NewReader(strings.Join(objects, "\n") + "\n")
	pipe, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return err
	}
	output := bufio.NewReader(pipe)
	for at := range objects {
		header, _ := output.ReadString('\n') // Wait reports a git that has failed
		fields := strings.Fields(header)
		if len(fields) != 3 {
			continue
		}
		size, _ := strconv.Atoi(fields[2]) // it is digits
		data := make([]byte, size+1)
		if _, err := io.ReadFull(output, data); err == nil {
			each(at, data[:size])
		}
	}
	return command.Wait()
}
