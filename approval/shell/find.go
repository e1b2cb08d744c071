package shell

import (
	"slices"
	"strings"
)

const (
	findTests = `-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -type -xtype -size -perm -user -group
		-maxdepth -mindepth -mtime -mmin -ctime -cmin -atime -amin -newer -newermt -links -inum -samefile -printf`
	findFlags = `( ) ! , -not -o -or -a -and -print -print0 -prune -quit -ls -empty -depth -xdev -mount -follow -true -false
		-executable -readable -writable -nouser -daystart`
)

func find(c *call) {
	words := c.Words[1:]
	for len(words) > 0 && among("-H -L -P -E -s -x", words[0].Text) {
		words = words[1:]
	}
	count := slices.IndexFunc(words, func(w Word) bool { return strings.HasPrefix(w.Text, "-") || among("( !", w.Text) })
	if count < 0 {
		count = len(words)
	}
	roots := words[:count]
	if count == 0 {
		roots = []Word{{Text: "."}}
	}
	c.touch(Looks, roots...)
	c.Class, c.stem = ReadOnly, 1
	var patterns []Word
	for rest := words[count:]; len(rest) > 0; rest = rest[1:] {
		switch name := rest[0].Text; {
		case among(findFlags, name):
			continue
		case among(findTests, name) && len(rest) > 1 && !rest[1].splits:
			rest = rest[1:]
			if strings.HasSuffix(name, "name") || strings.HasSuffix(name, "path") {
				patterns = append(patterns, rest[0])
			}
			continue
		case name == "-delete":
			c.flag(LosesWork, "deletes what it finds")
		case among("-fprint -fprint0 -fprintf -fls", name) && len(rest) > 1:
			rest = rest[1:]
			c.touch(Writes, rest[0])
		case among("-exec -execdir -ok -okdir", name):
			end := 1
			for end < len(rest) && rest[end].Text != ";" && (rest[end].Text != "+" || rest[end-1].Text != "{}") {
				end++
			}
			c.aim(patterns...)
			findRuns(c, rest[1:end], roots, strings.HasSuffix(name, "dir"))
			rest = rest[min(end, len(rest)-1):]
			c.stem = 0
			continue // the command is judged by itself
		case !rest[0].known():
			c.flag(Opaque, "gives find an expression that is known only at run time")
		}
		c.Class, c.stem = Acting, 0
	}
}

// findRuns reads the command of an -exec. It stands on its own in the line, so a rule for find does not cover it.
func findRuns(c *call, command, roots []Word, elsewhere bool) {
	st := c.st
	if elsewhere {
		st = st.in("")
	}
	for _, root := range roots {
		words := slices.Clone(command)
		for i, word := range words {
			if strings.Contains(word.Text, "{}") {
				words[i].Text, words[i].listed = strings.ReplaceAll(word.Text, "{}", root.Text+"/…"), true
			}
		}
		c.touch(Searches, root)
		c.start(words, st, c.Via, nil)
	}
}
