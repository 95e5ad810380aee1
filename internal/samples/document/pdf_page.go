package document

import (
	"context"
	"image"
	"io"

	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"

	"github.com/custody/custody/internal/samples/document/pdftext"
)

// drawnText returns the text of a page, or of a form that pages draw.
func (p *pdfReader) drawnText(contents types.Object, owner types.Dict) string {
	const maxAncestors = 64
	for i := 0; owner["Resources"] == nil && i < maxAncestors; i++ {
		owner = p.dict(owner["Parent"])
	}
	objects := p.dict(p.dict(owner["Resources"])["Font"])
	named := map[string]*pdftext.Font{}
	return pdftext.Text(p.streams("a page", contents), func(name string) *pdftext.Font {
		if named[name] == nil {
			named[name] = p.font(objects[name])
		}
		return named[name]
	})
}

func (p *pdfReader) font(object types.Object) *pdftext.Font {
	reference, shared := object.(types.IndirectRef)
	if shared && p.fonts[reference] != nil {
		return p.fonts[reference]
	}
	dict := p.dict(object)
	font := &pdftext.Font{TwoBytes: p.text(dict["Subtype"]) == "Type0", Widths: map[int]float64{}}
	font.SetUnicodeMap(p.streams("a font", dict["ToUnicode"]))
	scale := 1.0
	if matrix := p.list(dict["FontMatrix"]); len(matrix) > 0 {
		scale = 1000 * p.number(matrix[0])
	}
	for i, width := range p.list(dict["Widths"]) {
		font.Widths[int(p.number(dict["FirstChar"]))+i] = scale * p.number(width)
	}
	if descendants := p.list(dict["DescendantFonts"]); len(descendants) > 0 {
		p.compositeWidths(font, p.dict(descendants[0]))
	}
	if shared {
		p.fonts[reference] = font
	}
	return font
}

// compositeWidths reads runs of two forms: a first code with a list of widths, and a first and a last code with one width.
func (p *pdfReader) compositeWidths(font *pdftext.Font, dict types.Dict) {
	font.DefaultWidth = 1000
	if dict["DW"] != nil {
		font.DefaultWidth = p.number(dict["DW"])
	}
	codesLeft := 1 << 16
	for runs := p.list(dict["W"]); len(runs) >= 2; runs = runs[2:] {
		first := int(p.number(runs[0]))
		widths, listed := p.resolve(runs[1]).(types.Array)
		for i := 0; i < len(widths) && codesLeft > 0; i, codesLeft = i+1, codesLeft-1 {
			font.Widths[first+i] = p.number(widths[i])
		}
		if !listed && len(runs) >= 3 {
			for code := first; code <= int(p.number(runs[1])) && codesLeft > 0; code, codesLeft = code+1, codesLeft-1 {
				font.Widths[code] = p.number(runs[2])
			}
			runs = runs[1:]
		}
	}
}

// image searches a picture for QR codes. One that cannot be searched is only a warning, or every long scan would be incomplete.
func (p *pdfReader) image(number int, stream types.StreamDict) {
	const smallestCode = 21
	width, height := p.number(stream.Dict["Width"]), p.number(stream.Dict["Height"])
	if width < smallestCode || height < smallestCode {
		return
	}
	if width*height > float64(maxPixels-p.pixels) || p.scanStream(number, stream, int(width*height)) != nil {
		p.unsearched++
	}
}

func (p *pdfReader) scanStream(number int, stream types.StreamDict, pixels int) error {
	left := maxPixels - p.pixels
	p.pixels += pixels
	picture, err := pdfcpu.ExtractImage(context.Background(), p.document, &stream, false, "", number, false)
	if err != nil {
		return err
	}
	if picture == nil || picture.Reader == nil {
		return image.ErrFormat
	}
	data, err := io.ReadAll(picture)
	if err != nil {
		return err
	}
	size, err := p.file.scanImage(data, left)
	p.pixels += min(left, max(0, size.Width*size.Height-pixels)) // a JPEG may be larger than the PDF says
	return err
}
