package documents

import (
	"image"
	"image/draw"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
)

// QRCode draws a text as a QR code, with at least so many pixels to a side. It panics if no code can hold the text.
func QRCode(text string, side int) *image.Gray {
	code, err := qrcode.NewQRCodeWriter().Encode(text, gozxing.BarcodeFormat_QR_CODE, side, side, nil)
	if err != nil {
		panic(err)
	}
	picture := image.NewGray(code.Bounds())
	draw.Draw(picture, picture.Rect, code, image.Point{}, draw.Src)
	return picture
}
