package features

import (
	"bytes"
	"fmt"
	"image/png"

	"github.com/custody/custody/internal/testkit/documents"
)

func (s *sampleSteps) documentSteps(sc scenarioContext) {
	sc.Step(`^a PDF `+quoted+` whose script opens `+quoted+`$`, func(name, url string) {
		s.files[name] = documents.PDFWithJavaScript(fmt.Sprintf("app.launchURL(%q)", url))
	})
	sc.Step(`^a shortcut `+quoted+` to `+quoted+` with `+quoted+`$`, func(name, target, arguments string) {
		s.files[name] = documents.Shortcut(target, arguments)
	})
	sc.Step(`^a picture `+quoted+` of a QR code for `+quoted+`$`, func(name, url string) {
		var file bytes.Buffer
		s.must(png.Encode(&file, documents.QRCode(url, 200)))
		s.files[name] = file.Bytes()
	})
}
