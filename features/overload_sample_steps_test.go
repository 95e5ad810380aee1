package features

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// The two ends of a form whose only field is the sample.
const (
	formType  = "multipart/form-data; boundary=end-of-the-sample"
	formStart = "--end-of-the-sample\r\nContent-Disposition: form-data; name=\"file\"; filename=\"sample\"\r\n\r\n"
	formEnd   = "\r\n--end-of-the-sample--\r\n"
)

func (w *world) StepsOverloadSamples(sc scenarioContext) {
	sc.Step(`^a sample of (\d+) MiB is streamed$`, func(size int) { w.streamSample(mebibytesOf(size)) })
	sc.Step(`^an archive of (\d+) members of (\d+) MiB is unpacked to (\d+), with a note naming `+quoted+`$`, w.unpacksTo)
}

// largestSampleTime is the wait for a sample at a limit. No time is promised for one, and 1,000 members take over a minute.
const largestSampleTime = 5 * time.Minute

// mebibytesOf is filler that is never in memory whole.
func mebibytesOf(size int) io.Reader {
	block, parts := filler(1, "MiB"), make([]io.Reader, size)
	for i := range parts {
		parts[i] = strings.NewReader(block)
	}
	return io.MultiReader(parts...)
}

func (w *world) streamSample(content io.Reader) value {
	form := io.MultiReader(strings.NewReader(formStart), content, strings.NewReader(formEnd))
	return w.act(w.as("admin").with("Content-Type", formType), http.MethodPost, "/submit", form)
}

func (w *world) unpacksTo(members, size, unpacked int, naming string) {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for i := range members {
		member, err := archive.Create(fmt.Sprintf("%d.txt", i))
		w.must(err)
		_, err = io.Copy(member, io.MultiReader(strings.NewReader(unique("member")), mebibytesOf(size)))
		w.must(err)
	}
	w.must(archive.Close())
	id := w.streamSample(&content).text("analysis_id")
	var notes string
	w.eventuallyWithin(largestSampleTime, "the archive to be unpacked", func() bool {
		notes, _ = w.get(w.as("admin"), "/analyses/"+id).at("intake_notes").raw.(string)
		return notes != ""
	})
	w.require(strings.Contains(notes, naming), "want %q named in %q", naming, notes)
	last := fmt.Sprintf("/analyses?parent_id=%s&offset=%d", id, unpacked-1)
	w.expect(w.get(w.as("admin"), last), "count", 1)
}
