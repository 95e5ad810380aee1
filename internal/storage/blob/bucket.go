package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/custody/custody/internal/platform/fault"
)

const (
	// attempts is low because a caller is waiting, and those who can wait longer try again themselves.
	attempts = 3
	// maxObjectSize is the most that S3 takes in one request.
	maxObjectSize = 5 << 30
)

// bucket keeps blobs as objects on S3.
type bucket struct {
	client       minio.Core
	name, prefix string
}

func openBucket(ctx context.Context, at address, stall time.Duration) (*bucket, error) {
	client, err := minio.New(at.endpoint.Host, &minio.Options{
		Creds:  credentials.NewStaticV4(at.key.id, at.key.secret, at.key.token),
		Secure: at.endpoint.Scheme == "https", Region: at.region, Transport: newTransport(stall), MaxRetries: attempts,
	})
	if err != nil {
		return nil, fmt.Errorf("the blob store's endpoint is not valid: %w", err)
	}
	b := &bucket{client: minio.Core{Client: client}, name: at.name, prefix: at.prefix}
	err = b.probe(ctx)
	switch refusal := minio.ToErrorResponse(err); {
	case err == nil:
		return b, nil
	case refusal.Code == minio.NoSuchBucket:
		return nil, fmt.Errorf("the blob store's bucket %q does not exist at %s; make it first", at.name, at.endpoint)
	case refusal.StatusCode == http.StatusForbidden:
		return nil, fmt.Errorf("the blob store's bucket %q at %s refuses the access key (%s); check the key, its secret and its right to list the bucket", at.name, at.endpoint, refusal.Code)
	default:
		return nil, fmt.Errorf("reach the blob store's bucket %q at %s: %w", at.name, at.endpoint, err)
	}
}

// probe lists one object. Without that right, S3 would not tell a missing object from a forbidden one.
func (b *bucket) probe(ctx context.Context) error {
	for first := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: path.Join(b.prefix,
		keyPrefix) + "/", MaxKeys: 1}) {
		return first.Err
	}
	return ctx.Err()
}

func (b *bucket) object(name string) string { return path.Join(b.prefix, Key(name)) }

// keep uploads in one request, which S3 applies wholly or not at all, and which leaves no parts behind if it fails.
func (b *bucket) keep(ctx context.Context, name string, spooled *os.File, sum string) (moved bool, err error) {
	size, err := spooled.Seek(0, io.SeekEnd)
	if err != nil {
		return false, writeError(err)
	}
	if size > maxObjectSize {
		return false, fault.TooLarge("a blob in a bucket may have at most 5 GiB")
	}
	// The hash is signed in place of the client's own, so the server can refuse bytes that changed on the way.
	options := minio.PutObjectOptions{DisableContentSha256: true}
	if _, err := b.client.PutObject(ctx, b.name, b.object(name), io.NewSectionReader(spooled, 0, size), size, "", sum,
		options); err != nil {
		return false, unavailable(ctx, err)
	}
	return false, nil
}

func (b *bucket) open(ctx context.Context, name string) (io.ReadCloser, error) {
	body, _, _, err := b.client.GetObject(ctx, b.name, b.object(name), minio.GetObjectOptions{})
	if err == nil {
		return download{body, ctx}, nil
	}
	// The client takes any bare 404 for a missing object, even that of a proxy which has lost its server.
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		if err = b.probe(ctx); err == nil {
			return nil, fmt.Errorf("%s: %w", name, ErrNotFound)
		}
	}
	return nil, unavailable(ctx, err)
}

func (b *bucket) remove(ctx context.Context, name string) error {
	if err := b.client.RemoveObject(ctx, b.name, b.object(name), minio.RemoveObjectOptions{}); err != nil {
		return unavailable(ctx, err)
	}
	return nil
}

// download tells a broken connection from the end of a blob, so that it is not taken for damage.
type download struct {
	io.ReadCloser
	ctx context.Context
}

func (d download) Read(data []byte) (int, error) {
	n, err := d.ReadCloser.Read(data)
	if err != nil && !errors.Is(err, io.EOF) {
		err = unavailable(d.ctx, err)
	}
	return n, err
}

// unavailable covers every failure of the bucket, a revoked key too: none says anything about the
// blob, and each passes once it is put right. Only the cause's text is kept, since it may be an io.EOF.
func unavailable(ctx context.Context, cause error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return fault.Unavailable(errors.New(cause.Error()), "the blob store's bucket is not available; try again shortly")
}
