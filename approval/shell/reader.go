package shell

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"bezel/approval/internal/catalogue"
	"bezel/approval/paths"
)

// reader holds what is gathered while one line is read.
type reader struct {
	place    *paths.Place
	programs catalogue.Catalogue
	script   *Script

	text   string   // the script in hand: the line, or one quoted within it
	outer  *Span    // where in the line that quoted script stands
	via    *Command // the wrapper that runs it
	depth  int
	budget int // what is left for commands, words and folder entries, which loops and globs multiply

	frugal     bool // loops get one round, and a word that expands to much counts as unknown
	globBudget int  // what is left for the globs of a frugal reading

	away      bool // the commands in hand run in a container or on another machine
	mounted   bool // and this machine's folders may be anywhere there
	supposing bool // they may be only the arguments of another

	acted bool              // an earlier command may have changed the disk
	moved []paths.Path      // where earlier commands moved files, perhaps into a disposable folder
	jumps []state           // at each break and continue
	links []string          // links that earlier commands make
	swept map[string]string // paths that a wildcard directly under a temp root stood for, with that pattern
}

// limit is the panic that abandons a line past one of the limits.
type limit string

// unreadable is the panic that abandons a reading which could still be made frugally.
type unreadable string

// Read reads a line that starts in dir.
func Read(line, dir string, place *paths.Place) *Script {
	return ReadWith(catalogue.Catalogue{}, line, dir, place)
}

// ReadWith is Read with a user's own entries for programs.
func ReadWith(programs catalogue.Catalogue, line, dir string, place *paths.Place) *Script {
	script := &Script{}
	thorough := &reader{place: place, programs: programs, script: script}
	if thorough.read(line, dir) || script.TooLarge != "" {
		return script
	}
	// The line now asks. The commands after the one that stopped the reading may yet be denied.
	frugal := &reader{place: place, programs: programs, script: script, frugal: true, globBudget: usualBudget}
	frugal.read(line, dir)
	script.Plain = false
	return script
}

const usualBudget = 50_000

// read reports whether it got to the end of the line.
func (r *reader) read(line, dir string) (whole bool) {
	r.budget = usualBudget + 4*len(line)
	defer func() {
		cause := recover()
		switch cause := cause.(type) {
		case nil:
			return
		case limit:
			if !r.frugal {
				r.script.TooLarge = string(cause)
			}
		case unreadable:
		default:
			r.script.bug = fmt.Errorf("%v\n%s", cause, debug.Stack())
		}
		r.script.Plain = false
		r.flag(Span{0, len(line)}, Hidden, fmt.Sprintf("cannot be read: %v", cause))
	}()
	if len(line) > MaxLine {
		panic(limit("the line is longer than 1 MiB"))
	}
	r.readScript(line, newState(dir, r.place), input{})
	return true
}

// readScript reads the line or a script within it. A shell runs the statements before a syntax error, so they count.
func (r *reader) readScript(text string, st state, in input) outcome {
	outerText := r.text
	r.text = text
	defer func() { r.text = outerText }()
	whole := r.span(0, len(text))
	statements, err := parse(text)
	result := r.statements(statements, st, in)
	switch {
	case err != nil:
		r.flag(whole, Hidden, "does not parse: "+err.Error())
	case strings.ContainsAny(text, "\r\x00"):
		r.flag(whole, Hidden, "holds a carriage return or text known only at run time, which shells split differently")
	case r.outer == nil:
		r.script.Plain = len(statements) == 1 && plainStatement(statements[0]) && !strings.Contains(text[:statements[0].Pos().Offset()], "#")
	}
	return result
}

// readNested reads a script that a command was given as text.
func (r *reader) readNested(text string, by *Command, via *Command, st state, in input) outcome {
	outer, outerVia := r.outer, r.via
	r.outer, r.via = &by.Span, via
	defer func() { r.outer, r.via = outer, outerVia }()
	r.spend(len(text) / 8)
	return r.readScript(strings.ReplaceAll(text, Unknown, "${UNKNOWN}"), st, in)
}

