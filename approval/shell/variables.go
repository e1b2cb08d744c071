package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"bezel/approval/paths"
)

// inertVariables change how a program talks or what it builds for, never which code it loads.
const inertVariables = `CI NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE TERM COLUMNS LINES TZ LANG LANGUAGE LC_ALL LC_CTYPE LC_COLLATE
	LC_MESSAGES DEBUG VERBOSE LOG_LEVEL CGO_ENABLED GOOS GOARCH GOARM GOMAXPROCS GO111MODULE GOTRACEBACK NODE_ENV NODE_NO_WARNINGS
	RUST_BACKTRACE RUST_LOG CARGO_TERM_COLOR CARGO_INCREMENTAL PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONHASHSEED PYTHONUTF8
	PYTHONIOENCODING RAILS_ENV`

// privateVariable reports whether setting a shell variable, unexported, cannot change what later commands do.
// An upper-case one may be exported already, and zsh ties some lower-case ones to them.
func privateVariable(name string) bool {
	return among(inertVariables, name) || name == strings.ToLower(name) && !strings.HasSuffix(name, "path") &&
		!strings.HasSuffix(name, "_proxy") && !strings.HasPrefix(name, "npm_") && !among("aliases commands functions options histchars", name)
}

// variableEffects flags a variable that makes a shell, the loader or git run other code than the line shows.
func variableEffects(name string, value Word) []Effect {
	if paths.ControlVariable(name) {
		return []Effect{{Kind: Controls, Text: "sets " + name + ", which changes what an agent may do unasked"}}
	}
	hijacks := among(`IFS CDPATH cdpath GLOBIGNORE BASH_ENV ENV ZDOTDIR SHELLOPTS BASHOPTS PS4 PROMPT_COMMAND LD_PRELOAD LD_AUDIT
		DYLD_INSERT_LIBRARIES GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_EXEC_PATH GIT_TEMPLATE_DIR GH_REPO GH_HOST PWD`, name) ||
		strings.HasPrefix(name, "GIT_CONFIG") && value.Text != "/dev/null" || strings.HasPrefix(name, "BEZEL_")
	namesProgram := among(`GIT_SSH GIT_SSH_COMMAND GIT_EXTERNAL_DIFF GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_PAGER GIT_ASKPASS
		GIT_PROXY_COMMAND PAGER GH_PAGER EDITOR VISUAL`, name) && value.Text != "" && !among("true : cat", value.Text)
	if name == "ENV" && !strings.ContainsAny(value.Text, "/."+Unknown) || !hijacks && !namesProgram {
		return nil
	}
	return []Effect{{Kind: Opaque, Text: "sets " + name + ", which changes what runs"}}
}

// assignment is one NAME=value.
type assignment struct {
	name  string
	value Word
}

func (r *reader) assignment(node *syntax.Assign, st state) assignment {
	if node.Name == nil {
		return assignment{name: Unknown, value: Word{Text: Unknown, source: r.source(node), dynamic: true}}
	}
	value := r.value(node.Value, st, st.dirs[0])
	differs := func(dir string) bool { return value.dynamic && r.value(node.Value, st, dir).Text != value.Text }
	if node.Append || node.Naked || node.Array != nil || node.Index != nil || slices.ContainsFunc(st.dirs[1:], differs) {
		value.Text = Unknown
	}
	value.source, value.narrow = r.source(node), narrowAssign(r.text, node)
	return assignment{node.Name.Value, value}
}

// assign notes what setting a variable does. One that a program will see may name a path for it.
func (c *call) assign(a assignment, exported bool) {
	if a.name == Unknown || subscriptRuns(a.value.Text) {
		c.flag(Hidden, "assigns something that the shell may run")
	}
	if a.value.secret != "" {
		c.flag(ReadsSecret, "reads the secret in $"+a.value.secret)
	}
	if a.name != "IFS" || len(c.Words) == 0 || c.Words[0].Text != "read" {
		c.Effects = append(c.Effects, variableEffects(a.name, a.value)...)
	}
	if len(c.Words) == 0 && (variableVenue(a.name) == Inside || exported && !among(inertVariables, a.name)) {
		c.Venue = Inside
	}
	const servers = "http_proxy https_proxy all_proxy pghost pghostaddr mysql_host mariadb_host docker_host db_host database_host redis_host"
	if exported && among(servers, strings.ToLower(a.name)) {
		c.contactServer(a.value)
	} else if exported && a.name != "PATH" && a.value.known() {
		c.guess(a.value)
	}
}

// assignments reads "A=1 B=2" with no command, or the arguments of export and its like.
func (r *reader) assignments(node syntax.Node, keyword string, list []*syntax.Assign, st state) state {
	c := r.newCall(&Command{Span: r.spanOf(node), Via: r.via, Class: Structure, Venue: Either}, st, input{})
	spelling := []Word{{source: keyword, narrow: keyword}}
	if keyword != "" && !slices.ContainsFunc(list, func(a *syntax.Assign) bool { return a.Name != nil }) {
		c.flag(ReadsSecret, "prints the environment, with any secrets in it")
	}
	for _, item := range list {
		st = r.embedded(item, st)
		a := r.assignment(item, st)
		c.assign(a, keyword == "export")
		if item.Index != nil || !among(inertVariables, a.name) && (keyword != "" || !privateVariable(a.name)) {
			c.Class = Acting
		}
		if !item.Naked {
			st = st.with(a.name, a.value)
		}
		spelling = append(spelling, a.value)
	}
	c.spell(spelling)
	c.Wide = []string{wideText(r.source(node))}
	r.add(c.Command)
	return st
}

func (r *reader) declaration(node *syntax.DeclClause, st state) state {
	st = r.assignments(node, node.Variant.Value, node.Args, st)
	if node.Variant.Value == "export" {
		return st
	}
	return st.forgetting() // a reference or an attribute changes what a later assignment does
}
