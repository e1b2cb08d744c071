package shell

import (
	"fmt"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"bezel/approval/paths"
)

// input is what a command reads on its standard input.
type input struct {
	fed    bool         // a pipe, a file or a heredoc, not the agent's own empty input
	quoted bool         // a heredoc or here-string, which stands in the line
	text   string       // what it holds, where that is known
	listed bool         // only names of files that a search of the tree found
	roots  []paths.Path // where that search began
	file   string       // the file that it is, where that is known
}

func (r *reader) statements(list []*syntax.Stmt, st state, in input) outcome {
	result := st.regardless()
	for _, statement := range list {
		result = r.statement(statement, result.either(), in)
	}
	return result
}

func (r *reader) statement(statement *syntax.Stmt, st state, in input) outcome {
	defer r.descend()()
	if r.frugal { // going through these again and again is what some lines spend their budget on
		r.moved, r.links = nil, nil
	}
	in = r.redirections(statement, st, in)
	result := r.compound(statement, st, in)
	if slices.ContainsFunc(statement.Redirs, r.mayFail) { // and then the command does not run
		result.failed = result.failed.or(st)
	}
	switch {
	case statement.Background || statement.Coprocess:
		return st.regardless()
	case statement.Negated:
		return outcome{result.failed, result.ok}
	}
	return result
}

func (r *reader) compound(statement *syntax.Stmt, st state, in input) outcome {
	switch node := statement.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return r.simple(statement, node, st, in)
	case *syntax.DeclClause:
		return r.declaration(node, st).regardless()
	case *syntax.BinaryCmd:
		return r.chain(node, st, in)
	case *syntax.Block:
		return r.statements(node.Stmts, st, in)
	case *syntax.Subshell:
		r.statements(node.Stmts, st, in)
	case *syntax.IfClause:
		return r.conditional(node, st, in).regardless()
	case *syntax.WhileClause:
		return r.repeat(st, func(st state) state {
			return r.statements(node.Do, r.statements(node.Cond, st, in).either(), in).either()
		}).regardless()
	case *syntax.ForClause:
		return r.forLoop(node, st, in).regardless()
	case *syntax.CaseClause:
		st = r.embedded(node.Word, st)
		for _, item := range node.Items {
			for _, pattern := range item.Patterns {
				st = r.embedded(pattern, st)
			}
			st = st.or(r.statements(item.Stmts, st, in).either())
		}
	case *syntax.TimeClause:
		if node.Stmt != nil {
			return r.statement(node.Stmt, st, in)
		}
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		st = r.embedded(node, st)
	case *syntax.FuncDecl:
		r.flag(r.spanOf(node), Opaque, "defines a function, so a name may not mean its program")
		r.statement(node.Body, st.forgetting(), in)
	case *syntax.CoprocClause:
		r.flag(r.spanOf(node), Opaque, "starts a coprocess")
		r.statement(node.Stmt, st, input{fed: true})
	default:
		r.flag(r.spanOf(node), Hidden, fmt.Sprintf("uses syntax that Bezel does not know (%T)", node))
	}
	return st.regardless()
}

// chain reads "a && b || c | d". The parser nests these to the left, however long they are, so it is unrolled.
func (r *reader) chain(node *syntax.BinaryCmd, st state, in input) outcome {
	links := []*syntax.BinaryCmd{node}
	for {
		left := links[len(links)-1].X
		inner, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || left.Negated || len(left.Redirs) > 0 {
			break
		}
		links = append(links, inner)
	}
	slices.Reverse(links)
	start, previous := len(r.script.Commands), links[0].X
	result := r.statement(previous, st, in)
	for _, link := range links {
		switch link.Op {
		case syntax.AndStmt:
			next := r.statement(link.Y, result.ok, in)
			result = outcome{next.ok, next.failed.or(result.failed)}
		case syntax.OrStmt:
			next := r.statement(link.Y, result.failed, in)
			result = outcome{next.ok.or(result.ok), next.failed}
		default:
			piped := r.output(previous, r.script.Commands[start:])
			start, previous = len(r.script.Commands), link.Y
			// bash runs the last command of a pipe in a subshell, and zsh in this one.
			result = st.or(r.statement(link.Y, st, piped).either()).regardless()
		}
	}
	return result
}

func (r *reader) conditional(node *syntax.IfClause, st state, in input) state {
	after := st
	for ; node != nil; node = node.Else {
		tested := r.statements(node.Cond, st, in)
		after = after.or(r.statements(node.Then, tested.ok, in).either()).or(tested.failed)
		st = tested.failed
	}
	return after
}

// repeat reads a loop's body until a further round could find nothing new.
func (r *reader) repeat(st state, round func(state) state) state {
	for {
		earlier := len(r.jumps)
		after := st.or(round(st))
		for _, jump := range r.jumps[earlier:] {
			after = after.or(jump)
		}
		if !slices.Equal(after.dirs, st.dirs) {
			after.dirs = []string{""}
		}
		if after.equal(st) || r.frugal {
			return st
		}
		st = after
	}
}

const maxRounds = 64

func (r *reader) forLoop(node *syntax.ForClause, st state, in input) state {
	body := func(st state) state { return r.statements(node.Do, st, in).either() }
	loop, ok := node.Loop.(*syntax.WordIter)
	if !ok {
		return r.repeat(r.embedded(node.Loop, st), body)
	}
	var items []Word
	for _, word := range loop.Items {
		st = r.embedded(word, st)
		for _, dir := range st.dirs {
			items = append(items, r.expand(word, st, dir)...)
		}
	}
	for _, item := range items {
		r.noteSecret(loop, item)
	}
	name := loop.Name.Value
	if !privateVariable(name) {
		r.add(&Command{Span: r.spanOf(loop), Via: r.via, Venue: variableVenue(name), Effects: variableEffects(name, Word{Text: Unknown})})
	}
	if len(items) == 0 || len(items) > maxRounds || node.Select || r.frugal {
		items = []Word{{Text: Unknown}}
	}
	for _, item := range items {
		st = r.repeat(st.with(name, Word{Text: Unknown}), func(st state) state { return body(st.with(name, item)) })
	}
	return st
}
