package shell_test

import (
	"io/fs"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/approval/disk"
	"bezel/approval/paths"
	"bezel/approval/shell"
	"bezel/e2e/scratch"
)

func reader(h *scratch.Home) func(line string) *shell.Script {
	place := h.Store.Policy(h.Shard()).Place
	return func(line string) *shell.Script {
		fresh := place
		return shell.Read(line, h.Gem, &fresh)
	}
}

func TestWordsSplitAsBashSplitsThem(t *testing.T) {
	h := scratch.New(t).Furnish()
	// No piece can start a command, however they are joined: bash runs only printf.
	pieces := []string{
		" ", " ", " ", "\t", "a", "é", "-", "=", ":", ",", "/", "x#", "]", "''", `""`, "'a b'", `"a b"`, `'"'`, `"'"`, `\ `, `\\`, `\'`, `\"`, `\*`, "'*'", `"\$"`, `"\a"`,
		`"\\"`, "\\\n", "'\n'", `$'\x41\t'`, `$'\101\''`, `"$HOME"`, `"${HOME}"`, "$HOME/", " ~/", `'~'`, "{a,b}", "{1..3}", "'{a,b}'", "{}", " src/*", " doc?", " [ds]*",
	}
	read, random := reader(h), rand.New(rand.NewPCG(1, 2))
	var lines []string
	for range 1500 {
		line := `printf '<%s>' start `
		for range 1 + random.IntN(6) {
			line += pieces[random.IntN(len(pieces))]
		}
		lines = append(lines, line+" end")
	}
	bash := exec.Command("bash", h.Write("~/words.sh", strings.Join(lines, "\nprintf '\\0'\n")))
	bash.Dir, bash.Env = h.Gem, h.Env
	output, err := bash.Output()
	require.NoError(t, err)
	printed := strings.Split(string(output), "\x00")
	require.Len(t, printed, len(lines))
	for i, line := range lines {
		words, commands := "", read(line).Commands
		if strings.Contains(line, `\\\`+"\n") {
			assert.True(t, commands[len(commands)-1].Has(shell.Hidden), "where the parser and bash differ, the line asks")
			continue
		}
		for _, word := range commands[0].Words[2:] {
			words += "<" + word.Text + ">"
		}
		assert.Equal(t, printed[i], words, line)
	}
}

func TestLimits(t *testing.T) {
	read := reader(scratch.New(t))
	nested := func(open, end string, levels int) string {
		return strings.Repeat(open, levels) + "ls" + strings.Repeat(end, levels)
	}
	assert.Empty(t, read(nested("echo $(", ")", 150)).TooLarge)
	assert.Empty(t, read(strings.Repeat("ls && ", 5000)+"ls").TooLarge, "a long chain is not a deep one")
	assert.Contains(t, read("echo "+strings.Repeat("a", shell.MaxLine)).TooLarge, "1 MiB")
	for _, line := range []string{nested("echo $(", ")", 201), nested("( ", " )", 100_000), nested("env ", "", 300), nested("{ ", "; }", 50_000)} {
		assert.Contains(t, read(line).TooLarge, "200 levels", line[:20])
	}
	assert.True(t, read("cat " + strings.Repeat("{1..9}", 30)).Commands[0].Has(shell.Opaque))
}

type panickingDisk struct{ disk.OS }

func (panickingDisk) Lstat(string) (fs.FileInfo, error) { panic("a slip") }

func TestAPanicMakesTheLineAskAndIsKeptForTheFuzzer(t *testing.T) {
	script := shell.Read("cat a", "/", &paths.Place{Disk: panickingDisk{}, Temp: []string{"/tmp"}})
	require.ErrorContains(t, script.Bug(), "a slip")
	assert.True(t, script.Commands[len(script.Commands)-1].Has(shell.Hidden))
}

func FuzzRead(f *testing.F) {
	for _, line := range []string{"cd src && git status | head -3 > out", "for f in *.go; do sed -i s/a/b/ \"$f\"; done", "sh -c 'cat <<EOF\n$(ls)\nEOF'", "x=$((1+2)) env -S 'a b' [", "'"} {
		f.Add(line)
	}
	read := reader(scratch.New(f))
	f.Fuzz(func(t *testing.T, line string) {
		script := read(line)
		require.NoError(t, script.Bug())
		for _, command := range script.Commands {
			require.True(t, 0 <= command.Span.Start && command.Span.Start <= command.Span.End && command.Span.End <= len(line), "%+v", command.Span)
			if command.Class == shell.ReadOnly || command.Class == shell.SafeGit {
				require.False(t, command.Has(shell.RemovesTree), "a command that only reads removes nothing")
			}
		}
		require.False(t, script.Plain && script.TooLarge != "")
		require.NotEmpty(t, shell.Spell(line).Wide)
	})
}
