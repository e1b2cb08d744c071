package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// embedded reads what runs while a word or an expression is expanded.
func (r *reader) embedded(root syntax.Node, st state) state {
	computes := false
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			if _, onlyText := catText(node); !onlyText {
				r.substitution(node, st)
			}
			return false
		case *syntax.ProcSubst:
			r.statements(node.Stmts, st, input{fed: node.Op == syntax.CmdOut})
			return false
		case *syntax.ExtGlob:
			r.flag(r.spanOf(node), Hidden, "uses a pattern that zsh may run as code")
		case *syntax.ParamExp:
			if node.Exp != nil && node.Exp.Op == syntax.OtherParamOps {
				r.flag(r.spanOf(node), Hidden, "expands a variable's value as code")
			}
			assigns := node.Exp != nil && (node.Exp.Op == syntax.AssignUnset || node.Exp.Op == syntax.AssignUnsetOrNull)
			computes = computes || assigns || node.Excl || node.Index != nil || node.Slice != nil
		case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
			computes = computes || strings.ContainsFunc(strings.TrimPrefix(r.source(node), "$"), func(c rune) bool { return c >= 'A' || c == '$' })
		case *syntax.BinaryTest:
			computes = computes || node.Op >= syntax.TsEql && node.Op <= syntax.TsGtr
		case *syntax.UnaryTest:
			computes = computes || node.Op == syntax.TsVarSet || node.Op == syntax.TsRefVar
		case *syntax.SglQuoted:
			if subscriptRuns(node.Value) {
				r.flag(r.spanOf(node), Hidden, "holds an array subscript that arithmetic would run")
			}
		}
		return true
	})
	if !computes {
		return st
	}
	// Arithmetic can assign any variable and evaluates values as expressions, so it is more than a read.
	r.add(&Command{Span: r.spanOf(root), Via: r.via, Venue: Either})
	return st.forgetting()
}

func subscriptRuns(text string) bool {
	name, subscript, ok := strings.Cut(text, "[")
	subscript = subscript[:strings.LastIndex(subscript, "]")+1]
	return ok && syntax.ValidName(name) && (strings.Contains(subscript, "$(") || strings.Contains(subscript, "`"))
}

func (r *reader) substitution(node *syntax.CmdSubst, st state) {
	if node.TempFile || node.ReplyVar {
		r.flag(r.spanOf(node), Opaque, "runs a substitution in the shell itself")
	}
	for inner := range syntax.Preorder(node) {
		if _, nested := inner.(*syntax.CmdSubst); nested && inner != syntax.Node(node) && r.depth > 8 {
			break // the inner one is checked in its turn
		}
		if redirect, ok := inner.(*syntax.Redirect); ok && redirect.Hdoc != nil && endsEarly(r.source(redirect.Hdoc), redirect.Word) {
			r.flag(r.spanOf(node), Hidden, "holds a heredoc that bash may end early")
		}
	}
	r.statements(node.Stmts, st, input{})
}

// isHeredocText reports whether a word is exactly "$(cat <<'EOF' … EOF)".
func isHeredocText(word *syntax.Word) bool {
	if len(word.Parts) != 1 {
		return false
	}
	quoted, ok := word.Parts[0].(*syntax.DblQuoted)
	if !ok || len(quoted.Parts) != 1 {
		return false
	}
	substitution, ok := quoted.Parts[0].(*syntax.CmdSubst)
	if ok {
		_, ok = catText(substitution)
	}
	return ok
}

// catText returns the text of a substitution that only prints a heredoc with a quoted delimiter.
func catText(node *syntax.CmdSubst) (string, bool) {
	if len(node.Stmts) != 1 || node.Backquotes || node.TempFile || node.ReplyVar {
		return "", false
	}
	statement := node.Stmts[0]
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 || len(call.Args) != 1 || call.Args[0].Lit() != "cat" || len(statement.Redirs) != 1 || statement.Background {
		return "", false
	}
	redirect := statement.Redirs[0]
	if redirect.Op != syntax.Hdoc && redirect.Op != syntax.DashHdoc || redirect.N != nil || !quotedDelimiter(redirect) {
		return "", false
	}
	text := ""
	if redirect.Hdoc != nil {
		text = redirect.Hdoc.Lit()
	}
	return strings.TrimRight(text, "\n"), !endsEarly(text, redirect.Word)
}

func quotedDelimiter(redirect *syntax.Redirect) bool {
	return redirect.Word.Lit() == "" || strings.Contains(redirect.Word.Lit(), `\`)
}

// endsEarly reports whether some bash would end a substitution inside this heredoc and run the rest.
// bash 5 takes "EOF)" for the delimiter, and the bash 3 of macOS stops at the first unmatched parenthesis.
func endsEarly(body string, delimiter *syntax.Word) bool {
	name := unquoted(delimiter)
	for line := range strings.Lines(body) {
		if rest, ok := strings.CutPrefix(strings.TrimLeft(line, "\t"), name); ok && strings.Contains(rest, ")") {
			return true
		}
	}
	open := 0
	for i, c := range body {
		switch c {
		case '(':
			open++
		case ')':
			open--
			if open < 0 {
				return !staysText(body[i:])
			}
		}
	}
	return false
}

// staysText reports whether text would do nothing within double quotes: each pair of its own holds only plain words.
func staysText(text string) bool {
	pieces := strings.Split(text, `"`)
	for i := 1; i < len(pieces); i += 2 {
		if strings.ContainsAny(pieces[i], ";&|<>()\n#'*?[{~") || strings.Contains(pieces[i], " -") {
			return false
		}
	}
	return len(pieces)%2 == 1 && !strings.ContainsAny(text, "`$") && !strings.Contains(text, `\"`)
}
