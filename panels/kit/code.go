//go:build darwin || gnustep

package kit

import (
	"math"

	"github.com/progrium/darwinkit/macos/appkit"
	"github.com/progrium/darwinkit/macos/foundation"
)

// QRCode adds a place for a QR code, and returns what draws one there. True is dark.
func (c Canvas) QRCode(id, says string, frame foundation.Rect) func(rows [][]bool) {
	var drawn *Canvas
	return func(rows [][]bool) {
		if drawn != nil {
			drawn.RemoveFromSuperview()
		}
		code := NewCanvas()
		drawn = &code
		c.Place(code, id, frame)
		Describe(code, says)
		module := math.Floor(frame.Size.Width / float64(max(len(rows), 1))) // whole points keep its edges sharp
		code.Plate(appkit.Color_WhiteColor(), 0, At(0, 0, module*float64(len(rows)), module*float64(len(rows))))
		for y, row := range rows {
			for x := 0; x < len(row); x++ {
				start := x
				for x < len(row) && row[x] {
					x++
				}
				if x > start {
					code.Plate(appkit.Color_BlackColor(), 0, At(module*float64(start), module*float64(y), module*float64(x-start), module))
				}
			}
		}
	}
}
