package logs

import (
	"io"
	"math"
	"regexp"
)

var (
	// objectLine looks at every line, since a file that was cut from a longer one may begin within a record.
	objectLine = regexp.MustCompile(`\A\s*\[\s*[{\]]|(?m:^)\s*\{\s*["}]`)
	tableName  = regexp.MustCompile(`(?i)\.[ct]sv(?:\.(?:gz|zst))?$`)
	jsonName   = regexp.MustCompile(`(?i)\.(?:json|jsonl|ndjson)(?:\.(?:gz|zst))?$`)
)

// FormatOfFile goes by a file's name and its first bytes. What cannot be read is taken for JSON.
func FormatOfFile(name string, content io.Reader) Format {
	var head []byte
	if text, err := unpack(content, math.MaxInt64); err == nil {
		head, _ = io.ReadAll(io.LimitReader(text, 16<<10)) // the server will say what is wrong
	}
	switch {
	case tableName.MatchString(name), declaresColumns(head):
		return CSV
	case jsonName.MatchString(name), isBlank(head), objectLine.Match(head):
		return JSON
	}
	return Lines
}
