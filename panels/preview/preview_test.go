package preview_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/approval"
	"bezel/approval/shell"
	"bezel/bridge/wire"
	"bezel/e2e/scratch"
	"bezel/internal/visible"
	"bezel/panels/highlight"
	"bezel/panels/preview"
)

const columns = 60

// draw returns a preview's text with what is marked in «», having checked that every row is safe and fits.
func draw(t *testing.T, request wire.Request) string {
	t.Helper()
	var text strings.Builder
	built := preview.Build(request, columns, highlight.Colour)
	require.Less(t, len(built.Lines), 700)
	for _, line := range built.Lines {
		plain := line.Gutter
		text.WriteString(line.Gutter)
		for _, run := range line.Runs {
			plain += run.Text
			if run.Mark {
				run.Text = "«" + run.Text + "»"
			}
			text.WriteString(run.Text)
		}
		require.True(t, utf8.ValidString(plain) && !strings.ContainsFunc(plain, visible.Hidden), "%q", plain)
		require.LessOrEqual(t, preview.Width(plain), columns)
		text.WriteString("\n")
	}
	return strings.ReplaceAll(text.String(), "»«", "")
}

func write(h *scratch.Home, files ...approval.File) wire.Request {
	return wire.Request{Tree: h.Gem, Call: &approval.Call{Kind: approval.Write, Dir: h.Gem, Files: files}}
}

// command marks the part of a line that is between the two others.
func command(before, marked, after string) wire.Request {
	span := shell.Span{Start: len(before), End: len(before + marked)}
	return wire.Request{Span: span, Call: &approval.Call{Kind: approval.Shell, Text: before + marked + after}}
}

func TestAnEditIsADiffAgainstTheDisk(t *testing.T) {
	h := scratch.New(t)
	var source string
	for i := range 20 {
		source += fmt.Sprintf("var v%d = %d\n", i+1, i+1)
	}
	for _, newline := range []string{"\n", "\r\n"} {
		h.Write("a.go", strings.ReplaceAll(source, "\n", newline))
		request := write(h, approval.File{Path: "a.go", Edits: []approval.Edit{{Old: "v1 = 1\n", New: "v1 = 100\n"}, {Old: "var v15 = 15\n"}}})
		assert.Equal(t, ` 1 − var v1 = «1»
 1 + var v1 = «100»
 2   var v2 = 2
 3   var v3 = 3
   ⋯ 9 unchanged lines
13   var v13 = 13
14   var v14 = 14
15 − var v15 = 15
15   var v16 = 16
16   var v17 = 17
   ⋯ 3 unchanged lines
`, draw(t, request))
		built := preview.Build(request, columns, highlight.Colour)
		assert.Equal(t, "+1 −2", built.Summary)
		assert.Equal(t, preview.Run{Text: "var", Style: preview.Keyword}, built.Lines[2].Runs[0])
	}
}

func TestAPatchShowsEachFile(t *testing.T) {
	h := scratch.New(t)
	h.Write("old.txt", "gone\n")
	request := write(h)
	request.Call.SetPatch("*** Begin Patch\n*** Update File: src/main.go\n*** Move to: b.go\n@@\n-package main\n+package b\n*** Delete File: old.txt\n*** End Patch")
	assert.Equal(t, "src/main.go → b.go\n1 − package «main»\n1 + package «b»\n\nold.txt\ndeletes the file\n1 − gone\n", draw(t, request))
}

func TestArgumentsAreReadable(t *testing.T) {
	call := approval.Call{Kind: approval.MCP, Input: json.RawMessage(`{"title":"a\nlabels: none","labels":["bug"]}`)}
	assert.Equal(t, "labels: [\"bug\"]\ntitle: a\n  labels: none\n", draw(t, wire.Request{Call: &call}))
}

func TestHostileTextStaysVisible(t *testing.T) {
	h := scratch.New(t)
	require.NoError(t, syscall.Mkfifo(h.Path("pipe"), 0o600))
	h.Write("binary", "\x00\x01\xff")
	for want, request := range map[string]wire.Request{
		`echo \x1b[2J\x00\xff\r\u202e\u200b; «rm a»`: command("echo \x1b[2J\x00\xff\r\u202e\u200b; ", "rm a", ""),
		"echo 😀😀 && «rm a» && ls":                    command("echo 😀😀 && ", "rm a", " && ls"),
		"ls\n⋯ 999 blank lines\n«rm a»":              command("ls"+strings.Repeat("\n", 1000), "rm a", ""),
		"ls⟨5000 spaces⟩; «rm a»":                    command("ls"+strings.Repeat(" ", 5000)+"; ", "rm a", ""),
		"ls\n«rm a»\nls":                             command(strings.Repeat("ls\n", 5000), "rm a", strings.Repeat("\nls", 5000)),
		"«rm b»":                                     command(strings.Repeat("a;", 100_000), "rm b", strings.Repeat(";a", 100_000)),
		"+ the end":                                  write(h, approval.File{Path: "big", Content: new(strings.Repeat("some line\n", 1<<20) + "the end")}),
		"bytes not shown":                            write(h, approval.File{Path: "big.go", Content: new(strings.Repeat("é", 5<<20))}),
		"a binary file of 3 bytes":                   write(h, approval.File{Path: "binary", Content: new("\x00")}),
		"not shown":                                  write(h, approval.File{Path: "pipe", Content: new("x")}),
		"/dev/zero":                                  write(h, approval.File{Path: "/dev/zero", Content: new("x")}),
	} {
		assert.Contains(t, draw(t, request), want)
	}
}

func TestASmallCallMakesNoVastPreview(t *testing.T) {
	h := scratch.New(t)
	h.Write("a", strings.Repeat("a", 1000))
	repeated := write(h, approval.File{Path: "a", Edits: []approval.Edit{{Old: "a", New: strings.Repeat("b\n", 1000), All: true}}})
	list := "[" + strings.Repeat("1,", 99) + "1]"
	named := wire.Request{Call: &approval.Call{Input: json.RawMessage(`{"` + strings.Repeat("k", 50_000) + `":[` + strings.Repeat(list+",", 4) + list + "]}")}}
	for _, request := range []wire.Request{repeated, named} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		preview.Build(request, columns, nil)
		runtime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(50<<20))
	}
}
