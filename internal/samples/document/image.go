package document

import (
	"bytes"
	"cmp"
	"image"
	_ "image/jpeg" // for image.Decode
	_ "image/png"  // for image.Decode
	"slices"
	"strconv"
	"strings"

	"github.com/makiuchi-d/gozxing"
	multiple "github.com/makiuchi-d/gozxing/multi/qrcode"
	"github.com/makiuchi-d/gozxing/qrcode"
)

// maxPixels bounds what is decoded for one file. A few bytes can declare any size.
const maxPixels = 25_000_000

const imageTooLarge Cause = "the image has too many pixels to search it for QR codes"

func isImage(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\x89PNG\r\n\x1a\n")) || bytes.HasPrefix(data, []byte("\xff\xd8\xff"))
}

func readImage(f *file) error {
	size, err := f.scanImage(f.data, maxPixels)
	if size.Width > 0 {
		f.fact("width", strconv.Itoa(size.Width))
		f.fact("height", strconv.Itoa(size.Height))
	}
	return cmp.Or(err, appendedZip(f.data))
}

// scanImage notes the links in the QR codes of a PNG or JPEG that has no more than some pixels.
func (f *file) scanImage(data []byte, pixels int) (image.Config, error) {
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return size, err
	}
	if size.Width*size.Height > pixels {
		return size, imageTooLarge
	}
	picture, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return size, err
	}
	for _, code := range qrCodes(picture) {
		targets := slices.Collect(destinationsIn(code.GetText()))
		if whole := destination(code.GetText()); whole != "" && !strings.ContainsAny(code.GetText(), " \n") {
			targets = []string{whole}
		}
		for _, target := range targets {
			f.link(target)
			f.find(QRLink, "%s", target)
		}
	}
	return size, nil
}

// qrCodes looks for dark codes on a light ground, and then for the reverse. The library's errors all mean "none".
func qrCodes(picture image.Image) []*gozxing.Result {
	type hints = map[gozxing.DecodeHintType]any
	light := gozxing.NewLuminanceSourceFromImage(picture)
	for _, source := range []gozxing.LuminanceSource{light, light.Invert()} {
		bitmap, err := gozxing.NewBinaryBitmap(gozxing.NewHybridBinarizer(source))
		if err != nil {
			return nil
		}
		if codes, _ := multiple.NewQRCodeMultiReader().DecodeMultiple(bitmap, hints{gozxing.DecodeHintType_TRY_HARDER: true}); len(codes) > 0 {
			return codes
		}
		// The search for several misses a code that is skewed, or that has one pixel to a module.
		for _, hint := range []gozxing.DecodeHintType{gozxing.DecodeHintType_TRY_HARDER, gozxing.DecodeHintType_PURE_BARCODE} {
			if code, err := qrcode.NewQRCodeReader().Decode(bitmap, hints{hint: true}); err == nil {
				return []*gozxing.Result{code}
			}
		}
	}
	return nil
}
