package hy

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"
)

// lineBreaks are the characters at which Python ends a line.
const lineBreaks = "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029"

var digitSeparator = regexp.MustCompile(`[[:alnum:]](_[[:alnum:]]+)+`)

// printer is the builtin str or repr, but writes a float as Python does.
func printer(name string) *starlark.Builtin {
	return positional(name, func(thread *starlark.Thread, args starlark.Tuple) (starlark.Value, error) {
		if len(args) == 1 {
			if f, ok := args[0].(starlark.Float); ok {
				return starlark.String(formatFloat(float64(f))), nil
			}
		}
		return starlark.Call(thread, starlark.Universe[name], args, nil)
	})
}

func formatFloat(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f), math.IsInf(f, 0):
		return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(f, 'f', -1, 64), "+"))
	case size >= 1e16, size != 0 && size < 1e-4:
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// numberParser is the builtin int or float, but as in Python a number may have space around it and _ between digits.
func numberParser(name string) *starlark.Builtin {
	return starlark.NewBuiltin(name,
		func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
			if len(args) > 0 {
				if text, ok := args[0].(starlark.String); ok {
					bare := digitSeparator.ReplaceAllStringFunc(strings.TrimSpace(string(text)), func(digits string) string {
						return strings.ReplaceAll(digits, "_", "")
					})
					args = append(starlark.Tuple{starlark.String(bare)}, args[1:]...)
				}
			}
			return starlark.Call(thread, starlark.Universe[name], args, named)
		})
}

// splitLines is Python's str.splitlines. Starlark's knows only \n.
func splitLines(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	var text string
	var keepEnds starlark.Value = starlark.False
	if err := starlark.UnpackArgs(b.Name(), args, named, "text", &text, "keepends?", &keepEnds); err != nil {
		return nil, err
	}
	var lines []starlark.Value
	for text != "" {
		end, next := len(text), len(text)
		if i := strings.IndexAny(text, lineBreaks); i >= 0 {
			_, size := utf8.DecodeRuneInString(text[i:])
			if strings.HasPrefix(text[i:], "\r\n") {
				size = len("\r\n")
			}
			end, next = i, i+size
		}
		if keepEnds.Truth() {
			end = next
		}
		lines, text = append(lines, starlark.String(text[:end])), text[next:]
	}
	return starlark.NewList(lines), nil
}
