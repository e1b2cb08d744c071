package undo

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"bezel/approval"
	"bezel/approval/disk"
	"bezel/internal/undo/checkpoint"
)

// apply carries the plan out, after a checkpoint of its own, whose record it returns. A step that fails becomes one that leaves its path.
func (p *Plan) apply(ctx context.Context) (checkpoint.Record, error) {
	release, err := p.store.Hold()
	if err != nil {
		return checkpoint.Record{}, err
	}
	defer release()
	var paths []string
	for _, step := range p.Steps {
		paths = append(paths, step.path)
	}
	for i, now := range p.store.Now(ctx, paths) {
		if step := &p.Steps[i]; step.Action != Leave && !now.Same(step.from) {
			step.leave("it has changed since the preview")
		}
	}
	open := p.store.Begin(ctx, p.call(), approval.Footprint{Changes: paths})
	if trouble := open.Trouble(); trouble != "" {
		open.Drop()
		return checkpoint.Record{}, errors.New("nothing was undone, since the files as they stand cannot be kept: " + trouble)
	}
	p.each(slices.Backward(p.Steps), (*Step).clear)
	p.each(slices.All(p.Steps), (*Step).make)
	p.contents(ctx, func(step *Step, data []byte, err error) {
		if err == nil {
			err = step.write(data)
		}
		step.check(err)
	})
	p.each(slices.Backward(p.Steps), (*Step).setMode)
	return open.Finish(ctx, checkpoint.Reported)
}

func (p *Plan) call() checkpoint.Call {
	call := checkpoint.Call{Gem: p.Records[0].Gem, Tree: p.Records[0].Tree, Tool: "undo"}
	var ids []string
	for _, r := range slices.Backward(p.Records) {
		ids, call.Undoes = append(ids, strconv.Itoa(r.ID)), append(call.Undoes, r.ID)
	}
	call.Target = "undo of " + checkpoint.Some(ids)
	return call
}

func (p *Plan) each(order iter.Seq2[int, Step], do func(*Step) error) {
	for i := range order {
		if step := &p.Steps[i]; step.Action != Leave {
			step.check(do(step))
		}
	}
}

func (s *Step) check(err error) {
	if err != nil {
		s.leave("it failed: " + err.Error())
		s.failed = true
	}
}

// reach makes the folders on the way. It goes through no link, which could lead anywhere.
func (s *Step) reach() error {
	dir := filepath.Dir(s.path)
	if disk.Real(disk.OS{}, dir) != dir {
		return errors.New("a folder on the way to it is now a link")
	}
	return os.MkdirAll(dir, 0o755)
}

// clear removes what cannot be replaced in one step.
func (s *Step) clear() error {
	replaced := s.from.HasContents() && s.to.Kind == checkpoint.File || s.from.Kind == checkpoint.Folder && s.to.Kind == checkpoint.Folder
	if s.from.Kind == checkpoint.Absent || replaced {
		return nil
	}
	return os.Remove(s.path)
}

// make makes a folder or a link. A folder gets its own mode last, since that may shut its files out.
func (s *Step) make() error {
	if s.to.Kind != checkpoint.Link && (s.to.Kind != checkpoint.Folder || s.from.Kind == checkpoint.Folder) {
		return nil
	}
	if err := s.reach(); err != nil {
		return err
	}
	if s.to.Kind == checkpoint.Link {
		return os.Symlink(string(s.to.Target), s.path)
	}
	return os.Mkdir(s.path, 0o700)
}

func (s *Step) write(data []byte) error {
	if err := s.reach(); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(s.path), ".bezel-undo-") // renameio's name would be too long for some files
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := cmp.Or(err, file.Chmod(s.to.Mode), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), s.path)
}

func (s *Step) setMode() error {
	if s.to.Kind != checkpoint.Folder {
		return nil
	}
	return os.Chmod(s.path, s.to.Mode)
}
