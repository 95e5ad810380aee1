package detonate

import (
	"errors"
	"io"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// maxToken bounds a single string, which is the only thing that a jsonReader holds whole.
const maxToken = 16 << 20

var errLongToken = errors.New("CAPE's report holds a single value of more than 16 MiB")

// jsonReader reads JSON of any size token by token. Each method consumes exactly one value, and gives the zero value for
// one of another kind. After the first error all do nothing.
type jsonReader struct {
	decoder   *jsontext.Decoder
	source    io.Reader
	bytesRead int64
	err       error
}

// fields says how to read the wanted members of an object.
type fields map[string]func()

func newJSONReader(source io.Reader) *jsonReader {
	w := &jsonReader{source: source}
	w.decoder = jsontext.NewDecoder(w, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return w
}

// Read feeds the decoder, and refuses to once it is too far into one token.
func (w *jsonReader) Read(p []byte) (int, error) {
	if w.bytesRead-w.decoder.InputOffset() > maxToken {
		return 0, errLongToken
	}
	n, err := w.source.Read(p)
	w.bytesRead += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		err = errTruncatedAnswer
	}
	return n, err
}

// failure is the error that ended the walk, in words that quote nothing of the input.
func (w *jsonReader) failure() error {
	for _, known := range []error{errLongToken, errTruncatedAnswer} {
		if errors.Is(w.err, known) {
			return known
		}
	}
	return errNotCAPE
}

func (w *jsonReader) object(wanted fields) {
	if !w.enter('{') {
		w.skip()
		return
	}
	for w.err == nil && !w.enter('}') {
		if read, ok := wanted[w.text()]; ok {
			read()
		} else {
			w.skip()
		}
	}
}

// each returns a reader of a list, which takes a lone value for a list of one.
func (w *jsonReader) each(read func()) func() {
	return func() {
		if !w.enter('[') {
			read()
			return
		}
		for w.err == nil && !w.enter(']') {
			read()
		}
	}
}

// text reads a string, or a number as it is written.
func (w *jsonReader) text() string {
	if kind := w.decoder.PeekKind(); w.err != nil || kind != '"' && kind != '0' {
		w.skip()
		return ""
	}
	var token jsontext.Token
	if token, w.err = w.decoder.ReadToken(); w.err != nil {
		return ""
	}
	return token.String()
}

func (w *jsonReader) number() float64 {
	n, _ := strconv.ParseFloat(w.text(), 64)
	return n
}

func (w *jsonReader) positiveInt() int {
	if n, err := strconv.Atoi(w.text()); err == nil && n > 0 {
		return n
	}
	return 0
}

func (w *jsonReader) boolean() bool {
	set := w.enter('t')
	if !set {
		w.skip()
	}
	return set
}

// enter consumes the next token if it is of the given kind.
func (w *jsonReader) enter(kind jsontext.Kind) bool {
	if w.err != nil || w.decoder.PeekKind() != kind {
		return false
	}
	_, w.err = w.decoder.ReadToken()
	return w.err == nil
}

func (w *jsonReader) skip() {
	if w.err == nil {
		w.err = w.decoder.SkipValue()
	}
}
