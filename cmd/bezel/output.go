package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"unicode/utf16"

	"bezel/approval/disk"
	"bezel/bridge/wire"
	"bezel/internal/visible"
)

// printJSON prints one line. JSON lets some control characters through, which are escaped here since it may reach a terminal.
func printJSON(value any) error {
	var encoded, line strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, c := range encoded.String() {
		if c == '\n' || !visible.Hidden(c) {
			line.WriteRune(c)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, c) {
			fmt.Fprintf(&line, `\u%04x`, unit)
		}
	}
	_, err := fmt.Print(line.String())
	return err
}

// say prints one line, in which an agent's text stays text.
func say(format string, args ...any) { fmt.Println(visible.Line(fmt.Sprintf(format, args...))) }

// list prints items as JSON, or as a table whose columns the header names.
func list[T any](c *cli, items []T, none, header string, row func(T) []any) error {
	if c.json {
		return printJSON(append([]T{}, items...))
	}
	if len(items) == 0 {
		say("%s", none)
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.ReplaceAll(header, " ", "\t"))
	for _, item := range items {
		var cells []string
		for _, cell := range row(item) {
			cells = append(cells, visible.Short(fmt.Sprint(cell), 2000))
		}
		fmt.Fprintln(table, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
	}
	return table.Flush()
}

// done says what came of a change.
func (c *cli) done(format string, args ...any) error {
	if c.json {
		return printJSON(wire.Result{Note: fmt.Sprintf(format, args...)})
	}
	say(format, args...)
	return nil
}

func (c *cli) tilde(path string) string {
	if relative, ok := disk.Below(c.store.Home, path); ok {
		return strings.TrimSuffix("~/"+relative, "/.")
	}
	return path
}

// place names a folder, which may be on another machine.
func (c *cli) place(host, path string) string {
	if host == "" {
		return c.tilde(path)
	}
	return onHost(host, path)
}

func onHost(host, name string) string {
	if host == "" {
		return name
	}
	return host + ":" + name
}
