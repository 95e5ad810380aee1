package session

import (
	"net/netip"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/custody/custody/internal/storage/postgres"
	"github.com/custody/custody/internal/storage/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// processes opens n stores at once on one empty database, each with a pool of its own.
func processes(t *testing.T, n int) []*Store {
	url, stores := pgtest.URL(t), make([]*Store, n)
	var opening sync.WaitGroup
	for i := range stores {
		pool, err := postgres.Connect(t.Context(), url, map[string]string{"search_path": "elsewhere"}, 4)
		check(t, err)
		t.Cleanup(pool.Close)
		opening.Go(func() {
			if stores[i], err = Open(t.Context(), pool); err != nil {
				t.Error(err)
			}
		})
	}
	opening.Wait()
	if t.Failed() {
		t.FailNow()
	}
	return stores
}

// age moves every row into the past.
func age(t *testing.T, s *Store, by time.Duration) {
	t.Helper()
	_, err := s.pool.Exec(t.Context(), `
		WITH logins AS (UPDATE custody_session.login SET expires_at = expires_at - $1::interval)
		UPDATE custody_session.attempt SET times = ARRAY(SELECT t - $1::interval FROM unnest(times) t)`, by)
	check(t, err)
}

func start(t *testing.T, s *Store, userID string) string {
	t.Helper()
	session, err := s.Start(t.Context(), userID)
	check(t, err)
	return session.Cookie
}

func expectUser(t *testing.T, s *Store, cookie, want string) {
	t.Helper()
	if got, ok, err := s.User(t.Context(), cookie); got != want || ok != (want != "") || err != nil {
		t.Errorf("the cookie is %q's (%t, %v), want %q's", got, ok, err, want)
	}
}

func attempt(t *testing.T, s *Store, from string, limit int) time.Duration {
	t.Helper()
	wait, err := s.Attempt(t.Context(), netip.MustParseAddr(from), limit)
	if err != nil {
		t.Error(err)
	}
	return wait
}

func TestLoginsBeginAndEndInEveryProcess(t *testing.T) {
	stores := processes(t, 4)
	here, there := stores[0], stores[1]
	ann, bob := uuid.NewString(), uuid.NewString()
	desk, laptop, phone, bobs := start(t, here, ann), start(t, here, ann), start(t, here, ann), start(t, here, bob)

	check(t, here.End(t.Context(), phone))
	expectUser(t, there, phone, "")
	expectUser(t, there, laptop, ann)

	check(t, here.EndOthers(t.Context(), ann, desk))
	expectUser(t, there, laptop, "")
	expectUser(t, there, desk, ann)

	check(t, here.EndAll(t.Context(), ann))
	expectUser(t, there, desk, "")
	expectUser(t, there, bobs, bob)
	expectUser(t, there, CSRFToken(bobs), "")
}

func TestExpiredRowsStopCountingAndAreSwept(t *testing.T) {
	stores := processes(t, 2)
	s, ann := stores[0], uuid.NewString()
	cookie := start(t, s, ann)
	attempt(t, s, "192.0.2.1", 1)

	age(t, s, Lifetime-time.Minute)
	expectUser(t, s, cookie, ann)
	age(t, s, time.Minute)
	expectUser(t, s, cookie, "")

	start(t, stores[1], ann)
	var rows int
	check(t, s.pool.QueryRow(t.Context(),
		`SELECT (SELECT count(*) FROM custody_session.login) + (SELECT count(*) FROM custody_session.attempt)`).Scan(&rows))
	if rows != 1 {
		t.Errorf("%d rows are left, want only the new login", rows)
	}
}

func TestTheRateIsExactAcrossProcesses(t *testing.T) {
	stores := processes(t, 3)
	var admitted atomic.Int32
	var trying sync.WaitGroup
	for i := range 60 {
		trying.Go(func() {
			if attempt(t, stores[i%len(stores)], "192.0.2.1", 10) == 0 {
				admitted.Add(1)
			}
		})
	}
	trying.Wait()
	if admitted.Load() != 10 {
		t.Errorf("%d were let through, want 10", admitted.Load())
	}
}

func TestWaitingAsLongAsToldFreesOneTry(t *testing.T) {
	s := processes(t, 1)[0]
	attempt(t, s, "192.0.2.1", 2)
	age(t, s, 40*time.Second)
	attempt(t, s, "192.0.2.1", 2)

	wait := attempt(t, s, "192.0.2.1", 2)
	if wait < 10*time.Second || wait > 20*time.Second {
		t.Fatalf("told to wait %s, want what is left of 20s", wait)
	}
	age(t, s, wait)
	if first, second := attempt(t, s, "192.0.2.1", 2), attempt(t, s, "192.0.2.1", 2); first != 0 || second == 0 {
		t.Errorf("after the wait, told to wait %s and then %s", first, second)
	}
}

func TestAnIPv6NetworkCountsAsOneAddress(t *testing.T) {
	s := processes(t, 1)[0]
	for _, try := range []struct {
		from     string
		admitted bool
	}{
		{"2001:db8::1", true}, {"2001:db8::2", false}, {"2001:db8:0:1::1", true},
		{"192.0.2.1", true}, {"::ffff:192.0.2.1", false}, {"192.0.2.2", true},
	} {
		if got := attempt(t, s, try.from, 1) == 0; got != try.admitted {
			t.Errorf("%s let through: %t", try.from, got)
		}
	}
}
