package approval

import (
	"cmp"
	"slices"
	"strings"
)

// Grant is something that the user can allow for the rest of a session. The zero Grant covers nothing.
type Grant struct {
	kind grantKind
	of   string // the program, path, host or tool, for the kinds that have one
}

type grantKind int

const (
	anyRead grantKind = iota + 1
	anyTreeWrite
	anyWebSearch
	anyCommandOutsideProject
	reading
	writing
	deleting
	naming
	searching
	running
	using
	contacting
	fetching
	changingService
)

var grantWords = [...]string{
	anyRead: "reads", anyTreeWrite: "writes inside the tree", anyWebSearch: "web searches",
	anyCommandOutsideProject: "commands outside a project",

	reading: "reading ", writing: "writing ", deleting: "deleting ", naming: "naming ", searching: "searching ",
	running: "running ", using: "using ", contacting: "contacting ", fetching: "fetching from ", changingService: "",
}

// String says what the grant covers, as a card does.
func (g Grant) String() string { return grantWords[g.kind] + g.of }

func (p Policy) granted(grant Grant) bool {
	return grant != Grant{} && (slices.Contains(p.Granted, grant) || slices.Contains(p.Grants, grant.String()))
}

// missing returns, in the order of their words, the grants in a list that the policy lacks.
func (p Policy) missing(list []Grant) []Grant {
	list = slices.DeleteFunc(slices.Clone(list), func(g Grant) bool { return g == Grant{} || p.granted(g) })
	slices.SortFunc(list, func(a, b Grant) int {
		return cmp.Or(strings.Compare(a.String(), b.String()), int(a.kind-b.kind))
	})
	return slices.Compact(list)
}
