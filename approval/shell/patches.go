package shell

import (
	"strings"

	"bezel/approval/patch"
)

func unifiedPatch(c *call) { c.applyDiffs(c.args.values("-i --input")) }

// applyDiffs records the files that unified diffs change, given as files or on standard input.
func (c *call) applyDiffs(files []Word) {
	diffs, seen := []string{c.in.text}, len(files) > 0 || c.in.text != ""
	for _, file := range files {
		path := c.r.place.LocateLiteral(c.dir(), file.Text)
		text, err := c.r.place.Disk.ReadFile(path.Real)
		diffs, seen = append(diffs, string(text)), seen && err == nil && !c.r.changedEarlier(path)
	}
	if !seen || c.args.has("-d --directory") {
		c.flag(Opaque, "applies a patch whose files cannot be told")
	}
	for _, diff := range diffs {
		for line := range strings.Lines(diff) {
			for _, header := range []string{"+++ b/", "--- a/", "+++ ", "rename to ", "copy to "} {
				if name, ok := strings.CutPrefix(strings.TrimSpace(line), header); ok {
					name, _, _ = strings.Cut(name, "\t")
					c.touch(Writes, Word{Text: name})
					break
				}
			}
		}
	}
}

// applyPatch reads the command through which some agents send a "*** Begin Patch" text.
func applyPatch(c *call) {
	files, err := patch.Parse(c.in.text + c.args.operand(0))
	if err != nil {
		c.flag(Opaque, "applies a patch whose files cannot be told")
	}
	for _, file := range files {
		c.touch(Writes, Word{Text: file.Path}, Word{Text: file.MoveTo})
		if file.Action == patch.Delete {
			c.touch(Removes, Word{Text: file.Path})
		}
	}
}
