package sample

import (
	"testing"

	"github.com/custody/custody/internal/samples/document"
)

func TestNotesNameWhatWasLeftOut(t *testing.T) {
	archive, mail := &document.Content{Format: document.FormatArchive}, &document.Content{Format: document.FormatEML}
	whole := document.Child{Name: "a.txt", Size: 1}
	const limit document.Cause = "the limit is 1"
	for want, result := range map[string]document.Result{
		"":                     {Content: mail, Children: []document.Child{whole}},
		"Members unpacked: 1.": {Content: archive, Children: []document.Child{whole}},
		"Members unpacked: 0. damaged, not analysed.": {Content: archive, Causes: []document.Cause{document.Damaged}},
		"Members unpacked: 0. b.txt: encrypted, not analysed. To try another password, analyse it again with that password.": {
			Content: archive, Causes: []document.Cause{document.Encrypted},
			Children: []document.Child{{Name: "docs/b.txt", LeftOut: document.Encrypted}},
		},
		"Members unpacked: 1. The rest was not unpacked: the limit is 1.": {
			Content: mail, Children: []document.Child{whole}, Causes: []document.Cause{limit}, Limit: limit,
		},
	} {
		if got := describeUnpacking(result); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
