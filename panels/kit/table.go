//go:build darwin || gnustep

package kit

import (
	"slices"
	"sort"
	"strconv"
	"unsafe"

	"github.com/progrium/darwinkit/macos/appkit"
	"github.com/progrium/darwinkit/macos/foundation"
	"github.com/progrium/darwinkit/objc"

	"bezel/internal/visible"
)

// Column is a table's column.
type Column struct {
	Title string
	Width float64
}

// Table is rows of text, of which one may be selected.
type Table struct {
	view   appkit.TableView
	source *source
}

// source is a table's data source. The embedded nil object answers no for every other method.
type source struct {
	appkit.TableViewDataSourceObject
	rows  [][]string
	cells []appkit.TextFieldCell // each is kept by its column
}

func (s *source) HasNumberOfRowsInTableView() bool               { return true }
func (s *source) NumberOfRowsInTableView(appkit.TableView) int   { return len(s.rows) }
func (s *source) HasTableViewObjectValueForTableColumnRow() bool { return true }

func (s *source) TableViewObjectValueForTableColumnRow(_ appkit.TableView, column appkit.TableColumn, row int) objc.Object {
	text := ""
	if at, _ := strconv.Atoi(string(column.Identifier())); row < len(s.rows) {
		text = fit(s.rows[row][at], s.cells[at], column.Width())
	}
	return foundation.String_StringWithString(text).Object
}

// fit drops as much of the middle of a text as it takes for a cell to show both its ends.
func fit(text string, cell appkit.TextFieldCell, width float64) string {
	const fewest, narrowest = 3, 3 // characters; points to a character
	width -= 10                    // a table insets its cells' text
	spare := sort.Search(int(width/narrowest), func(n int) bool {
		cell.SetStringValue(visible.Short(text, fewest+n+1))
		return cell.CellSize().Width > width
	})
	return visible.Short(text, fewest+spare)
}

// Table adds a table, and calls selected when its selection changes.
func (c Canvas) Table(id, says string, frame foundation.Rect, selected func(), columns ...Column) Table {
	return c.table(appkit.NewTableView(), id, says, frame, selected, columns)
}

// Gestures is what can be done to a table's rows.
type Gestures struct {
	Selected func()
	Move     func(from, to int) // each time that a row is dragged onto another
	Open     func()             // by a double click
}

// DraggableTable adds a table whose rows can be dragged.
func (c Canvas) DraggableTable(id, says string, frame foundation.Rect, on Gestures, columns ...Column) Table {
	view := newDraggableTable()
	gestures[view.Ptr()] = on
	return c.table(view, id, says, frame, on.Selected, columns)
}

func (c Canvas) table(view appkit.TableView, id, says string, frame foundation.Rect, selected func(), columns []Column) Table {
	table := Table{view, &source{}}
	for i, column := range columns {
		added := appkit.NewTableColumnWithIdentifier(appkit.UserInterfaceItemIdentifier(strconv.Itoa(i)))
		added.SetTitle(column.Title)
		added.SetWidth(column.Width)
		added.SetEditable(false)
		cell := appkit.NewTextFieldCellTextCell("")
		cell.SetFont(appkit.Font_SystemFontOfSize(12))
		truncate(cell, appkit.LineBreakByTruncatingTail)
		setDataCell(added, cell)
		table.source.cells = append(table.source.cells, cell)
		table.view.AddTableColumn(added)
	}
	table.view.SetStyle(appkit.TableViewStylePlain)
	table.view.SetIntercellSpacing(foundation.Size{Width: 4, Height: 2})
	table.view.SetRowHeight(19)
	table.view.SetGridStyleMask(appkit.TableViewGridNone)
	table.view.SetUsesAlternatingRowBackgroundColors(true)
	table.view.SetAllowsColumnReordering(false)
	table.view.SetAllowsColumnSelection(false)
	table.view.SetDataSource(table.source)
	delegate := &appkit.TableViewDelegate{}
	delegate.SetTableViewSelectionDidChange(func(foundation.Notification) { selected() })
	table.view.SetDelegate(delegate)
	Describe(table.view, says)

	scroll := appkit.NewScrollView()
	scroll.SetBorderType(appkit.BezelBorder)
	scroll.SetHasVerticalScroller(true)
	scroll.SetAutohidesScrollers(true)
	c.Place(scroll, id, frame)
	scroll.SetDocumentView(table.view)
	return table
}

// Set replaces the rows. If they differ the selection goes, since its place may now hold another.
func (t Table) Set(rows [][]string) {
	if !slices.EqualFunc(rows, t.source.rows, slices.Equal) {
		t.view.DeselectAll(nil)
		t.source.rows = rows
		t.view.ReloadData()
	}
}

// Selected returns the selected row, or -1.
func (t Table) Selected() int { return t.view.SelectedRow() }

// Select selects a row, and scrolls to it.
func (t Table) Select(row int) {
	t.view.SelectRowIndexesByExtendingSelection(foundation.IndexSet_IndexSetWithIndex(uint(row)), false)
	t.view.ScrollRowToVisible(row)
}

// gestures is by table. Their windows last.
var gestures = map[unsafe.Pointer]Gestures{}

// track follows a press in a table until its release.
func track(view appkit.TableView, press appkit.Event) {
	g := gestures[view.Ptr()]
	rowAt := func(event appkit.Event) int {
		return view.RowAtPoint(view.ConvertPointFromView(event.LocationInWindow(), nil))
	}
	row := rowAt(press)
	focus(view)
	if row < 0 {
		view.DeselectAll(nil)
		return
	}
	Table{view: view}.Select(row)
	for {
		event := view.Window().NextEventMatchingMask(appkit.EventMaskLeftMouseDragged | appkit.EventMaskLeftMouseUp)
		if next := rowAt(event); next >= 0 && next != row {
			g.Move(row, next)
			row = next
		}
		if event.Type() == appkit.EventTypeLeftMouseUp {
			break
		}
	}
	if press.ClickCount() == 2 {
		g.Open()
	}
}
