package postgres

import (
	"testing"
	"time"
)

func TestTimesAreReadInUTC(t *testing.T) {
	private, err := Start(t.Context(), Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = private.Stop() })
	pool, err := Connect(t.Context(), private.URL(), nil, 1)
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	var now time.Time
	if err := pool.QueryRow(t.Context(), "SELECT now()").Scan(&now); err != nil || now.Location() != time.UTC {
		t.Errorf("now is %v in %v (%v)", now, now.Location(), err)
	}
}
