package etag

import (
	"testing"

	"github.com/custody/custody/internal/platform/fault"
)

func TestOnlyThePresentTagPasses(t *testing.T) {
	for ifMatch, passes := range map[string]bool{
		``: true, `*`: true, `"3"`: true, `3`: true, `W/"3"`: true, `"1", "3"`: true,
		`"2"`: false, `"33"`: false, `""`: false, `,`: false, `soon`: false,
	} {
		err := Check(Expect(t.Context(), ifMatch), "rule", Of(3))
		if passes && err != nil || !passes && fault.KindOf(err) != fault.KindStale {
			t.Errorf("If-Match %s: got %v", ifMatch, err)
		}
	}
}

func TestADigestKeepsItsPartsApart(t *testing.T) {
	if Digest("a b") == Digest("a", "b") {
		t.Error("one part and two have the same tag")
	}
}
