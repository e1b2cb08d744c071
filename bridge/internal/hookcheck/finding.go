package hookcheck

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bezel/agents/adapter"
	"bezel/approval"
	"bezel/approval/disk"
	"bezel/bridge/history"
	"bezel/bridge/internal/actor"
	"bezel/bridge/internal/board"
	"bezel/bridge/internal/saved"
	"bezel/bridge/internal/sessions"
	"bezel/bridge/wire"
	"bezel/gems/githooks"
)

// finding is a change that waits for Undo or Keep. Its card outlives its session, since the hooks do.
type finding struct {
	*gem
	session *sessions.Session
	folder  saved.Folder
	report  githooks.Report
	file    string
}

// raise puts up a card for a change or, with nobody to ask, undoes it.
func (g *gem) raise(b *baseline, report githooks.Report) {
	recorded := strings.HasSuffix(b.file, foundSuffix)
	f := &finding{gem: g, session: b.session, folder: b.folder, report: report, file: markFound(b.file)}
	b.file = ""
	request := f.request(b.who())
	entry := history.Entry{Outcome: history.Found, By: history.ByPolicy, Reason: request.Reason}
	summary := request.Reason + " (" + strings.Join(report.Changes, "; ") + "): "
	if !b.earlier && !g.hub.Viewed() {
		note, err := f.undo()
		if err == nil {
			entry.Outcome, entry.Reason = history.Denied, "with nobody to ask, "+note
			g.alert(f.session, summary+entry.Reason)
			g.board.Record(f.session, request.Origin, *request.Call, entry)
			discard(f.file)
			return
		}
		entry.Reason += "; " + err.Error()
	}
	if !g.hub.Viewed() {
		g.alert(f.session, entry.Reason+" ("+strings.Join(report.Changes, "; ")+"); it waits for your answer, see bezel pending")
	}
	g.mu.Lock()
	g.findings[f] = true
	g.mu.Unlock()
	if !recorded {
		g.board.Record(f.session, request.Origin, *request.Call, entry)
	}
	g.board.Add(board.Card{Resolver: f, Request: request})
}

func (f *finding) request(who string) wire.Request {
	call := &approval.Call{Tool: "git hooks", Kind: wire.GitHooks, Text: strings.Join(f.report.Changes, "\n")}
	contents := f.report.Contents()
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		call.Files = append(call.Files, approval.File{Path: name, Content: new(contents[name])})
	}
	origin := wire.Origin{Gem: f.root}
	if f.session != nil {
		origin = f.session.Origin(adapter.Event{})
	}
	return wire.Request{
		Risk:   approval.Sensitive,
		Origin: origin, Kind: wire.GitHooks, Tool: call.Tool, Target: call.Text, Call: call,
		Reason: who + " changed what git runs by itself",
	}
}

func (f *finding) undo() (note string, err error) {
	if !disk.IsDir(disk.OS{}, f.root) {
		return "", fmt.Errorf("the change cannot be undone, since %s has been moved or removed; look at its hooks yourself, then Keep", f.root)
	}
	parent := filepath.Join(f.store.Dir, "undone")
	err = os.MkdirAll(parent, 0o700)
	kept := ""
	if err == nil {
		kept, err = os.MkdirTemp(parent, f.hub.Now().Format("2006-01-02-150405-"))
	}
	if err == nil {
		err = f.report.Undo(kept)
		f.outdate()
	}
	if err != nil {
		return "", fmt.Errorf("the change could not be undone: %w", err)
	}
	if f.session != nil {
		text := "Bezel: a change to git's hooks or settings was undone: " + strings.Join(f.report.Changes, "; ")
		f.session.Post(sessions.Message{Text: text})
	}
	return "the change was undone; what was removed is kept in " + kept, nil
}

// Resolve takes allow for Keep, and deny for Undo.
func (f *finding) Resolve(_ board.Card, answer wire.Answer, _ actor.Actor) (board.Ending, error) {
	if answer.Decision == approval.Allow {
		const note = "the change is kept; to remove it later, delete the hook's file, or run git config --unset with the setting's name"
		return board.Ending{Outcome: history.Allowed, Reason: note, Note: note}, nil
	}
	defer f.takeTurn()()
	f.lookAtRunning() // so that only the undo is passed over below
	note, err := f.undo()
	f.rebaseAll()
	return board.Ending{Outcome: history.Denied, Reason: note, Note: note}, err
}

func (f *finding) Ended(_ board.Card, ending board.Ending) {
	discard(f.file)
	f.mu.Lock()
	delete(f.findings, f)
	f.mu.Unlock()
	f.alert(f.session, ending.Note)
	f.changed()
}
