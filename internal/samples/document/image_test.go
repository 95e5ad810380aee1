package document

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"slices"
	"testing"

	"github.com/custody/custody/internal/testkit/documents"
)

func encodedPNG(t *testing.T, picture image.Image) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestQRCodes(t *testing.T) {
	const link, other = "https://a.example/x?id=1", "https://b.example/"
	code := documents.QRCode(link, 200)
	inverted, transparent := image.NewGray(code.Rect), image.NewAlpha(code.Rect)
	for i, light := range code.Pix {
		inverted.Pix[i], transparent.Pix[i] = ^light, ^light
	}
	onNothing := image.NewNRGBA(code.Rect)
	draw.DrawMask(onNothing, code.Rect, image.Black, image.Point{}, transparent, image.Point{}, draw.Src)
	two := image.NewGray(image.Rect(0, 0, 400, 200))
	draw.Draw(two, code.Rect, code, image.Point{}, draw.Src)
	draw.Draw(two, code.Rect.Add(image.Pt(200, 0)), documents.QRCode(other, 200), image.Point{}, draw.Src)
	var photo bytes.Buffer
	if err := jpeg.Encode(&photo, code, &jpeg.Options{Quality: 40}); err != nil {
		t.Fatal(err)
	}
	found := expectation{links: []string{link}, codes: []Code{QRLink}}
	for name, c := range map[string]struct {
		file []byte
		expectation
	}{
		"PNG":                   {encodedPNG(t, code), found},
		"JPEG":                  {photo.Bytes(), found},
		"light on dark":         {encodedPNG(t, inverted), found},
		"a transparent ground":  {encodedPNG(t, onNothing), found},
		"one pixel to a module": {encodedPNG(t, documents.QRCode(link, 1)), found},
		"two codes":             {encodedPNG(t, two), expectation{links: []string{link, other}, codes: []Code{QRLink}}},
		"no link":               {encodedPNG(t, documents.QRCode("table 12", 200)), expectation{}},
		"one pixel":             {encodedPNG(t, image.NewGray(image.Rect(0, 0, 1, 1))), expectation{}},
		"cut short":             {encodedPNG(t, code)[:100], expectation{codes: []Code{NotOpened}}},
	} {
		t.Run(name, func(t *testing.T) {
			got := Read(c.file)
			slices.Sort(got.Links)
			c.check(t, got)
		})
	}
}

func TestAnImageIsMeasuredBeforeItIsDecoded(t *testing.T) {
	file := encodedPNG(t, image.NewGray(image.Rect(0, 0, 1, 1)))
	binary.BigEndian.PutUint64(file[16:], 100_000<<32|100_000)
	binary.BigEndian.PutUint32(file[29:], crc32.ChecksumIEEE(file[12:29]))
	if got := Read(file); !slices.Equal(got.Causes, []Cause{imageTooLarge}) || got.Facts["width"] != "100000" {
		t.Errorf("the causes are %q, and the facts %v", got.Causes, got.Facts)
	}
}
