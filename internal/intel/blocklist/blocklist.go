// Package blocklist writes values in the forms that firewalls, resolvers and sensors load.
//
// A value is always one entry of the file. One that would be read as anything else is not written.
package blocklist

import (
	"strings"

	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/spreadsheet"
)

// Format is one form of file.
type Format struct {
	MediaType, Header string
	// WithoutSchemes says that a URL is written without its scheme, so that those which differ only in it are one entry.
	WithoutSchemes bool

	// entry appends the lines of a value, or nothing if the format cannot hold it.
	entry func(lines []byte, v value.Value) []byte
}

// FormatOf returns the format of a name, if it can hold that kind of value.
func FormatOf(name string, kind value.Kind) (Format, error) {
	const text = "text/plain; charset=utf-8"
	switch name {
	case "text":
		return Format{MediaType: text, entry: textEntry}, nil
	case "csv":
		return Format{MediaType: "text/csv; charset=utf-8", Header: "value,kind\r\n", entry: csvEntry}, nil
	case "zeek":
		return Format{MediaType: text, Header: "#fields\tindicator\tindicator_type\tmeta.source\n", WithoutSchemes: true, entry: zeekEntry}, nil
	case "rpz":
		if kind != value.IP && kind != value.Domain {
			return Format{}, fault.Invalid("format rpz holds the kinds ip and domain only: a resolver never sees a %s", kind)
		}
		return Format{MediaType: text, Header: rpzHeader, entry: rpzEntry}, nil
	}
	return Format{}, fault.Invalid("format must be one of text, csv, rpz, zeek")
}

// Append appends the lines of a value. It appends nothing for one that the format cannot hold.
func (f Format) Append(lines []byte, v value.Value) []byte {
	for i := range len(v.Text) {
		if v.Text[i] < ' ' || v.Text[i] == 0x7f {
			return lines
		}
	}
	return f.entry(lines, v)
}

func textEntry(lines []byte, v value.Value) []byte {
	return append(append(lines, v.Text...), '\n')
}

func csvEntry(lines []byte, v value.Value) []byte {
	cell := spreadsheet.Cell(v.Text)
	if strings.ContainsAny(cell, `",;`) {
		cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
	}
	return append(lines, cell+","+string(v.Kind)+"\r\n"...)
}

func zeekEntry(lines []byte, v value.Value) []byte {
	kind := "FILE_HASH"
	switch _, isRange := v.Prefix(); {
	case isRange:
		kind = "SUBNET"
	case v.Kind == value.IP:
		kind = "ADDR"
	case v.Kind == value.Domain:
		kind = "DOMAIN"
	case v.Kind == value.URL:
		kind = "URL"
	}
	return append(lines, v.Text+"\tIntel::"+kind+"\tcustody\n"...)
}
