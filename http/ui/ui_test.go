package ui

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"
)

func get(t *testing.T, files fstest.MapFS, path string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	handler(files).ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
	return answer
}

func TestWithoutTheBundleItSaysHowToGetIt(t *testing.T) {
	answer := get(t, fstest.MapFS{"index.html": {}, "icon.svg": {}}, "/ui")
	if !strings.Contains(answer.Body.String(), "make build") {
		t.Errorf("answered %d %q", answer.Code, answer.Body)
	}
}

func TestEveryAddressIsThePageButForTheAssets(t *testing.T) {
	files := fstest.MapFS{"index.html": {Data: []byte("page")}, "icon.svg": {}, "dist/app.js": {Data: []byte("script")}, "dist/app.css": {}}
	for path, want := range map[string]string{"/ui": "page", "/ui/rules/7/hits": "page", "/ui/assets/app.js": "script"} {
		answer := get(t, files, path)
		if answer.Body.String() != want || !strings.HasPrefix(answer.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s answered %q with %v", path, answer.Body, answer.Header())
		}
	}
	if answer := get(t, files, "/ui/assets/other.js"); answer.Code != http.StatusNotFound {
		t.Errorf("an unknown asset answered %d", answer.Code)
	}
}
