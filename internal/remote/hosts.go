// Package remote is the way to another machine's bridge: the list of hosts, the user's own ssh, and what is said over it.
package remote

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"bezel/internal/folder"
	"bezel/internal/jsonfile"
	"bezel/internal/textfile"
)

// checkHost refuses what ssh could take for an option, or a ProxyCommand's shell for syntax.
func checkHost(host string) error {
	if !regexp.MustCompile(`^\w[\w.@:/%\[\]-]{0,200}$`).MatchString(host) {
		return fmt.Errorf("%q is not a host: give a name as ssh takes it, such as devbox, me@10.0.0.7 or ssh://me@devbox:2222", host)
	}
	return nil
}

// Hosts lists the machines to attach to.
func Hosts(dir string) ([]string, error) {
	data, err := textfile.Read(folder.Remotes(dir))
	if err != nil {
		return nil, err
	}
	_, hosts, err := parse(dir, data)
	return hosts, err
}

func parse(dir string, data []byte) (root jsonfile.Node, hosts []string, err error) {
	broken := func(err error) (jsonfile.Node, []string, error) {
		return root, nil, fmt.Errorf("%s: %w", folder.Remotes(dir), err)
	}
	root, err = jsonfile.Parse(data)
	if err != nil {
		return broken(err)
	}
	for _, member := range root.Members() {
		if member.Name != "hosts" || !member.IsList() {
			return broken(member.Errorf(`the file holds only "hosts", which is a list; it has %q`, member.Name))
		}
		for _, item := range member.List() {
			if err := checkHost(item.Text()); err != nil {
				return broken(item.Errorf("%w", err))
			}
			if !slices.Contains(hosts, item.Text()) {
				hosts = append(hosts, item.Text())
			}
		}
	}
	return root, hosts, nil
}

func change(dir string, edit func(hosts []string) ([]string, error)) error {
	data, err := textfile.Read(folder.Remotes(dir))
	if err != nil {
		return err
	}
	root, hosts, err := parse(dir, data)
	if err == nil {
		hosts, err = edit(hosts)
	}
	if err != nil {
		return err
	}
	root.Set("hosts", append([]string{}, hosts...))
	return textfile.Replace(folder.Remotes(dir), data, root.Bytes(), 0o600)
}

// Add attaches to a machine once, which starts its bridge if need be, and lists it only if that works.
func Add(ctx context.Context, dir, host string) (Hello, error) {
	host = strings.TrimSpace(host)
	link, err := Dial(ctx, dir, host)
	if err != nil {
		return Hello{}, err
	}
	link.Close()
	return link.Hello, change(dir, func(hosts []string) ([]string, error) {
		if slices.Contains(hosts, host) {
			return hosts, nil
		}
		return append(hosts, host), nil
	})
}

// Remove takes a machine off the list. Its bridge goes on running.
func Remove(dir, host string) error {
	return change(dir, func(hosts []string) ([]string, error) {
		at := slices.Index(hosts, host)
		if at < 0 {
			return nil, fmt.Errorf("%q is not among your machines; see bezel remote list", host)
		}
		return slices.Delete(hosts, at, at+1), nil
	})
}
