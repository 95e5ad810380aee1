package queries

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// The orders of filing.
const (
	oldestFirst = "sequence, key"
	newestFirst = "sequence DESC, key DESC"
)

// maxMerged is the most partitions that are worth a scan each. Only a flood of custom types has more, and is sorted instead.
const maxMerged = 150

// evidencePartition is an investigation's evidence of one type and one link type, which the index holds in the order of filing.
type evidencePartition struct {
	Type, LinkType string
	Count          int
}

// evidencePartitions select evidence. Merging them reads only the rows that are asked for,
// however much else is filed, and their counts give the total.
type evidencePartitions struct {
	investigation string
	chosen        []evidencePartition
}

// evidencePartitions returns all of an investigation's evidence.
//
// It also keeps the rest of the snapshot to plain index scans. Evidence can grow a thousandfold
// before its statistics do, and a planner that takes it for small would read and sort it all.
func (v view) evidencePartitions(ctx context.Context, investigation string) (filed evidencePartitions, err error) {
	if _, err := v.Exec(ctx, `SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL enable_sort = off`); err != nil {
		return filed, err
	}
	filed.investigation = investigation
	filed.chosen, err = all[evidencePartition](ctx, v, `SELECT type, link_type, n FROM evidence_count WHERE investigation = $1 AND n > 0`, investigation)
	return filed, err
}

func (s evidencePartitions) only(wanted func(evidencePartition) bool) evidencePartitions {
	s.chosen = slices.DeleteFunc(slices.Clone(s.chosen), func(one evidencePartition) bool { return !wanted(one) })
	return s
}

func (s evidencePartitions) total() (n int) {
	for _, one := range s.chosen {
		n += one.Count
	}
	return n
}

// merged returns a subquery of sequence, key and the columns. The caller gives it an alias and repeats the order.
func (s evidencePartitions) merged(columns, order string) (sql string, args arguments) {
	from := "(SELECT sequence, key, " + columns + " FROM evidence WHERE investigation = " + args.add(s.investigation)
	if len(s.chosen) == 0 || len(s.chosen) > maxMerged {
		var types, linkTypes []string
		for _, one := range s.chosen {
			types, linkTypes = append(types, one.Type), append(linkTypes, one.LinkType)
		}
		sql = from + " AND (type, link_type) IN (SELECT * FROM unnest(" + args.add(types) + "::text[], " + args.add(linkTypes) + "::text[])))"
		return sql, args
	}
	scans := make([]string, len(s.chosen))
	for n, one := range s.chosen {
		scans[n] = from + " AND type = " + args.add(one.Type) + " AND link_type = " + args.add(one.LinkType) + " ORDER BY " + order + ")"
	}
	return "(" + strings.Join(scans, " UNION ALL ") + ")", args
}

// arguments are those of a statement that is put together in pieces.
type arguments []any

// add returns the new argument's placeholder.
func (a *arguments) add(value any) string {
	*a = append(*a, value)
	return "$" + strconv.Itoa(len(*a))
}
