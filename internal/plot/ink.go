package plot

import (
	"fmt"
	"image/color"
)

// An ink is a colour as 0xRRGGBB.
type ink uint32

const (
	paper     ink = 0xffffff
	textInk   ink = 0x222222
	black     ink = 0x000000
	onDarkInk ink = 0xfefefe // text on a dark cell, whatever the theme
	frameInk  ink = 0x777777
	gridInk   ink = 0xe6e6e6
	arrowInk  ink = 0x999999
	zeroInk   ink = 0xb0306a // the level curve where the sign changes
	absentInk ink = 0x888888 // NaN in a heatmap
)

// darkTheme says what the inks become on a dark page. The others suit both.
var darkTheme = [][2]ink{{paper, 0x111111}, {gridInk, 0x333333}, {frameInk, 0x999999}, {seriesInk(0), 0x4aa3df}, {zeroInk, 0xe0609a}}

const darkTextInk ink = 0xdddddd

// seriesInk is from Okabe and Ito's palette, which the colour-blind can tell apart.
func seriesInk(i int) ink {
	palette := [...]ink{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9}
	return palette[i%len(palette)]
}

// signedInk runs from orange at -1 through white to blue at 1.
func signedInk(t float64) ink {
	if t < 0 {
		return blend(-t, paper, 0xf0a04b, 0x9c3d00)
	}
	return blend(t, paper, 0x5ba3d0, 0x08306b)
}

// levelInk lightens steadily from 0 to 1, and stays visible on white and on black.
func levelInk(t float64) ink { return blend(t, 0x5b4bb0, 0x2a7ab0, 0x1f9e89, 0x9cc43c) }

func blend(t float64, stops ...ink) ink {
	t = min(max(t, 0), 1) * float64(len(stops)-1)
	i := min(int(t), len(stops)-2)
	var mixed ink
	for shift := 0; shift < 24; shift += 8 {
		from, to := float64(stops[i]>>shift&0xff), float64(stops[i+1]>>shift&0xff)
		mixed |= ink(from+(to-from)*(t-float64(i))+0.5) << shift
	}
	return mixed
}

func (k ink) colour() color.RGBA { return color.RGBA{uint8(k >> 16), uint8(k >> 8), uint8(k), 0xff} }

func (k ink) hex() string { return fmt.Sprintf("#%06x", uint32(k)) }

// ansi is the nearest of a terminal's 256 colours.
func (k ink) ansi() int {
	level := func(v uint8) int {
		if v < 48 {
			return 0
		}
		return max(1, (int(v)-35)/40)
	}
	c := k.colour()
	return 16 + 36*level(c.R) + 6*level(c.G) + level(c.B)
}
