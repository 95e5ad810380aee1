// Package s3test runs SeaweedFS on loopback, as an S3 server for tests.
package s3test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// Bucket is the one bucket that a new server has.
const Bucket = "evidence"

// Server is SeaweedFS behind a relay, which can play an outage.
type Server struct {
	// KeyID and Secret are the only key that is admitted.
	KeyID, Secret string
	// Client goes round the relay.
	Client *minio.Client

	weed    *weed
	relay   *httptest.Server
	standIn atomic.Pointer[http.HandlerFunc]
}

// Start returns once the bucket takes objects. Without SeaweedFS it is [ErrMissing].
func Start(ctx context.Context) (s *Server, err error) {
	s = &Server{KeyID: rand.Text(), Secret: rand.Text()}
	if s.weed, err = startWeed(s.KeyID, s.Secret); err != nil {
		return nil, err
	}
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.weed.address})
	s.relay = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if standIn := s.standIn.Load(); standIn != nil {
			(*standIn)(w, r)
			return
		}
		forward.ServeHTTP(w, r)
	}))
	s.Client, err = minio.New(s.weed.address,
		&minio.Options{Creds: credentials.NewStaticV4(s.KeyID, s.Secret, ""), Region: "us-east-1", MaxRetries: 1})
	if err == nil {
		err = s.weed.await(ctx, func(ctx context.Context) error { return s.Client.MakeBucket(ctx, Bucket, minio.MakeBucketOptions{}) })
	}
	if err == nil {
		err = s.weed.await(ctx, s.write)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) write(ctx context.Context) error {
	content := strings.NewReader("ready")
	_, err := s.Client.PutObject(ctx, Bucket, "ready", content, content.Size(), minio.PutObjectOptions{})
	return err
}

// URL is the location of a blob store on this server. It holds no key.
func (s *Server) URL(bucket, prefix string) string {
	return fmt.Sprintf("s3://%s/%s?endpoint=%s", bucket, prefix, s.relay.URL)
}

// Fail has standIn answer every request, until Recover.
func (s *Server) Fail(standIn http.HandlerFunc) { s.standIn.Store(&standIn) }

// HangUp is a stand-in that drops the connection.
func HangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// Recover ends an outage.
func (s *Server) Recover() { s.standIn.Store(nil) }

// Close stops the server and removes what it kept.
func (s *Server) Close() {
	s.weed.stop()
	s.relay.Close()
}
