package phone

import (
	"context"
	"strings"

	"github.com/skip2/go-qrcode"
)

// WhatLeaves is said before there is a pairing, and with each.
const WhatLeaves = "While you are away, each request leaves this machine: the names of its project, machine and agent, what the agent says it is for, " +
	"and the command, path or URL. Secrets that Bezel recognises are redacted, and files' contents are left out."

// Private reports whether only those with a token can read the pushes.
func (p Pairing) Private(ctx context.Context) (bool, error) {
	if p.Token == "" {
		return false, nil
	}
	return p.Ntfy().Closed(ctx, p.Topic)
}

// Readers says who could read the pushes, and what they could do.
func (p Pairing) Readers(ctx context.Context) string {
	private, _ := p.Private(ctx) // in doubt, it is not
	text := "Whoever runs " + p.Server + " can read it, as can Apple's or Google's push service. "
	if private {
		text += "So can each account that the server lets read the topic, and such an account can allow or deny any call."
	} else {
		text += "So can anyone who learns the topic, and they could answer too. Sensitive and destructive calls therefore get no Allow button."
	}
	if p.SignedReplies {
		text += " The buttons carry your token, so use an account that has only Bezel's topics."
	}
	if strings.HasPrefix(p.Server, "http:") {
		text += " This address is not encrypted, so the network between can read all of it too."
	}
	return text
}

// Code returns the QR code of the topic's page, row by row with its margin. True is dark.
func (p Pairing) Code() ([][]bool, error) {
	code, err := qrcode.New(p.Address(), qrcode.Low)
	if err != nil {
		return nil, err
	}
	return code.Bitmap(), nil
}
