package api

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"os"
	"reflect"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

// smallBody is the most of a JSON request that needs no room, so that large ones never hold up ordinary ones.
const smallBody = 64 << 10

// Body returns the request's body, cut off with a fault at the limit, or when the client is too slow.
// The setting is named in the refusal.
func (c *Call) Body(limit input.Size, setting string) io.Reader {
	reader := http.MaxBytesReader(c.Writer, c.Request.Body, int64(limit))
	paced := &body{call: c, reader: reader, pace: c.api.Capacity.pace, limit: limit, setting: setting}
	if c.keyed == nil {
		return paced
	}
	c.keyed.body = &digestedBody{source: paced, digest: c.newDigest()}
	return c.keyed.body
}

type body struct {
	call    *Call
	reader  io.Reader
	pace    pace
	limit   input.Size
	setting string
}

func (b *body) Read(p []byte) (int, error) {
	if b.call.Request.ContentLength > int64(b.limit) {
		return 0, b.tooLarge()
	}
	n, err := b.pace.transfer(b.call.readBy, b.reader.Read, p)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return n, b.tooLarge()
	}
	switch {
	case err == nil:
		return n, nil
	case errors.Is(err, io.EOF):
		// A deadline left in place would cancel the request while it waits for its answer.
		b.call.readBy(time.Time{})
		b.call.drained = true
		return n, io.EOF
	case errors.Is(err, os.ErrDeadlineExceeded):
		return n, fault.Throttled("the body fell %s (--stall-timeout) behind the lowest rate of %s a second (--min-rate)", b.pace.stall, b.pace.rate)
	}
	return n, fault.Invalid("the connection broke before the end of the body")
}

func (b *body) tooLarge() error {
	return fault.TooLarge("the body is larger than the limit of %s (%s)", b.limit, b.setting)
}

// readJSON decodes the body whatever its Content-Type and encoding. An empty body is an empty object.
func (c *Call) readJSON(route Route, into any) error {
	text, err := c.readWhole(cmp.Or(route.BodyBytes, c.api.JSONBytes), cmp.Or(route.BodySetting, "--max-json-size"))
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return err
	}
	if err := checkDepth(text, c.api.JSONDepth); err != nil {
		return err
	}
	return explainJSON(json.Unmarshal(text, into, json.WithUnmarshalers(json.UnmarshalFromFunc(decodeString)),
		jsontext.AllowInvalidUTF8(true)))
}

// readWhole takes room for a large body before it reads on, and all at once: two that each held a part could wait for each other.
func (c *Call) readWhole(limit input.Size, setting string) ([]byte, error) {
	source := input.Decode(c.Body(limit, setting))
	start, err := io.ReadAll(io.LimitReader(source, smallBody))
	if err != nil || len(start) < smallBody {
		return start, err
	}
	size := c.Request.ContentLength
	if size < 0 {
		size = int64(limit)
	}
	if c.permits.json, err = c.api.Capacity.json.Acquire(c, c.By.Tenant, size); err != nil {
		return nil, err
	}
	text := bytes.NewBuffer(start)
	text.Grow(int(size) + bytes.MinRead)
	_, err = text.ReadFrom(source)
	return text.Bytes(), err
}

func checkDepth(text []byte, limit int) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowInvalidUTF8(true))
	for {
		if _, err := decoder.ReadToken(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return explainJSON(err)
		}
		if decoder.StackDepth() > limit {
			return fault.Invalid("the body is nested deeper than the limit of %d (--max-json-depth)", limit)
		}
	}
}

// decodeString refuses NUL and invalid UTF-8 in what is decoded as a string. Foreign JSON is decoded as a raw value, and keeps both.
func decodeString(decoder *jsontext.Decoder, into *string) error {
	if decoder.PeekKind() != '"' {
		return errors.ErrUnsupported
	}
	quoted, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	text, err := jsontext.AppendUnquote(nil, quoted)
	if err != nil {
		return fault.Invalid("%s is not valid UTF-8", fieldName(decoder.StackPointer()))
	}
	*into = string(text)
	return input.Text(fieldName(decoder.StackPointer()), *into)
}

// explainJSON says where a body is wrong without quoting it.
func explainJSON(err error) error {
	if f, ok := errors.AsType[*fault.Error](err); ok {
		return f
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return fault.Invalid("the body repeats a key at byte %d", syntax.ByteOffset)
		}
		return fault.Invalid("the body is not valid JSON at byte %d", syntax.ByteOffset)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return fault.Invalid("%s must be %s", fieldName(semantic.JSONPointer), typeName(semantic.GoType))
	}
	if err != nil {
		return fault.Invalid("the body is not valid JSON")
	}
	return nil
}

func fieldName(pointer jsontext.Pointer) string {
	return cmp.Or(strings.ReplaceAll(strings.TrimPrefix(string(pointer), "/"), "/", "."), "the body")
}

func typeName(t reflect.Type) string {
	if t == nil {
		return "of another type"
	}
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}
