// Package catalogue holds what Bezel knows of programs, as data. docs/programs.md describes the format.
package catalogue

import (
	"fmt"
	"slices"
	"strings"
)

// Entry describes one program. Lists of names and of options are separated by spaces.
type Entry struct {
	Name string `toml:"-"`
	File string `toml:"-"`

	Aliases   string // other names of the same program
	Alike     string // other programs that are read in the same way
	Versioned bool   // its name may end in a version, as python3.12 does
	Project   bool   // it runs the project's code, so a copy of it in the tree adds no power
	Routine   bool   // it acts, but a rule that names just the program is fair
	Code      string // the Go function that says what the fields cannot
	Sandbox   Venue

	Options
	Operands Role
	Leading  int    // operands that come before those, such as grep's pattern
	Replaces string // options that stand in for the leading ones
	Synonyms []Synonyms

	Subcommands
	Runs      []Run
	Tasks     Pattern // the subcommand that runs one of the project's scripts
	Shorthand string  // the scripts that run without it; "*" for all that are no subcommand

	Language   Language
	Queries    string // options whose value is text in that language
	QueryFiles string `toml:"query-files"`

	Examples map[string][]string // by verdict
}

// Options sorts a program's options by what their values are.
type Options struct {
	InOrder bool `toml:"in-order"` // the first operand ends the options
	OneDash bool `toml:"one-dash"` // "-json" is one option, not four

	Flags    string // no value
	Values   string // only text
	Attached string // short ones whose optional value must be attached
	Inputs   string // a file that it reads
	Keys     string // a credential that it uses and does not show
	Outputs  string // a file that it writes
	Guessed  string // perhaps a path
	Aims     string // a pattern of files to read
	Folders  string // the folder that it works in
	Hosts    string // a host or a URL
	Mounts   string // SOURCE:TARGET, where only the source is on this machine
	Commands string // a shell line that it runs

	Acts  string // those with which it does more than read
	Aside string // those that add no power, so that a rule need not name them
}

// Run is a way in which a program runs another.
type Run struct {
	After   Pattern // the subcommand, if it takes one
	From    string  // the word that the command follows, where nothing else marks its start
	Skip    int     // the program's own operands before the command
	Flags   string  // options beyond the entry's
	Values  string
	Program string // the command's first word, where the line leaves it out
	Text    string // "joined" if the words are one shell line, "each" if each is one
	Inside  bool   // it runs in a container or on another machine
	Adds    string // "nothing", or "project" if it only runs the project's code besides
}

// Role is what a program's operands are. With none they are taken for paths and URLs wherever they look like them.
type Role string

// The roles.
const (
	Text     Role = "text"
	Names    Role = "names" // of things on a service, which may look like paths
	Looked   Role = "looked"
	Read     Role = "read"
	Searched Role = "searched"
	Written  Role = "written"
	Removed  Role = "removed"
	Trees    Role = "trees" // removed with all in them
	Queried  Role = "queries"
)

// Venue is where a program runs while the sandbox is on. With none it is confined, unless it only reads.
type Venue string

// The venues.
const (
	Either        Venue = "either" // it runs no code but its own
	RatherOutside Venue = "rather-outside"
	Outside       Venue = "outside"
)

// Language is what a client's queries are written in.
type Language string

// The languages.
const (
	SQL       Language = "sql"
	Mongo     Language = "mongo"
	Arguments Language = "arguments" // each line is what its command line could hold
)

// Synonyms are spellings with one meaning, as in "install|i" or, within one subcommand, "commit: -n|--no-verify".
type Synonyms string

// Split returns the subcommand, if any, and the spellings.
func (s Synonyms) Split() (within string, spellings []string) {
	within, list, scoped := strings.Cut(string(s), ": ")
	if !scoped {
		within, list = "", within
	}
	return within, strings.Split(list, "|")
}

// String names the entry and its file.
func (e *Entry) String() string { return e.Name + ", in " + e.File }

// IsAlias reports whether a name is another name of this very program.
func (e *Entry) IsAlias(name string) bool { return slices.Contains(strings.Fields(e.Aliases), name) }

func (e *Entry) names() []string { return strings.Fields(e.Name + " " + e.Aliases + " " + e.Alike) }

func (e *Entry) validate() error {
	for _, name := range e.names() {
		if strings.Contains(name, "/") {
			return fmt.Errorf("%q must be a program's name, with no folder", name)
		}
	}
	problems := []error{
		oneOf("operands", e.Operands, Text, Names, Looked, Read, Searched, Written, Removed, Trees, Queried),
		oneOf("sandbox", e.Sandbox, Either, RatherOutside, Outside),
		oneOf("language", e.Language, SQL, Mongo, Arguments),
		oneOf("otherwise", e.Otherwise, Reads, Changes, Secret, Remote, Destroys, Loses, Controls, Machine),
	}
	if e.Leading < 0 || slices.ContainsFunc(e.Runs, func(run Run) bool { return run.Skip < 0 }) {
		return fmt.Errorf("%q and %q count operands, so they cannot be negative", "leading", "skip")
	}
	for _, run := range e.Runs {
		problems = append(problems, oneOf("text", run.Text, "joined", "each"), oneOf("adds", run.Adds, "nothing", "project"))
	}
	for _, problem := range problems {
		if problem != nil {
			return problem
		}
	}
	return nil
}

func oneOf[T ~string](key string, value T, choices ...T) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("%q is %q, and must be one of %q", key, value, choices)
}
