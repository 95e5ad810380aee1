package watch

import (
	"bytes"
	"strings"

	"github.com/custody/custody/internal/detection/logs"
	"github.com/custody/custody/internal/intel/value"
)

// urlFields names the fields in which a log holds the parts of a URL. The port and the query may be in the other two.
type urlFields struct{ host, port, path, query string }

var splitURLs = []urlFields{
	{host: "host", path: "uri"},                                                  // Zeek
	{host: "host", path: "request_uri"},                                          // nginx
	{host: "http.hostname", port: "http.http_port", path: "http.url"},            // Suricata
	{host: "url.domain", port: "url.port", path: "url.path", query: "url.query"}, // the Elastic Common Schema
	{host: "cs-host", path: "cs-uri-stem", query: "cs-uri-query"},                // W3C's extended format
}

// anyScheme makes package value read what follows as a URL, whatever its host and path are like.
const anyScheme = "http://"

// scanSplitURLs reads the URLs that the current record holds in several fields. Each stands for itself under any scheme.
func (m *matcher) scanSplitURLs(record *logs.Record) {
	for i := range splitURLs {
		fields := &splitURLs[i]
		// A path that does not begin so is none, or is a whole URL, as a proxy is sent.
		path := record.Get(fields.path)
		if !bytes.HasPrefix(path, []byte("/")) {
			continue
		}
		m.url = fields.appendURL(m.url[:0], record, path)
		if !m.scanner.mayMatch(borrow(m.url)) {
			continue
		}
		if v := value.Parse(string(m.url)); v.Kind == value.URL {
			m.hold(value.Value{Kind: value.URL, Text: strings.TrimPrefix(v.Text, anyScheme)})
		}
	}
}

func (f *urlFields) appendURL(url []byte, record *logs.Record, path []byte) []byte {
	host, port := record.Get(f.host), optional(record, f.port)
	url = append(url, anyScheme...)
	if bytes.Count(host, []byte(":")) > 1 && host[0] != '[' {
		url = append(append(append(url, '['), host...), ']')
	} else {
		url = append(url, host...)
	}
	if hasPort := url[digit.start(borrow(url), len(url))-1] == ':'; len(port) > 0 && !hasPort {
		url = append(append(url, ':'), port...)
	}
	url = append(bytes.TrimSuffix(url, []byte(":443")), path...)
	if query := optional(record, f.query); len(query) > 0 && bytes.IndexByte(path, '?') < 0 {
		url = append(append(url, '?'), query...)
	}
	return url
}

// optional returns nothing for a dash, which is how a table writes an empty field.
func optional(record *logs.Record, name string) []byte {
	if name == "" {
		return nil
	}
	if text := record.Get(name); string(text) != "-" {
		return text
	}
	return nil
}
