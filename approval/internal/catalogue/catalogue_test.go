package catalogue_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bezel/approval"
	"bezel/approval/internal/catalogue"
	"bezel/e2e/scratch"
)

func builtIn(t *testing.T) (all []*catalogue.Entry) {
	for file, text := range catalogue.BuiltInFiles() {
		entries, err := catalogue.Parse(file, text)
		require.NoError(t, err, file)
		all = append(all, entries...)
	}
	return all
}

func TestEachNameIsDefinedOnceAndFoundWithoutParsingTheRest(t *testing.T) {
	all := builtIn(t)
	_, err := catalogue.With(all)
	require.NoError(t, err)
	for _, entry := range all {
		entry.Examples = nil
		for name := range strings.FieldsSeq(entry.Name + " " + entry.Aliases + " " + entry.Alike) {
			found, _ := catalogue.Catalogue{}.Find(name)
			assert.Equal(t, []*catalogue.Entry{entry}, found, name)
		}
	}
}

// An example is "read" if read-only shell passes it, "pass" if only full-auto does, and else names the guardrail that it trips.
func TestExamples(t *testing.T) {
	h := scratch.New(t).Furnish()
	fullAuto := h.Store.Policy(h.Shard()).Policy
	readOnly := fullAuto
	fullAuto.Mode, readOnly.Mode, readOnly.ReadOnlyShell = approval.FullAuto, approval.InGem, true
	for _, entry := range builtIn(t) {
		assert.NotEmpty(t, entry.Examples, "%s has no example", entry)
		for want, lines := range entry.Examples {
			for _, line := range lines {
				call := approval.Call{Kind: approval.Shell, Dir: h.Gem, Text: line}
				verdict, strict := fullAuto.Judge(call), readOnly.Judge(call)
				got := cmp.Or(string(verdict.Guardrail), "pass")
				if strict.Decision == approval.Allow {
					got = strings.Replace(got, "pass", "read", 1)
					assert.Equal(t, approval.Allow, verdict.Decision, line)
				}
				if got != want {
					t.Errorf("%s: %s, not %s: %s\n\t%s\n\t%s", entry, got, want, line, verdict.Reason, strict.Reason)
				}
			}
		}
	}
}

func TestAFaultInAFileIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"[acme]\ndestroy = ['a']":        `"acme.destroy" is not a key`,
		"[acme]\ndestroys = 'a'":         "line 2",
		"[acme]\notherwise = 'destroy'":  `[acme]: "otherwise" is "destroy"`,
		"[acme]\nruns = [{ skip = -1 }]": "cannot be negative",
		"[acme]\n[acme]":                 "already been defined",
		"['bin/acme']\ndestroys = ['a']": "no folder",
	} {
		_, err := catalogue.Parse("mine.toml", text)
		assert.ErrorContains(t, err, want, text)
	}
	entries, err := catalogue.Parse("mine.toml", "[acme]\n[other]\naliases = 'acme'")
	require.NoError(t, err)
	_, err = catalogue.With(entries)
	assert.ErrorContains(t, err, "acme is defined twice")
}

// BenchmarkFirstEntry is what the catalogue adds to a hook that finds no bridge. Run it with -benchtime 1x, and alone.
func BenchmarkFirstEntry(b *testing.B) {
	for b.Loop() {
		catalogue.Catalogue{}.Find("docker")
	}
}
