package session

import (
	"context"
	"net/netip"
	"time"
)

const window = time.Minute

// Attempt counts one try from an address, unless it has had limit of them in the last minute.
// Then it returns the wait, in whole seconds, after which the next will be let through.
// A try that is turned away does not lengthen the wait. A limit below 1 is no limit.
func (s *Store) Attempt(ctx context.Context, from netip.Addr, limit int) (wait time.Duration, err error) {
	if limit < 1 {
		return 0, nil
	}
	if err := s.sweep(ctx); err != nil {
		return 0, err
	}
	// The row's lock makes the check and the count one step, across processes.
	counted, err := s.pool.Exec(ctx, `
		INSERT INTO custody_session.attempt AS a VALUES ($1, ARRAY[now()])
		ON CONFLICT (address) DO UPDATE
		SET times = ARRAY(SELECT t FROM unnest(a.times || now()) t WHERE t > now() - $2::interval ORDER BY t)
		WHERE (SELECT count(*) FROM unnest(a.times) t WHERE t > now() - $2::interval) < $3`, network(from), window, limit)
	if err != nil || counted.RowsAffected() == 1 {
		return 0, explain(err)
	}
	var seconds int
	err = s.pool.QueryRow(ctx, `
		SELECT greatest(1, ceil(extract(epoch FROM max(times[cardinality(times) - $3::integer + 1]) + $2::interval - now())))::integer
		FROM custody_session.attempt WHERE address = $1`, network(from), window, limit).Scan(&seconds)
	return time.Duration(seconds) * time.Second, explain(err)
}

// network is what a try counts against. One IPv6 subscriber has a whole /64 to choose from.
func network(address netip.Addr) string {
	if address = address.Unmap(); address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}
