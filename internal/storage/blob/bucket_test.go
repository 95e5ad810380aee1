package blob

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/blob/s3test"
)

// variables stand in for the environment, so that no test meets a real key or endpoint.
type variables map[string]string

func (v variables) get(name string) string { return v[name] }

func keyOf(id, secret string) func(string) string {
	return variables{"AWS_ACCESS_KEY_ID": id, "AWS_SECRET_ACCESS_KEY": secret}.get
}

func TestABucket(t *testing.T) {
	server, err := s3test.Start(t.Context())
	if errors.Is(err, s3test.ErrMissing) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	open := func(t *testing.T) subject {
		prefix := "site/" + rand.Text()
		s := must(Connect(t.Context(), server.URL(s3test.Bucket, prefix), t.TempDir(), keyOf(server.KeyID, server.Secret)))
		return subject{s, func(hash string, data []byte) error {
			_, err := server.Client.PutObject(t.Context(), s3test.Bucket, path.Join(prefix,
				Key(hash)), bytes.NewReader(data), int64(len(data)), minio.PutObjectOptions{})
			return err
		}}
	}
	t.Run("keeps the contract", func(t *testing.T) { keepsTheContract(t, open) })
	t.Run("lends no damaged file", func(t *testing.T) { lendsNoDamagedFile(t, open(t)) })
	t.Run("is unavailable in an outage", func(t *testing.T) { isUnavailableInAnOutage(t, server) })
	t.Run("says why it cannot be opened", func(t *testing.T) { saysWhyItCannotBeOpened(t, server) })
}

func lendsNoDamagedFile(t *testing.T, s subject) {
	hash := must(s.Put(t.Context(), []byte("evidence")))
	if err := s.overwrite(hash, []byte("forgery!")); err != nil {
		t.Fatal(err)
	}
	if err := s.WithFile(t.Context(), hash, func(string) error { return nil }); !errors.Is(err, ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

func isUnavailableInAnOutage(t *testing.T, server *s3test.Server) {
	at := must(parseAddress(server.URL(s3test.Bucket, "outage"), keyOf(server.KeyID, server.Secret)))
	s := must(newStore(must(openBucket(t.Context(), at, stallLimit)), t.TempDir()))
	hash := must(s.Put(t.Context(), []byte("evidence")))
	begin := func(w http.ResponseWriter) {
		w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
		w.Header().Set("Content-Length", "8")
		must(io.WriteString(w, "evi"))
		w.(http.Flusher).Flush()
	}
	defer server.Recover()
	for name, standIn := range map[string]http.HandlerFunc{
		"no answer":      s3test.HangUp,
		"a proxy's 404":  http.NotFound,
		"a revoked key":  func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"half an answer": func(w http.ResponseWriter, _ *http.Request) { begin(w) },
	} {
		server.Fail(standIn)
		if _, err := s.Get(t.Context(), hash); fault.KindOf(err) != fault.KindUnavailable || errors.Is(err, io.EOF) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	server.Fail(s3test.HangUp)
	if _, err := s.Put(t.Context(), []byte("more")); fault.KindOf(err) != fault.KindUnavailable || len(must(os.ReadDir(s.spool))) != 0 {
		t.Errorf("a write: got %v, or its file was left", err)
	}

	server.Recover()
	impatient := must(newStore(must(openBucket(t.Context(), at, time.Second)), t.TempDir()))
	server.Fail(func(w http.ResponseWriter, r *http.Request) { begin(w); <-r.Context().Done() })
	if _, err := impatient.Get(t.Context(), hash); fault.KindOf(err) != fault.KindUnavailable {
		t.Errorf("a stall: got %v", err)
	}

	server.Recover()
	if got, err := s.Get(t.Context(), hash); string(got) != "evidence" {
		t.Errorf("afterwards: got %q, %v", got, err)
	}
}

func saysWhyItCannotBeOpened(t *testing.T, server *s3test.Server) {
	for _, c := range []struct{ bucket, id, secret, want string }{
		{"absent", server.KeyID, server.Secret, `"absent" does not exist`},
		{s3test.Bucket, server.KeyID, "hunter2", "refuses the access key"},
		{s3test.Bucket, "stranger", server.Secret, "refuses the access key"},
	} {
		_, err := Connect(t.Context(), server.URL(c.bucket, ""), t.TempDir(), keyOf(c.id, c.secret))
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), c.id) ||
			strings.Contains(err.Error(), c.secret) {
			t.Errorf("got %v, want %q and no key", err, c.want)
		}
	}
}

func TestTheURLComesBeforeTheVariablesAndThoseBeforeTheFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "credentials")
	if err := os.WriteFile(file, []byte("[lab]\naws_access_key_id = filed\naws_secret_access_key = f#1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	env := variables{
		"AWS_ENDPOINT_URL": "https://127.0.0.1:2", "AWS_REGION": "south", "AWS_SHARED_CREDENTIALS_FILE": file, "AWS_PROFILE": "lab",
	}
	expect := func(location, endpoint, region string, key accessKey) {
		t.Helper()
		at := must(parseAddress(location, env.get))
		if at.endpoint.String() != endpoint || at.region != region || at.key != key || at.name != "evidence" || at.prefix != "a/b" {
			t.Errorf("%s: got %+v", location, at)
		}
	}
	expect("s3://evidence/a/b/", "https://127.0.0.1:2", "south", accessKey{"filed", "f#1", ""})
	env["AWS_ACCESS_KEY_ID"], env["AWS_SECRET_ACCESS_KEY"], env["AWS_SESSION_TOKEN"] = "set", "s", "t"
	expect("s3://evidence/a/b", "https://127.0.0.1:2", "south", accessKey{"set", "s", "t"})
	expect("s3://given:g%2F1@evidence/a/b?endpoint=http://127.0.0.1:1&region=north", "http://127.0.0.1:1", "north", accessKey{"given", "g/1", ""})
}

func TestABadAddressIsRefusedWithoutBeingQuoted(t *testing.T) {
	const endpoint = "?endpoint=http://127.0.0.1:1"
	for location, want := range map[string]string{
		"s3://id:hunter2@evidence":                         "has no endpoint",
		"s3://id:hunter2@evidence?endpoint=127.0.0.1:1":    "endpoint is not valid",
		"s3://id:hunter2@evidence" + endpoint + "/path":    "endpoint is not valid",
		"s3://id:hunter2@evidence" + endpoint + "&regoin=": "URL is not valid",
		"s3://id:hunter2/x@evidence" + endpoint:            "URL is not valid",
		"s3://id:hunter2@" + endpoint:                      "URL is not valid",
		"s3://hunter2@evidence" + endpoint:                 "needs an access key",
		"s3://evidence" + endpoint:                         "needs an access key",
	} {
		if _, err := parseAddress(location,
			variables{}.get); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", location, err, want)
		}
	}
}
