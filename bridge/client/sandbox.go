package client

import (
	"context"
	"encoding/json"

	"bezel/bridge/wire"
)

// Permit asks about a confined command's connection, and waits for as long as its card does.
func (c Client) Permit(connection wire.Connection) (permit wire.Permit, err error) {
	stream, err := Connection{Client: c}.open(context.Background(), ofAHook, "POST", "/v1/sandbox/connections", connection)
	if err != nil {
		return permit, err
	}
	defer stream.Close()
	if json.NewDecoder(stream).Decode(&permit) != nil {
		return permit, errEnded
	}
	return permit, nil
}

// Warn passes on something that the user must hear about a confined command.
func (c Client) Warn(breach wire.Breach) error { return c.do("POST", "/v1/sandbox/breaches", breach) }
