package catalogue

// BuiltInFiles returns the text of each embedded file, by its name.
var BuiltInFiles = builtInFiles
