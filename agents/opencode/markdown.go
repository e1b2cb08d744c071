package opencode

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"bezel/internal/jsonfile"
	"bezel/internal/textfile"
)

// agentFiles lists the Markdown files in a settings folder that define agents.
func agentFiles(folder string) (files []string) {
	names, _ := doublestar.Glob(os.DirFS(folder), "{agent,agents,mode,modes}/**/*.md") // the pattern is valid
	for _, name := range names {
		files = append(files, filepath.Join(folder, name))
	}
	return files
}

// frontMatter returns such a file's "permission". It parses no other key, since opencode forgives YAML errors in those.
func frontMatter(path string) (jsonfile.Node, error) {
	data, err := textfile.Read(path)
	text, found := strings.CutPrefix(string(textfile.Decode(data)), "---")
	if err != nil || !found {
		return jsonfile.Node{}, err
	}
	text, _, _ = strings.Cut(text, "\n---")
	var block strings.Builder
	inside := false
	for line := range strings.Lines(text) {
		if !strings.ContainsAny(line[:1], " \t\r\n#}") {
			inside = strings.HasPrefix(strings.TrimLeft(line, `"'`), "permission")
		}
		if inside {
			block.WriteString(line)
		}
	}
	var matter struct{ Permission any }
	err = yaml.Unmarshal([]byte(block.String()), &matter)
	if err == nil {
		data, err = json.Marshal(matter)
	}
	if err != nil {
		return jsonfile.Node{}, fmt.Errorf("%s: %w", path, err)
	}
	root, err := jsonfile.Parse(data)
	return root.Get("Permission"), err
}
