package adapter

import (
	"slices"
	"strings"

	"bezel/internal/jsonfile"
)

// SharedFile registers the hook for some events in a JSON file that holds other settings and other people's hooks.
func SharedFile(path, hook, agent, events string) Registration {
	return SharedFileOf(NewGroup, path, hook, agent, events)
}

// SharedFileOf is SharedFile with entries of another making.
func SharedFileOf(group func(event, command string) Group, path, hook, agent, events string) Registration {
	return Registration{
		Path: path, Restore: restoreEmpty,
		Add: func(data []byte) ([]byte, error) {
			data, err := removeHooks(data, agent, strings.Fields(events))
			if err != nil {
				return nil, err
			}
			return addHooks(data, group, Command(hook, agent), agent, strings.Fields(events))
		},
		Remove: func(data []byte) ([]byte, error) { return removeHooks(data, agent, nil) },
	}
}

// restoreEmpty puts back the empty lists that the user had for some events.
func restoreEmpty(data, original []byte) []byte {
	root, err := jsonfile.Parse(data)
	before, unreadable := jsonfile.Parse(original)
	if err != nil || unreadable != nil || !before.Get("hooks").IsObject() {
		return data
	}
	if !root.Get("hooks").Exists() && !slices.ContainsFunc(before.Get("hooks").Members(), func(m jsonfile.Member) bool { return len(m.List()) > 0 }) {
		root.Set("hooks", Object{})
	}
	for _, event := range before.Get("hooks").Members() {
		if event.IsList() && len(event.List()) == 0 && !root.Get("hooks").Get(event.Name).Exists() {
			if !root.Get("hooks").Exists() {
				root.Set("hooks", Object{})
			}
			root.Get("hooks").Set(event.Name, []any{})
		}
	}
	return root.Bytes()
}

func addHooks(data []byte, group func(event, command string) Group, command, agent string, events []string) ([]byte, error) {
	root, err := jsonfile.Parse(data)
	if err != nil {
		return nil, err
	}
	hooks := root.Get("hooks")
	if !hooks.Exists() {
		hooks = root.Set("hooks", Object{})
	} else if !hooks.IsObject() {
		return nil, hooks.Errorf(`"hooks" must be an object, in { }`)
	}
	for _, event := range events {
		groups := hooks.Get(event)
		if !groups.Exists() {
			groups = hooks.Set(event, []any{})
		} else if !groups.IsList() {
			return nil, groups.Errorf("%q must be a list, in [ ]", event)
		}
		// Codex binds its trust to a hook's position, so Bezel's goes last and stays where it is.
		if handler, _, _ := FindHandler(groups, agent); !handler.Exists() {
			groups.Append(group(event, command))
		} else if handler.Get("command").Text() != command {
			handler.Set("command", command)
		}
	}
	return root.Bytes(), nil
}

// FindHandler returns Bezel's handler in an event's list, with the places of its group and of itself.
func FindHandler(groups jsonfile.Node, agent string) (handler jsonfile.Node, group, place int) {
	places := handlers(groups, agent)
	if len(places) == 0 {
		return jsonfile.Node{}, 0, 0
	}
	group, place = places[0][0], places[0][1]
	return groups.List()[group].Get("hooks").List()[place], group, place
}

// handlers returns the places of all of Bezel's handlers in an event's list, as those of the group and within it.
func handlers(groups jsonfile.Node, agent string) (places [][2]int) {
	for i, entry := range groups.List() {
		for j, handler := range entry.Get("hooks").List() {
			if IsCommand(handler.Get("command").Text(), agent) {
				places = append(places, [2]int{i, j})
			}
		}
	}
	return places
}

// removeHooks takes out Bezel's handlers, but for the first of each event that is to be kept.
func removeHooks(data []byte, agent string, kept []string) ([]byte, error) {
	root, err := jsonfile.Parse(data)
	if err != nil {
		return nil, err
	}
	without := func(list jsonfile.Node, at int) (empty bool) {
		var others []any
		for _, element := range slices.Delete(list.List(), at, at+1) {
			others = append(others, element)
		}
		list.Arrange(others)
		return len(others) == 0
	}
	hooks, removed := root.Get("hooks"), false
	for _, event := range hooks.Members() {
		for {
			groups := hooks.Get(event.Name)
			places := handlers(groups, agent)
			if len(places) == 0 || len(places) == 1 && slices.Contains(kept, event.Name) {
				break
			}
			group, place := places[len(places)-1][0], places[len(places)-1][1]
			removed = true
			if without(groups.List()[group].Get("hooks"), place) && without(groups, group) {
				hooks.Delete(event.Name)
			}
		}
	}
	if !removed {
		return data, nil
	}
	if len(hooks.Members()) == 0 {
		root.Delete("hooks")
	}
	return root.Bytes(), nil
}
