package tour

import (
	"context"
	"os"
	"os/exec"
	"time"

	"bezel/bridge/client"
)

// StartApp runs the app on the scratch home, and returns once its bridge answers.
func (t *Tour) StartApp(program string, args ...string) (quit func(), err error) {
	ctx, kill := context.WithCancel(context.Background())
	app := exec.CommandContext(ctx, program, args...)
	app.Env, app.Stderr = t.Env(), os.Stderr
	quit = func() {
		kill()
		_ = app.Wait() // it was killed
	}
	err = app.Start()
	for deadline := time.Now().Add(20 * time.Second); err == nil; time.Sleep(100 * time.Millisecond) {
		if _, down := (client.Client{Dir: t.Store.Dir}).State(); down == nil {
			return quit, nil
		} else if time.Now().After(deadline) {
			err = down
		}
	}
	quit()
	return nil, err
}
