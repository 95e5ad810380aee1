package document

import (
	"testing"

	"github.com/custody/custody/internal/testkit/documents"
)

func TestAnInstructionOutsideAFieldIsRead(t *testing.T) {
	got := Read(documents.OOXML(map[string][]byte{"word/document.xml": []byte(`<w:document><w:p>` +
		`<w:instrText> DDE</w:instrText><w:instrText>AUTO cmd.exe "/k echo"</w:instrText></w:p></w:document>`)}))
	expectation{codes: []Code{DDE}}.check(t, got)
}
