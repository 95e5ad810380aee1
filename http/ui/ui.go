// Package ui serves the web UI, whose source is in web. It is a client of the public API like any other,
// so nothing here knows a caller, and the page loads nothing but these files.
package ui

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"
)

// The bundle in dist is made by make, and is not committed.
//
//go:embed index.html icon.svg all:dist
var embedded embed.FS

// Prefix is where the UI is mounted.
const Prefix = "/ui"

// policy also refuses every DOM call that takes markup, so that foreign text could not become HTML even by mistake.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

const unbundled = `This binary was built without the web UI. Everything else works: /api/docs describes the API.

To get the UI, build with "make build" in a clone of the repository, which needs Node.js and npm, or install a package made by "make dist".
`

// Handler serves the files under assets, and the page at every other address, which the page then reads.
func Handler() http.Handler { return handler(embedded) }

func handler(files fs.FS) http.Handler {
	assets := map[string]http.Handler{}
	scripts, _ := fs.Glob(files, "dist/*.js") // only a bad pattern fails; app.js fetches the others when it needs them
	for _, name := range append(scripts, "index.html", "icon.svg", "dist/app.js", "dist/app.css") {
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				_, _ = io.WriteString(w, unbundled) // a client that has left needs no answer
			})
		}
		assets[path.Base(name)] = asset(name, content)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, isAsset := strings.CutPrefix(r.URL.Path, Prefix+"/assets/")
		switch {
		case !isAsset:
			assets["index.html"].ServeHTTP(w, r)
		case assets[name] != nil:
			assets[name].ServeHTTP(w, r)
		default:
			http.NotFound(w, r)
		}
	})
}

// asset may be cached, and is checked on each use, so that an upgrade shows at once.
func asset(name string, content []byte) http.Handler {
	tag := fmt.Sprintf(`"%.12x"`, sha256.Sum256(content))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("ETag", tag)
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	})
}
