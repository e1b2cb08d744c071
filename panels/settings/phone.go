//go:build darwin || gnustep

package settings

import (
	"context"

	"github.com/progrium/darwinkit/macos/appkit"

	"bezel/internal/phone"
	"bezel/panels/kit"
)

func (w *window) phone(page kit.Canvas) func() {
	const codeSize, textWidth = 200, 440
	store := w.owner.Store
	intro := "Cards can go to the ntfy app on your phone, where you allow or deny them. " + phone.WhatLeaves
	page.Paragraph("", intro, kit.Body, kit.At(left, 18, pageWidth, 0))
	caption(page, "Server:", 96)
	server := page.Field("phone-server", phone.PublicServer, "The ntfy server", kit.At(formControl, 94, 300, 22), func(string) {})
	caption(page, "Token:", 126)
	token := page.Field("phone-token", "only if the server needs one", "The server's access token", kit.At(formControl, 124, 300, 22), func(string) {})
	status, _ := page.Paragraph("phone-status", "", kit.Body, kit.At(formControl-2, 194, pageWidth-formControl, 36))

	var shown phone.Pairing
	var buttons []appkit.Button
	buttons = []appkit.Button{
		page.Button("phone-setup", "Set Up", "Make new topics on this server, and send a test", kit.Row(formControl, 158, 108), func() {
			address, secret := server.StringValue(), token.StringValue()
			if secret == "" && address == shown.Server { // the box never shows a stored one
				secret = shown.Token
			}
			w.slowly(status, "Sending a test…", buttons, func() (string, error) {
				_, err := phone.Pair(context.Background(), store.Dir, address, secret)
				return "✓ Subscribe to this topic in the ntfy app, or scan the code. A test waits there.", err
			})
		}),
		page.Button("phone-test", "Send a Test", "Send a test to the phone", kit.Row(formControl+116, 158, 100), func() {
			pairing := shown
			w.slowly(status, "Sending a test…", buttons, func() (string, error) { return "✓ The server has taken it.", pairing.Test(context.Background()) })
		}),
		page.Button("phone-off", "Turn Off", "Forget the topics, and send nothing more", kit.Row(formControl+224, 158, 76), func() {
			status.Set("")
			w.change(func() error { return phone.Unpair(store.Dir) })
		}),
	}

	paired := kit.NewCanvas()
	page.Place(paired, "", kit.At(0, 240, pageWidth+left, 260))
	caption(paired, "Topic:", 3)
	topic := paired.Label("phone-topic", "", kit.Code, kit.At(formControl-2, 5, textWidth, 18))
	caption(paired, "Who can read it:", 34)
	readers, _ := paired.Paragraph("phone-readers", "", kit.Body, kit.At(formControl-2, 34, textWidth, 136))
	finished := paired.Checkbox("phone-finished", "Also tell me when an agent finishes", kit.At(formControl, 180, 300, 20), func(on bool) {
		w.change(func() error { return store.Set("phone_finished", on) })
	})
	drawCode := paired.QRCode("phone-code", "A QR code of the topic's address", kit.At(left+pageWidth-codeSize, 0, codeSize, codeSize))
	return func() {
		pairing, err := phone.Load(store.Dir)
		w.report(err)
		settings, _ := store.Settings() // the window's foot shows a broken file
		finished.Set(settings.PhoneFinished)
		paired.SetHidden(!pairing.On())
		buttons[0].SetTitle(map[bool]string{false: "Set Up", true: "Set Up Anew"}[pairing.On()])
		buttons[1].SetEnabled(pairing.On())
		buttons[2].SetEnabled(pairing.On() || err != nil)
		changed := pairing != shown
		shown = pairing
		if !changed || !pairing.On() {
			return
		}
		server.Set(pairing.Server)
		token.Set("")
		topic.Set(pairing.Topic)
		code, err := pairing.Code()
		w.report(err)
		drawCode(code)
		go func() {
			text := pairing.Readers(context.Background())
			kit.OnMain(func() {
				if shown == pairing {
					readers.Set(text)
				}
			})
		}()
	}
}
