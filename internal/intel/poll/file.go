package poll

import (
	"context"
	"io"
	"net/http"
	"time"
)

// validators are a file's place: what lets its server say that it has not changed.
type validators struct {
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"last_modified,omitempty"`
}

func validatorsOf(header http.Header) validators {
	v := validators{ETag: header.Get("ETag")}
	modified, err := http.ParseTime(header.Get("Last-Modified"))
	now, _ := http.ParseTime(header.Get("Date"))
	// A file that was read within the second of its change may change again under the same date.
	if err == nil && now.Sub(modified) >= time.Second {
		v.LastModified = header.Get("Last-Modified")
	}
	return v
}

func (v validators) header() http.Header {
	header := http.Header{}
	if v.ETag != "" {
		header.Set("If-None-Match", v.ETag)
	}
	if v.LastModified != "" {
		header.Set("If-Modified-Since", v.LastModified)
	}
	return header
}

func fetchFile(ctx context.Context, s source, place *validators) (Result, error) {
	header := place.header()
	if s.Force {
		header = nil
	}
	answer, err := s.get(ctx, s.address, header)
	if err != nil {
		return Result{}, err
	}
	result := Result{Format: s.Kind, Edition: true}
	if answer.StatusCode == http.StatusNotModified {
		answer.Body.Close()
		return result, nil
	}
	content, err := unlessWebPage(answer.Body, "the file")
	if err != nil {
		answer.Body.Close()
		return Result{}, err
	}
	*place = validatorsOf(answer.Header)
	result.Body = struct {
		io.Reader
		io.Closer
	}{content, answer.Body}
	return result, nil
}
