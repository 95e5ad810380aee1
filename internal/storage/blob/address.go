package blob

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/minio/minio-go/v7/pkg/s3utils"
	"gopkg.in/ini.v1"
)

// address says where a bucket is, and how to be let in.
type address struct {
	endpoint             *url.URL
	region, name, prefix string
	key                  accessKey
}

type accessKey struct{ id, secret, token string }

// parseAddress reads an s3:// URL, which it never quotes. The endpoint has no
// default, so that evidence goes to no host that the operator has not named.
func parseAddress(location string, getenv func(string) string) (address, error) {
	errMalformed := errors.New("the blob store's URL is not valid: write it as s3://BUCKET/PREFIX?endpoint=URL&region=REGION, with any key percent-encoded")
	u, err := url.Parse(location)
	// An @ after the host is the end of a secret whose / or ? was not encoded.
	if err != nil || u.Fragment != "" || strings.Contains(u.Path+u.RawQuery, "@") || s3utils.CheckValidBucketNameStrict(u.Host) != nil {
		return address{}, errMalformed
	}
	query, err := url.ParseQuery(u.RawQuery)
	endpoint, region := cmp.Or(query.Get("endpoint"), getenv("AWS_ENDPOINT_URL")), cmp.Or(query.Get("region"), getenv("AWS_REGION"))
	query.Del("endpoint")
	query.Del("region")
	if err != nil || len(query) > 0 {
		return address{}, errMalformed
	}
	at := address{name: u.Host, prefix: strings.Trim(u.Path, "/")}
	if at.endpoint, err = parseEndpoint(endpoint); err != nil {
		return address{}, err
	}
	at.region = cmp.Or(region, s3utils.GetRegionFromURL(*at.endpoint), "us-east-1")
	at.key, err = findKey(u.User, getenv)
	return at, err
}

func parseEndpoint(text string) (*url.URL, error) {
	if text == "" {
		return nil, errors.New("the blob store's bucket has no endpoint: add ?endpoint=https://HOST to its URL, or set AWS_ENDPOINT_URL")
	}
	u, err := url.Parse(text)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || u.User != nil ||
		strings.Trim(u.Path, "/")+u.RawQuery != "" {
		return nil, errors.New("the blob store's endpoint is not valid: write it as https://HOST or http://HOST:PORT")
	}
	return u, nil
}

// findKey takes the first source that holds any part of a key. The client's own
// providers are not used, since they may run programs and call other hosts.
func findKey(user *url.Userinfo, getenv func(string) string) (key accessKey, err error) {
	key.id = user.Username()
	key.secret, _ = user.Password()
	if key == (accessKey{}) {
		key = accessKey{getenv("AWS_ACCESS_KEY_ID"), getenv("AWS_SECRET_ACCESS_KEY"), getenv("AWS_SESSION_TOKEN")}
	}
	if key == (accessKey{}) {
		key, err = sharedKey(getenv)
	}
	if err == nil && (key.id == "" || key.secret == "") {
		err = errors.New("the blob store's bucket needs an access key and its secret: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or put them in the shared credentials file")
	}
	return key, err
}

// sharedKey reads the shared credentials file, if there is one.
func sharedKey(getenv func(string) string) (accessKey, error) {
	path := getenv("AWS_SHARED_CREDENTIALS_FILE")
	if home := getenv("HOME"); path == "" && home != "" {
		path = filepath.Join(home, ".aws", "credentials")
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return accessKey{}, nil
	}
	if err != nil {
		return accessKey{}, fmt.Errorf("read the shared credentials file: %w", err)
	}
	file, err := ini.LoadSources(ini.LoadOptions{SpaceBeforeInlineComment: true}, text)
	if err != nil {
		// The parser's error quotes the line.
		return accessKey{}, fmt.Errorf("the shared credentials file %s is not valid", path)
	}
	profile := file.Section(cmp.Or(getenv("AWS_PROFILE"), "default"))
	return accessKey{
		profile.Key("aws_access_key_id").String(), profile.Key("aws_secret_access_key").String(),
		profile.Key("aws_session_token").String(),
	}, nil
}
