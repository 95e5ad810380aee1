package features

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"

	"github.com/custody/custody/events/embedded"
	"github.com/custody/custody/internal/storage/blob/s3test"
	"github.com/custody/custody/internal/testkit/harness"
)

type bucketSteps struct {
	*world
	bucket *s3test.Server
	second *harness.Server
}

func (w *world) StepsBucket(sc scenarioContext) {
	s := &bucketSteps{world: w}
	sc.Step(`^a bucket$`, s.start)
	sc.Step(`^the bucket goes down$`, func() { s.bucket.Fail(s3test.HangUp) })
	sc.Step(`^the bucket holds (nothing of )?`+quoted+`$`, func(nothing, text string) {
		keys := s.keysHolding(text)
		w.require((len(keys) == 0) == (nothing != ""), "%q is in %q", text, keys)
	})
	sc.Step(`^the bucket is back$`, func() { s.bucket.Recover() })
	sc.Step(`^a server with a wrong key for the bucket stops at once, and does not show the key$`, func() {
		server := w.newServer()
		server.Env = s.settings("first", "a-wrong-secret")
		_, err := server.Run(w.ctx, "serve", "--listen", "127.0.0.1:0")
		w.require(err != nil && strings.Contains(err.Error(), "refuses the access key") && !strings.Contains(err.Error(), "a-wrong-secret"), "got %v", err)
	})
	sc.Step(`^a server without workers on the bucket, Postgres and a separate event store$`, func() {
		eventStore, err := embedded.Start(w.ctx, w.database(), slog.New(slog.DiscardHandler))
		w.must(err)
		w.later(eventStore.Close)
		server := w.newServer()
		server.Env = append(s.settings("first", s.bucket.Secret), "CUSTODY_EVENTSTORE_URL="+eventStore.URL())
		server.Args = []string{"--workers", "0"}
		w.serve(server)
	})
	sc.Step(`^a second process with workers and a copy of the secrets, where `+quoted+` is `+quoted+`$`, s.startSecond)
	sc.Step(`^an indicator too large for an event$`, func() { w.parcel = bundleOf(indicator("description", strings.Repeat("long ", 250_000))) })
	sc.Step(`^no process keeps a file but its secrets, or has shown the bucket's key$`, func() {
		s.keepsNothing(w.server)
		s.keepsNothing(s.second)
	})
	sc.Step(`^a backup is restored into another place in the bucket, and the first is lost$`, s.move)
}

func (s *bucketSteps) start() {
	var err error
	if s.bucket, err = s3test.Start(s.ctx); errors.Is(err, s3test.ErrMissing) {
		s.t.Skip(err)
	}
	s.must(err)
	s.later(func() error { s.bucket.Close(); return nil })
}

// settings leave nothing to the variables that the tests were started with.
func (s *bucketSteps) settings(prefix, secret string) []string {
	return []string{
		"CUSTODY_BLOB_URL=" + s.bucket.URL(s3test.Bucket, prefix),
		"AWS_ACCESS_KEY_ID=" + s.bucket.KeyID, "AWS_SECRET_ACCESS_KEY=" + secret, "AWS_SESSION_TOKEN=", "AWS_REGION=",
	}
}

func (s *bucketSteps) startSecond(name, there string) {
	s.second = &harness.Server{Binary: s.server.Binary, Data: s.tempDir(), PostgresURL: s.server.PostgresURL, Env: s.server.Env}
	s.must(os.CopyFS(s.second.SecretPath(""), os.DirFS(s.server.SecretPath(""))))
	s.must(s.second.Start(s.ctx))
	s.later(func() error { return retire(s.second) })
	moved := *s.as(name)
	moved.Client = moved.At(s.second)
	s.callers[there] = &moved
}

func (s *bucketSteps) keysHolding(text string) (keys []string) {
	for stored := range s.bucket.Client.ListObjectsIter(s.ctx, s3test.Bucket, minio.ListObjectsOptions{Recursive: true}) {
		s.must(stored.Err)
		file := filepath.Join(s.tempDir(), filepath.Base(stored.Key))
		s.must(s.bucket.Client.FGetObject(s.ctx, s3test.Bucket, stored.Key, file, minio.GetObjectOptions{}))
		if strings.Contains(readBlobFile(file), text) {
			keys = append(keys, stored.Key)
		}
	}
	return keys
}

// keepsNothing allows the note by which a running server tells its address.
func (s *bucketSteps) keepsNothing(server *harness.Server) {
	s.eventually("the files under "+server.Data+" to go", func() bool {
		return fs.WalkDir(os.DirFS(server.Data), ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !slices.Contains([]string{"secrets", "servers"}, filepath.Dir(path)) {
				return fs.ErrExist
			}
			return err
		}) == nil
	})
	output := server.Stdout.String() + server.Log.String()
	s.require(!strings.Contains(output, s.bucket.KeyID) && !strings.Contains(output, s.bucket.Secret), "the key was shown")
}

// move takes the scenario's server along, so that its callers follow it.
func (s *bucketSteps) move() {
	backup := filepath.Join(s.tempDir(), "backup.zip")
	_, err := s.second.Run(s.ctx, "backup", backup)
	s.must(errors.Join(err, retire(s.second), retire(s.server)))
	for stored := range s.bucket.Client.ListObjectsIter(s.ctx, s3test.Bucket, minio.ListObjectsOptions{Prefix: "first/", Recursive: true}) {
		s.must(stored.Err)
		s.must(s.bucket.Client.RemoveObject(s.ctx, s3test.Bucket, stored.Key, minio.RemoveObjectOptions{}))
	}

	s.server.Data, s.server.PostgresURL, s.server.Env = s.tempDir(), s.database(), s.settings("restored", s.bucket.Secret)
	_, err = s.server.Run(s.ctx, "restore", backup)
	s.must(err)
	s.later(func() error { return retire(s.server) })
	s.must(s.server.Start(s.ctx))
	// A backup holds no login.
	s.login(s.as("ana"))
}
