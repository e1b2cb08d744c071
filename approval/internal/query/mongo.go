package query

import (
	"regexp"
	"strings"
	"sync"
)

var (
	mongoDestroys = sync.OnceValue(func() *regexp.Regexp {
		const methods = `(drop\w*|delete(One|Many)|remove|findOneAndDelete|shutdownServer)`
		return regexp.MustCompile(`\.\s*` + methods + `\s*\(|\[\s*["']` + methods + `["']\s*\]|[{,]\s*["']?(drop\w*|delete(One|Many)?)["']?\s*:|updateMany\s*\(\s*\{\s*\}`)
	})
	mongoCalls = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\w*)\s*\(`) })
)

// Mongo reads the JavaScript of MongoDB's shell by the methods that it calls.
func Mongo(text string) Effect {
	const reading = `find findOne count countDocuments estimatedDocumentCount distinct aggregate sort limit skip pretty toArray explain stats
		getCollection getCollectionNames getIndexes getSiblingDB getName version serverStatus status print printjson stringify ObjectId ISODate`
	if mongoDestroys().MatchString(text) {
		return Destroys
	}
	effect := Reads
	for _, call := range mongoCalls().FindAllStringSubmatch(text, -1) {
		if is(call[1], "load require eval") {
			return Escapes
		}
		if !is(call[1], reading) {
			effect = Changes
		}
	}
	if strings.ContainsAny(text, "=`\\") || strings.Contains(text, "process") || strings.Contains(text, "$out") || strings.Contains(text, "$merge") {
		return Changes
	}
	return effect
}