func parse(text string) ([]*syntax.Stmt, error) {
	var statements []*syntax.Stmt
	parser := syntax.NewParser(syntax.KeepComments(true))
	file, err := parser.Parse(&shallowReader{text: text}, "")
	if file != nil {
		statements = file.Stmts
	}
	if err != nil {
		return statements, err
	}
	if strings.Contains(text, `\\\`+"\n") { // bash joins the next line to this one; the parser does not
		return statements, errors.New("a line ends in several backslashes")
	}
	return statements, commentTrap(file)
}

// commentTrap finds a comment that ends in a backslash. The parser joins the next line to the command; bash does not.
func commentTrap(file *syntax.File) error {
	for node := range syntax.Preorder(file) {
		if comment, ok := node.(*syntax.Comment); ok && strings.HasSuffix(strings.TrimRight(comment.Text, "\r\n"), `\`) {
			return fmt.Errorf("%s: a comment ends in a backslash", comment.Pos())
		}
	}
	return nil
}

// shallowReader feeds the parser, and stops it when it has recursed too far: it has no limit of its own,
// and a stack overflow cannot be recovered from.
type shallowReader struct {
	text string
	at   int
}

func (s *shallowReader) Read(buffer []byte) (int, error) {
	const maxFrames = 50 * MaxDepth
	// A short text cannot nest that deep, and walking the stack is slow.
	if s.at > MaxDepth && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		panic(tooDeep)
	}
	if s.at == len(s.text) {
		return 0, io.EOF
	}
	n := copy(buffer, s.text[s.at:])
	s.at += n
	return n, nil
}

const tooDeep = limit("the line is nested more than 200 levels deep")

// descend counts a level of nesting; the caller defers the result.
func (r *reader) descend() (ascend func()) {
	r.depth++
	if r.depth > MaxDepth+1 {
		panic(tooDeep)
	}
	return func() { r.depth-- }
}

func (r *reader) spend(steps int) {
	r.budget -= steps
	if r.budget < 0 {
		panic(unreadable("it expands to too much"))
	}
}

func (r *reader) span(start, end int) Span {
	if r.outer != nil {
		return *r.outer
	}
	return Span{start, end}
}

func (r *reader) spanOf(node syntax.Node) Span { return r.span(offsets(r.text, node)) }

func (r *reader) source(node syntax.Node) string {
	start, end := offsets(r.text, node)
	return r.text[start:end]
}

func offsets(text string, node syntax.Node) (start, end int) {
	end = min(int(node.End().Offset()), len(text))
	return min(int(node.Pos().Offset()), end), end
}

func (r *reader) add(command *Command) {
	r.spend(1)
	r.script.Commands = append(r.script.Commands, command)
}

// changedEarlier reports whether a command before this one changes a path.
func (r *reader) changedEarlier(path paths.Path) bool {
	r.spend(len(r.script.Commands) / 8)
	return slices.ContainsFunc(r.script.Commands[:len(r.script.Commands)-1], func(earlier *Command) bool {
		return slices.ContainsFunc(earlier.Effects, func(e Effect) bool { return e.Kind.Changes() && e.Path.Real == path.Real })
	})
}

// flag records a piece of syntax that has one effect.
func (r *reader) flag(span Span, kind EffectKind, why string) {
	r.script.Commands = append(r.script.Commands, &Command{Span: span, Via: r.via, Effects: []Effect{{Kind: kind, Text: why}}})
}

// plainStatement reports whether a statement is one invocation and nothing else.
func plainStatement(statement *syntax.Stmt) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns)+len(statement.Redirs) > 0 || statement.Negated || statement.Semicolon.IsValid() {
		return false
	}
	for i, word := range call.Args {
		if !plainWord(word) && (!isHeredocText(word) || i != 3 || len(call.Args) != 4 || call.Args[1].Lit() != "commit" || call.Args[2].Lit() != "-m") {
			return false
		}
	}
	return true
}
