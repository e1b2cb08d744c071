// Command icon draws the app's icon, a gem in its bezel, and prints it in Apple's .icns format.
package main

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/png"
	"log"
	"math"
	"os"
)

func main() {
	var entries []byte
	for _, entry := range []struct {
		kind string
		size int
	}{{"ic11", 32}, {"ic12", 64}, {"ic07", 128}, {"ic08", 256}, {"ic09", 512}, {"ic10", 1024}} {
		var picture bytes.Buffer
		if err := png.Encode(&picture, draw(entry.size)); err != nil {
			log.Fatal(err)
		}
		entries = append(entries, chunk(entry.kind, picture.Bytes())...)
	}
	if _, err := os.Stdout.Write(chunk("icns", entries)); err != nil {
		log.Fatal(err)
	}
}

func chunk(kind string, data []byte) []byte {
	return append(binary.BigEndian.AppendUint32([]byte(kind), uint32(8+len(data))), data...)
}

// draw averages several samples for each pixel, to smooth the edges.
func draw(size int) image.Image {
	const samples = 3
	picture := image.NewRGBA(image.Rect(0, 0, size, size))
	for pixel := range size * size {
		var sum [4]float64
		for sample := range samples * samples {
			position := func(whole, part int) float64 { return 2*(float64(whole)+(float64(part)+0.5)/samples)/float64(size) - 1 }
			for channel, value := range shade(position(pixel%size, sample%samples), position(pixel/size, sample/samples)) {
				sum[channel] += value / samples / samples
			}
		}
		picture.SetRGBA(pixel%size, pixel/size, color.RGBA{uint8(sum[0]), uint8(sum[1]), uint8(sum[2]), uint8(sum[3])})
	}
	return picture
}

// shade returns the colour at a point, with both coordinates from -1 to 1.
func shade(x, y float64) [4]float64 {
	tint := func(red, green, blue, light float64) [4]float64 {
		return [4]float64{min(red*light, 255), min(green*light, 255), min(blue*light, 255), 255}
	}
	switch fromCentre := math.Abs(x) + math.Abs(y); {
	case fromCentre < 0.26:
		return tint(110, 200, 255, 1-0.5*y)
	case fromCentre < 0.48:
		return tint(40, 135, 240, 1-math.Copysign(0.24, y)-math.Copysign(0.12, x))
	case fromCentre > 0.53 && fromCentre < 0.63:
		return tint(205, 210, 220, 1-0.35*y)
	case math.Pow(math.Abs(x), 5)+math.Pow(math.Abs(y), 5) < math.Pow(0.81, 5):
		return tint(36, 39, 48, 1-0.4*y)
	}
	return [4]float64{}
}
