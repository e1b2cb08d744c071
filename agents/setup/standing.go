package setup

import (
	"cmp"
	"strings"

	"bezel/agents/adapter"
)

// Standing is an agent's connection in brief: a state, its reason, and the one thing to do about it.
type Standing struct{ State, Reason, Action string }

// The actions. Repair connects again.
const (
	Connect    = "Connect"
	Repair     = "Repair"
	Disconnect = "Disconnect"
)

// Standing goes by the files alone; Examine makes a round trip too.
func (s Setup) Standing(agent adapter.Adapter) Standing {
	connected, err := s.Connected(agent)
	switch {
	case err != nil:
		return Standing{"✗ Has a broken file", err.Error(), Connect}
	case !connected && !s.Found(agent):
		return Standing{"Not found", "neither its program nor its settings are on this machine", Connect}
	case !connected && agent.OptIn != "":
		return Standing{"Not connected", "if you connect it, mind that " + agent.OptIn, Connect}
	case !connected:
		return Standing{"Not connected", "Bezel sees none of its calls", Connect}
	}
	fault, silenced := s.Silenced(agent)
	switch {
	case silenced && strings.HasPrefix(fault.Fix, "bezel install"):
		return Standing{"✗ Hook not running", fault.Text, Repair}
	case silenced:
		return Standing{"✗ Hook not running", fault.Text + ". Run `" + fault.Fix + "` in a terminal", Disconnect}
	}
	reach := ""
	for _, finding := range agent.Inspect(s.Env) { // the last says which calls come to Bezel
		reach = finding.Text
	}
	return Standing{"✓ Connected", cmp.Or(reach, limits(agent.Abilities)), Disconnect}
}
