//go:build darwin || gnustep

package settings

import (
	"slices"
	"strings"
	"sync"

	"bezel/panels/kit"
)

func (w *window) sandbox(page kit.Canvas) func() {
	store := w.owner.Store
	caption(page, "Sandbox:", 26)
	box := page.Checkbox("sandbox", strings.TrimSuffix(sandboxNote, "."), kit.At(formControl, 25, 400, 20), func(on bool) {
		w.change(func() error { return store.Set("sandbox", on) })
	})
	const note = "They can write only in the project, temp and build caches, cannot read your credentials, and ask before they reach a new host. " +
		"What you allow yourself runs outside."
	page.Paragraph("", note, kit.Small, kit.At(formControl+20, 47, 520, 0))

	caption(page, "Allowed hosts:", 104)
	const hostsNote = "Hosts that commands may reach under Full auto, besides registries and code hosts."
	egress := w.listField(page, "egress", "registry.example.org, *.example.net", hostsNote, 104, func(hosts []string) error {
		return store.Set("egress", append([]string{}, strings.Fields(strings.Join(hosts, " "))...))
	})
	caption(page, "Also writable:", 168)
	const foldersNote = "Further folders in which confined commands may write."
	writable := w.listField(page, "sandbox-writable", "~/datasets, ~/.cache/my-tool", foldersNote, 168, func(folders []string) error {
		for _, folder := range folders {
			if _, err := store.Writable(folder); err != nil {
				return err
			}
		}
		return store.Set("sandbox_writable", folders)
	})

	caption(page, "On this machine:", 236)
	results, _ := page.Paragraph("sandbox-proof", "", kit.Body, kit.At(formControl-2, 236, 540, 110))
	test := func() {
		results.Set("Testing…")
		go func() {
			lines := w.owner.Setup.Prove().Lines()
			kit.OnMain(func() { results.Set(strings.ReplaceAll(strings.TrimSpace(strings.Join(lines, "\n")), "\n  ", "\n")) })
		}()
	}
	page.Button("sandbox-test", "Test Again", "Check that the sandbox holds on this machine", kit.Row(formControl, 336, 110), test)
	first := sync.OnceFunc(test)
	return func() {
		first()
		settings, _ := store.Settings() // the window's foot shows a broken file
		box.Set(settings.Sandbox)
		egress(settings.Egress)
		writable(settings.SandboxWritable)
	}
}

// listField adds a box for a list with commas, and returns what shows the stored one.
func (w *window) listField(page kit.Canvas, id, hint, note string, y float64, save func([]string) error) func([]string) {
	show := w.box(page, id, hint, note, kit.At(formControl, y-2, 400, 22), func(text string) error {
		items := []string{}
		for item := range strings.SplitSeq(text, ",") {
			items = append(items, strings.TrimSpace(item))
		}
		return save(slices.DeleteFunc(items, func(item string) bool { return item == "" }))
	})
	page.Label("", note, kit.Small, kit.At(formControl, y+26, 560, 16))
	return func(stored []string) { show(strings.Join(stored, ", ")) }
}
