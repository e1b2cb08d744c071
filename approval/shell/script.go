// Package shell reads a shell line, once, into the commands that it would run and their effects. It runs nothing.
package shell

import (
	"slices"

	"bezel/approval/paths"
)

// Limits of a line that is read. A longer or deeper one is left to its agent.
const (
	MaxLine  = 1 << 20
	MaxDepth = 200
)

// Script is a line's reading.
type Script struct {
	Commands []*Command
	Plain    bool   // one invocation, with no operator, redirection, expansion or assignment
	TooLarge string // the limit that the line is past, if any

	bug error // a panic that the reader did not mean; the line asks, and the fuzz target fails
}

// Span is a range of bytes in the line.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Class says how harmless a command is known to be.
type Class int

const (
	Acting    Class = iota // may do anything
	Structure              // does nothing of its own, as "sh -c" around a literal script
	Cd                     // moves into the tree
	ReadOnly
	SafeGit
	Harmless // changes what costs nothing to leave or to take back, as mkdir in the tree does
)

// Command is one program that the line would start, or a piece of syntax with effects of its own.
type Command struct {
	Words   []Word
	Dir     paths.Path
	Class   Class
	Effects []Effect
	Span    Span
	Via     *Command // the wrapper that starts it
	Entry   string   // the catalogue's entry by which it was read, if any
	GitVerb string   // git's subcommand
	Venue   Venue

	Suspects []*Command // what its arguments would be, should the program run them
	Trusted  bool       // its first word means the program of that name, with no variable set that could change it
	MayHarm  bool       // a word known only at run time could make it a guarded command
	Fetches  bool       // it is a plain GET
	Leaves   bool       // it is a cd out of the tree
	Sweeps   bool       // it removes all of home, the root or a tree

	Source string   // the command as typed, without redirections; empty if it means nothing apart from its line
	Stem   string   // its program and subcommand; empty if they would cover too much
	Narrow []string // spellings for allow rules, comparable with Pattern.Narrow
	Exact  []string // those of Narrow that fix all that the command does
	Wide   []string // spellings for deny and ask rules, comparable with Pattern.Wide

	Respelt [][]string // its words with the program's synonyms
}

// Has reports whether the command has an effect of that kind.
func (c *Command) Has(kind EffectKind) bool {
	return slices.ContainsFunc(c.Effects, func(e Effect) bool { return e.Kind == kind })
}

// Effect is one thing that a command does.
type Effect struct {
	Kind     EffectKind
	Path     paths.Path // for the kinds up to RemovesTree
	Text     string     // a host, or a clause that says what happens
	Grant    string     // for Remote: the destination that one answer covers, if any does
	Implied  string     // and the repository, if only git's settings name it
	Redirect bool
	Appends  bool // for Writes: what the file holds stays
	Unshown  bool // for Reads: the file is used, as a key is, so only rules have a say

	Subcommand string // for Remote and Destroys: the words that a rule must name to lift it; with none, only an exact rule does

	Takes  Takes         // for LosesWork: what is lost, where that can be told
	within *[]paths.Path // a pointer, so that effects can be compared
}

// Within returns where work is lost; with none, in all of the repository.
func (e Effect) Within() []paths.Path {
	if e.within == nil {
		return nil
	}
	return *e.within
}

// Takes says which kinds of work a command would lose.
type Takes int

const (
	Unstaged         Takes = 1 << iota // changes to tracked files
	Staged                             // and those in the index
	Untracked                          // files, but not those in an untracked folder
	UntrackedFolders                   // those too
	Ignored
	Commits      // by dropping a branch or a stash, or by moving HEAD
	Repositories // that lie untracked in the tree, which "git clean" takes only when forced twice

	Everything = Unstaged | Staged | Untracked | UntrackedFolders | Ignored
)

// EffectKind is a kind of effect.
type EffectKind int

const (
	Looks       EffectKind = iota // at names and sizes, not contents
	Reads                         // a file
	Searches                      // a file, or all within a folder
	Names                         // a path, to a program that Bezel does not know
	Writes                        // a file
	Replaces                      // a file or a folder, by a copy, a move or a link
	Removes                       // a file
	RemovesTree                   // a folder and all within it
	Contacts                      // a host
	Remote                        // changes something on a service
	LosesWork
	ReadsSecret // other than by a path
	Controls    // changes what runs later, or Bezel's policy, other than by a path
	Opaque      // has an effect that cannot be known
	Hidden      // runs commands that cannot be known
	Destroys    // data or resources outside the tree
)

// OnPath reports whether effects of this kind have a path.
func (k EffectKind) OnPath() bool { return k <= RemovesTree }

// Changes reports whether effects of this kind alter their path.
func (k EffectKind) Changes() bool { return k >= Writes && k <= RemovesTree }
