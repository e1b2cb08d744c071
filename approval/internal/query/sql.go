// Package query says what the text given to a database's client would do.
package query

import (
	"slices"
	"strings"
	"unicode"
)

// Effect is the most that a text does. The later ones are the graver.
type Effect int

// The effects.
const (
	Reads Effect = iota
	Changes
	Escapes // runs a shell command, or text from somewhere else
	Destroys
)

// SQL reads statements, and the commands of the usual clients. Dialects differ on what hides text,
// so it is read as each would, and the gravest reading stands.
func SQL(text string) Effect {
	effect := Reads
	for _, d := range []dialect{{dollars: true}, {backslashes: true, hashes: true}, {brackets: true}} {
		for _, statement := range d.statements(text) {
			effect = max(effect, statementEffect(statement))
		}
	}
	return effect
}

func statementEffect(words []string) Effect {
	switch first := words[0]; {
	case first[0] == '.' || first[0] == '\\':
		return clientEffect(words)
	case destroys(words):
		return Destroys
	case is(first, "system source") || escapes(words):
		return Escapes
	case is(first, "select show describe desc explain with table values use") && !mayChange(words):
		return Reads
	case first == "pragma" && len(words) > 1 && is(words[1], "table_info table_list index_list index_info foreign_key_list integrity_check"):
		return Reads
	}
	return Changes
}

// clientEffect reads one of psql's backslash commands or SQLite's dot commands.
func clientEffect(words []string) Effect {
	name := strings.TrimRight(words[0], "+")
	switch {
	case is(name, `.restore .drop`):
		return Destroys
	case is(name, `\! \i \ir \include \. \gexec \o \out \w \write .read .shell .system .load .output .once`) || escapes(words) || slices.Contains(words, "|") || slices.Contains(words, "`"):
		return Escapes
	case strings.HasPrefix(name, `\d`) || is(name, `\l \list \x \q \conninfo \timing .tables .schema .indexes .indices .databases .dump .mode .headers .header .width .quit .exit`):
		return Reads
	}
	return Changes
}

func destroys(words []string) bool {
	if is(words[0], "grant revoke") || words[0] == "explain" && !slices.Contains(words, "analyze") && !slices.Contains(words, "analyse") {
		return false
	}
	if is(words[0], "shutdown restore") {
		return true
	}
	for i, word := range words {
		before, after := wordAt(words, i-1), wordAt(words, i+1)
		event := is(before, "on for before after or of do key") // as in a trigger, a foreign key or a lock
		switch {
		case is(word, "drop truncate delete") && !event && after != "(" && !is(after, "not default"):
			return true
		case word == "update" && !event && setsEveryRow(words[i+1:]):
			return true
		case is(word, "reset purge") && i == 0 && is(after, "master slave replica binary"):
			return true
		case word == "replace" && before == "or" && is(after, "table database schema"), word == "overwrite" && before == "insert":
			return true
		}
	}
	return false
}

// setsEveryRow reads what follows UPDATE, for a SET with no condition of its own or with one that always holds.
func setsEveryRow(words []string) bool {
	sets, depth := false, 0
	for i, word := range words {
		switch {
		case word == "(":
			depth++
		case word == ")":
			depth--
		case depth < 0 || word == "update":
			return sets
		case depth == 0 && word == "where":
			return sets && len(words)-i <= 4 && is(strings.Join(words[i+1:], ""), "true 1 1=1")
		}
		sets = sets || word == "set"
	}
	return sets
}

// escapes finds statements that are built as text, and the ways to run a program or to reach a file.
func escapes(words []string) bool {
	for i, word := range words {
		next := wordAt(words, i+1)
		runsText := is(word, "exec execute") && i+1 < len(words) && !is(next, "function procedure on ,") ||
			word == "from" && words[0] == "prepare" || word == "program" && isQuoted(next)
		if runsText || is(word, "outfile dumpfile xp_cmdshell") || next == "(" && is(word, "readfile writefile load_file load_extension pg_read_file lo_import lo_export") {
			return true
		}
	}
	return false
}

func wordAt(words []string, i int) string {
	if i < 0 || i >= len(words) {
		return ""
	}
	return words[i]
}

// mayChange finds what makes a query more than a read: another verb, or a function that is not known to be harmless.
func mayChange(words []string) bool {
	const harmless = `select from where and or not in as on using exists any all over filter join values by when then else having with union
		count sum avg min max coalesce nullif round abs floor ceil length lower upper trim substr substring replace concat left right cast
		date datetime strftime now date_trunc extract to_char version current_database database typeof ifnull group_concat string_agg array_agg
		json_extract json_array_length json_agg row_number rank distinct pg_size_pretty pg_database_size pg_relation_size pg_total_relation_size`
	for i, word := range words {
		call := word == "(" && i > 0 && (isQuoted(words[i-1]) || isLetter(rune(words[i-1][0])))
		another := is(word, "create alter grant revoke kill backup dbcc") && wordAt(words, i-1) != "show" // SQL Server needs no semicolon
		private := word == quotedPath && is(wordAt(words, i-1), "from join table describe ,") || is(strings.TrimSuffix(word, "_"), "pg_authid pg_shadow authentication_string")
		if another || private || is(word, "insert update merge into analyze analyse set call") || call && !is(words[i-1], harmless) {
			return true
		}
	}
	return false
}

func is(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func isLetter(c rune) bool {
	return c == '_' || c > unicode.MaxASCII || unicode.IsLetter(c) || unicode.IsDigit(c)
}
