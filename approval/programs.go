package approval

import (
	"errors"
	"slices"

	"bezel/approval/internal/catalogue"
)

// Programs is one file of a user's own entries for the catalogue of programs.
type Programs struct{ entries []*catalogue.Entry }

// ParsePrograms reads such a file. Its name is what a verdict gives as an entry's origin.
func ParsePrograms(name, text string) (Programs, error) {
	entries, err := catalogue.Parse(name, text)
	if slices.ContainsFunc(entries, func(e *catalogue.Entry) bool { return e.Code != "" }) {
		return Programs{}, errors.New(`"code" is only for Bezel's own entries`)
	}
	return Programs{entries}, err
}

// Empty reports whether the file has no entry.
func (p Programs) Empty() bool { return len(p.entries) == 0 }

// UsePrograms has the policy know a user's entries. Where two have one name, which is an error, the first stands.
func (p *Policy) UsePrograms(files []Programs) (err error) {
	var all []*catalogue.Entry
	for _, file := range files {
		all = append(all, file.entries...)
	}
	p.programs, err = catalogue.With(all)
	return err
}
