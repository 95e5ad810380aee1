package archive

import (
	"io"
	"iter"

	"github.com/custody/custody/internal/samples/archive/iso9660"
)

func isISO(r io.ReaderAt, _ int64) bool { return iso9660.Is(r) }

// isoMembers goes on past a damaged folder, and tells of it at the end.
func isoMembers(r io.ReaderAt, size int64, _ []string, budget *Budget) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		var unread error
		// Windows shows the UDF tree where there is one, and it may hold other files.
		if iso9660.HasUDF(r) {
			unread = ErrUDF
		}
		for f, err := range iso9660.Files(sourceReader{r}, size) {
			if err != nil {
				unread = asDamaged(err)
			} else if !budget.offer(yield, f.Path, f.Open) {
				return
			}
		}
		if unread != nil {
			yield(Member{}, unread)
		}
	}
}
