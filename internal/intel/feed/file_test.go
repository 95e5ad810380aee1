package feed

import (
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"
)

// The browser chooses a format before it sends a byte, so it needs a table of its own.
func TestTheUIKnowsTheSameExtensions(t *testing.T) {
	source, err := os.ReadFile("../../../http/ui/web/src/investigations/format.ts")
	if err != nil {
		t.Fatal(err)
	}
	inUI := map[string]string{}
	for _, entry := range regexp.MustCompile(`(\w+): /\\\.\(([\w|]+)\)\$/`).FindAllStringSubmatch(string(source), -1) {
		for extension := range strings.SplitSeq(entry[2], "|") {
			inUI["."+extension] = entry[1]
		}
	}
	if !maps.Equal(inUI, formatOfExtension) {
		t.Errorf("the UI has\n%v\nand the command line\n%v", inUI, formatOfExtension)
	}
}
