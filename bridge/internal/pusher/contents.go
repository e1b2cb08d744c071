package pusher

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"bezel/approval"
	"bezel/bridge/wire"
)

const leftOut = "[left out]"

// withoutContents returns a call's target less anything that is, or may become, a file's contents, and whether it had none.
func withoutContents(call approval.Call) (text string, whole bool) {
	switch {
	case call.Kind == approval.Shell:
		return commandAlone(call.Text)
	case call.Kind == approval.Proposal:
		heading, _, _ := strings.Cut(strings.TrimSpace(call.Text), "\n")
		return strings.TrimLeft(heading, "# "), false
	case call.Kind == wire.GitHooks:
		return "git's hooks or settings have changed", false
	case call.Kind == approval.Write || call.Kind == approval.Read:
		return fileNames(call.Files), len(call.Files) > 0
	case call.Text == "" && len(call.Input) > 0 && len(call.Questions) == 0:
		return argumentsAlone(call.Input)
	}
	return call.Target(), true
}

func fileNames(files []approval.File) string {
	var names []string
	for _, file := range files {
		switch {
		case file.Delete:
			names = append(names, "delete "+file.Path)
		case file.MoveTo != "":
			names = append(names, file.Path+" → "+file.MoveTo)
		default:
			names = append(names, strings.TrimSpace(file.Path+" "+file.Glob))
		}
	}
	return cmp.Or(strings.Join(names, ", "), leftOut)
}

// argumentsAlone leaves out a tool's arguments that are named as contents are, or have several lines.
func argumentsAlone(input json.RawMessage) (text string, whole bool) {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(input, &fields) // anything but an object then has none
	whole = fields != nil
	for name, value := range fields {
		lower := strings.ToLower(name + " " + string(value))
		holds := func(word string) bool {
			return strings.Contains(strings.ToLower(name), word) || strings.Contains(lower, word+`":`)
		}
		if strings.Contains(lower, `\n`) || slices.ContainsFunc(strings.Fields("content contents patch diff edits file_text filetext new_str old_str new_string old_string newtext oldtext base64"), holds) {
			fields[name], whole = json.RawMessage(`"`+leftOut+`"`), false
		}
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(fields) // they have just been decoded
	return strings.TrimSpace(encoded.String()), whole
}

// commandAlone leaves out here-documents, and what echo and printf write to a file. Git's and gh's messages stay.
func commandAlone(line string) (text string, whole bool) {
	const mostParsed = 1 << 13 // nesting makes the work quadratic
	if len(line) > mostParsed {
		return opening(line[:mostParsed]), false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		text = opening(line)
		return text, text == line
	}
	var omitted []syntax.Node
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.Stmt:
			omitted = append(omitted, written(node, file)...)
		case *syntax.BinaryCmd:
			if (node.Op == syntax.Pipe || node.Op == syntax.PipeAll) && (slices.Contains(wordsOf(node.Y), "tee") || toFile(node.Y)) {
				omitted = append(omitted, printed(node.X)...)
			}
		}
	}
	slices.SortFunc(omitted, func(a, b syntax.Node) int { return cmp.Compare(a.Pos().Offset(), b.Pos().Offset()) })
	at := 0
	for _, node := range omitted {
		if start := int(node.Pos().Offset()); start >= at {
			text += line[at:start] + leftOut
		}
		at = max(at, min(int(node.End().Offset()), len(line)))
	}
	return text + line[at:], len(omitted) == 0
}

// opening is for a command that is not parsed: its first line, as far as anything that could be written to a file.
func opening(line string) string {
	first, _, _ := strings.Cut(line, "\n")
	return regexp.MustCompile(`(\becho\b|\bprintf\b|<<<).+`).ReplaceAllString(first, "$1 "+leftOut)
}

func written(statement *syntax.Stmt, file *syntax.File) (parts []syntax.Node) {
	for _, redirect := range statement.Redirs {
		switch {
		case redirect.Hdoc != nil && (toFile(statement) || !inMessage(statement, file)):
			parts = append(parts, redirect.Hdoc)
		case redirect.Op == syntax.WordHdoc:
			parts = append(parts, redirect.Word)
		}
	}
	if toFile(statement) {
		parts = append(parts, printed(statement)...)
	}
	return parts
}

// inMessage reports whether a statement stands in an argument of git or gh, as in -m "$(cat <<EOF …)".
func inMessage(statement *syntax.Stmt, file *syntax.File) bool {
	for node := range syntax.Preorder(file) {
		call, isCall := node.(*syntax.CallExpr)
		if isCall && len(call.Args) > 0 && slices.Contains([]string{"git", "gh"}, call.Args[0].Lit()) &&
			statement.Pos().After(call.Pos()) && call.End().After(statement.Pos()) {
			return true
		}
	}
	return false
}

func toFile(statement *syntax.Stmt) bool {
	return slices.ContainsFunc(statement.Redirs, func(r *syntax.Redirect) bool {
		writes := slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll}, r.Op)
		return writes && (r.N == nil || r.N.Value == "1") && path.Dir(r.Word.Lit()) != "/dev"
	})
}

func wordsOf(statement *syntax.Stmt) (words []string) {
	if call, isCall := statement.Cmd.(*syntax.CallExpr); isCall {
		for _, word := range call.Args {
			words = append(words, path.Base(word.Lit()))
		}
	}
	return words
}

// printed returns the arguments of each echo and printf in a statement.
func printed(statement *syntax.Stmt) (arguments []syntax.Node) {
	for node := range syntax.Preorder(statement) {
		call, isCall := node.(*syntax.CallExpr)
		if isCall && len(call.Args) > 1 && slices.Contains([]string{"echo", "printf"}, path.Base(call.Args[0].Lit())) {
			arguments = append(arguments, &syntax.CallExpr{Args: call.Args[1:]})
		}
	}
	return arguments
}
