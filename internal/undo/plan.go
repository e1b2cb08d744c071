package undo

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"bezel/internal/undo/checkpoint"
)

// Action is what an undo does at one path.
type Action string

const (
	Restore Action = "restore"
	Remove  Action = "remove"
	Leave   Action = "leave"
)

// Step is one path of a plan.
type Step struct {
	Name   string `json:"path"` // from the tree; a folder's ends in a slash
	Action Action `json:"action"`
	Note   string `json:"note,omitempty"` // why it is left, or what else to know

	path     string
	from, to checkpoint.Version
	failed   bool
}

// Plan is what an undo would do, or has done.
type Plan struct {
	Records []checkpoint.Record // the newest first
	Steps   []Step

	store *checkpoint.Store
}

// The reasons to leave a file that the user can overrule.
const (
	changedSince = "it has changed again since"
	onlyCopy     = "the call did not make it, and it may be the only copy"
)

// Prepare works out a plan from the disk as it stands. It changes nothing.
func Prepare(ctx context.Context, store *checkpoint.Store, choice Choice) (*Plan, error) {
	records, err := choice.records(store)
	if err != nil {
		return nil, err
	}
	histories := map[string][]checkpoint.Change{}
	for _, r := range records {
		for _, change := range r.Changes {
			if choice.covers(change) {
				histories[string(change.Path)] = append(histories[string(change.Path)], change)
			}
		}
	}
	p := &Plan{Records: records, store: store}
	paths := slices.Sorted(maps.Keys(histories))
	for i, now := range store.Now(ctx, paths) {
		step := Step{path: paths[i], from: now, to: now}
		if slices.Contains(choice.Paths, step.path) {
			step.to = histories[step.path][len(histories[step.path])-1].Before
		} else {
			step.goBack(histories[step.path])
		}
		p.add(step)
	}
	p.checkCopies(ctx)
	p.checkFolders()
	return p, nil
}

// goBack undoes one change after another, for as long as each is what stands there.
func (s *Step) goBack(history []checkpoint.Change) {
	for _, change := range history {
		switch {
		case s.to.Same(change.After) && change.Sole && (change.Before.Kind != checkpoint.File || change.After.Digest == ""):
			s.Note = onlyCopy
			return
		case s.to.Same(change.After) && change.Sole: // the user wants what it replaced, and the undo's own checkpoint keeps it
			s.to, s.Note = change.Before, "what is there now was moved there, and may be the only copy"
		case s.to.Same(change.After):
			s.to = change.Before
		case s.to.Same(change.Before):
		case s.to.Same(s.from):
			s.Note = changedSince
			return
		default:
			s.Note = "only as far back as a change that was made between the calls"
			return
		}
	}
}

func (p *Plan) add(step Step) {
	step.Name, step.Action = p.Records[0].Show(checkpoint.Name(step.path)), Restore
	if !step.from.HasContents() && !step.to.HasContents() && step.Note == "" {
		step.Name += "/"
	}
	switch {
	case step.from.Kind == checkpoint.Special:
		step.leave("it is not an ordinary file")
	case step.to.Same(step.from) && step.Note == "":
		return
	case step.to.Same(step.from):
		step.Action = Leave
	case step.to.Kind == checkpoint.Absent:
		step.Action = Remove
	}
	p.Steps = append(p.Steps, step)
}

func (s *Step) leave(why string) { s.Action, s.Note, s.to = Leave, why, s.from }

// contents passes on what each file that is to be restored will hold.
func (p *Plan) contents(ctx context.Context, each func(step *Step, data []byte, err error)) {
	versions := make([]checkpoint.Version, len(p.Steps))
	for i, step := range p.Steps {
		if step.Action == Restore {
			versions[i] = step.to
		}
	}
	p.store.Contents(ctx, versions, func(at int, data []byte, err error) { each(&p.Steps[at], data, err) })
}

func (p *Plan) checkCopies(ctx context.Context) {
	p.contents(ctx, func(step *Step, _ []byte, err error) {
		if err != nil {
			step.leave("it cannot be restored: " + err.Error())
			step.failed = true
		}
	})
}

// checkFolders leaves a folder that holds anything which stays.
func (p *Plan) checkFolders() {
	going := map[string]bool{}
	for i := range slices.Backward(p.Steps) {
		step := &p.Steps[i]
		if step.Action != Leave && step.from.Kind == checkpoint.Folder && step.to.Kind != checkpoint.Folder {
			entries, _ := os.ReadDir(step.path) // removing it fails later, and is named then
			if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !going[filepath.Join(step.path, entry.Name())] }) {
				step.leave("it holds other files")
			}
		}
		going[step.path] = step.Action == Remove
	}
}

// Acts reports whether the plan changes anything.
func (p *Plan) Acts() bool { return len(p.Names(Restore))+len(p.Names(Remove)) > 0 }

// Failed reports whether some file that should be restored cannot be.
func (p *Plan) Failed() bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return s.failed })
}

// Names lists the paths that get an action.
func (p *Plan) Names(action Action) []string {
	names := []string{}
	for _, step := range p.Steps {
		if step.Action == action {
			names = append(names, step.Name)
		}
	}
	return names
}
