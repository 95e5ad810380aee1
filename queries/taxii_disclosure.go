package queries

import (
	"context"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/casework/disclosure"
	"github.com/custody/custody/internal/intel/stix"
)

// ceilingOf is the highest level that a caller may have. For a key without one, only what is unmarked passes.
func ceilingOf(by auth.Principal) stix.TLP {
	if by.Kind != auth.KindKey {
		return stix.Red
	}
	ceiling, _ := stix.ParseTLP("max_tlp", by.MaxTLP)
	return ceiling
}

// addDisclosed adds to a page the items that pass its check. It holds one large body at a time.
func (v view) addDisclosed(ctx context.Context, page *Polled, items []Added) error {
	readings := make([]disclosure.Reading, len(items))
	for i := 0; i < len(items) && !page.check.PassesAll(); i++ {
		body, err := items[i].Body.whole(ctx, v)
		if err != nil {
			return err
		}
		readings[i] = page.check.ReadObject(body)
	}
	if err := page.check.Settle(ctx); err != nil {
		return err
	}
	for i, item := range items {
		if item.Redacted = page.check.Shows(readings[i]); item.Redacted {
			body, err := item.Body.whole(ctx, v)
			if err != nil {
				return err
			}
			if page.check.RedactObject(body) == nil {
				page.Withheld++
				continue
			}
		}
		page.Items = append(page.Items, item)
	}
	return nil
}

// PolledBody returns the JSON of one of a page's items, as its caller may have it.
func (q *Queries) PolledBody(ctx context.Context, page Polled, item Added) ([]byte, error) {
	body, err := q.Whole(ctx, item.Body)
	if err != nil || !item.Redacted {
		return body, err
	}
	return page.check.RedactObject(body), nil
}
