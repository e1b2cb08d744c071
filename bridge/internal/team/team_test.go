package team

import (
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"bezel/bridge/internal/actor"
	"bezel/bridge/internal/sessions"
)

func TestAPeerThatCannotBeTracedIsNoPerson(t *testing.T) {
	team := Team{Sessions: &sessions.Registry{}}
	assert.NoError(t, team.Identify(os.Getpid()).May(actor.Steer))
	for _, pid := range []int{0, -1, math.MaxInt32} {
		assert.ErrorIs(t, team.Identify(pid).May(actor.AnswerOnce), actor.ErrRefused, pid)
	}
}
