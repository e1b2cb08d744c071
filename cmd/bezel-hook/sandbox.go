package main

import (
	"fmt"
	"os"

	"bezel/gems"
	"bezel/internal/sandbox"
	"bezel/internal/warden"
)

// playRole does the hook's other job, in the sandbox, and returns the exit code.
func playRole(args []string) int {
	if len(args) != 3 || args[0] != "wrap" {
		return sandbox.Main(args, warden.Of)
	}
	err := printWrapper(args[1], args[2])
	if err != nil {
		fmt.Fprintln(os.Stderr, "bezel-hook:", err)
		return 1
	}
	return 0
}

// printWrapper leaves an agent's shell alone where the sandbox is off.
func printWrapper(dir, shell string) error {
	store, err := gems.Open()
	if err != nil || !store.Policy(gems.Shard{Gem: store.Find(dir), Dir: dir}).Sandbox {
		return err
	}
	wrapper, err := sandbox.Wrap(store.Dir, shell)
	if err == nil {
		fmt.Println(wrapper)
	}
	return err
}
