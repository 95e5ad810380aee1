package sample

import (
	"fmt"
	"slices"
	"strings"

	"github.com/custody/custody/internal/samples/document"
)

// maxMemberNotes is how many members' problems are listed one by one.
const maxMemberNotes = 10

// describeUnpacking says what became of the files that one holds. Of any but an archive it speaks only if some were left out.
func describeUnpacking(result document.Result) string {
	var problems []string
	var explained []document.Cause
	for _, child := range result.Children {
		if child.LeftOut != "" {
			problems = append(problems, describeLeftOut(cleanName(child.Name), child.LeftOut))
			explained = append(explained, child.LeftOut)
		}
	}
	unpacked := len(result.Children) - len(problems)
	if result.Content != nil && result.Content.Format == document.FormatArchive {
		for _, cause := range result.Causes {
			if cause != result.Limit && !slices.Contains(explained, cause) {
				problems = append(problems, describeLeftOut("", cause))
			}
		}
	} else if len(problems) == 0 && result.Limit == "" {
		return ""
	}
	sentences := append([]string{fmt.Sprintf("Members unpacked: %d.", unpacked)}, problems[:min(len(problems), maxMemberNotes)]...)
	if len(problems) > maxMemberNotes {
		sentences = append(sentences, fmt.Sprintf("%d more were not analysed.", len(problems)-maxMemberNotes))
	}
	if slices.Contains(result.Causes, document.Encrypted) {
		sentences = append(sentences, "To try another password, analyse it again with that password.")
	}
	return withLimit(strings.Join(sentences, " "), result.Limit)
}

func describeLeftOut(name string, cause document.Cause) string {
	if cause == document.Encrypted {
		cause = "encrypted"
	}
	return strings.TrimPrefix(name+": "+string(cause)+", not analysed.", ": ")
}

// withLimit adds the limit that was met, if any was, unless the notes name it already.
func withLimit(notes string, limit document.Cause) string {
	if strings.Contains(notes, string(limit)) {
		return notes
	}
	return strings.TrimSpace(notes + " The rest was not unpacked: " + string(limit) + ".")
}
