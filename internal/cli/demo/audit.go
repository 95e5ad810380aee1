package demo

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"
)

// privateMail takes its date.
const privateMail = `From: Personnel <personnel@corp.test>
To: release-team@corp.test
Subject: Your appraisal
Date: %s
Content-Type: text/plain; charset=utf-8

A prop from Custody's demo. It stands for a private mail that was reported by mistake.
`

// eraseMail has the analyst submit a private mail, which the admin then erases.
func (s *story) eraseMail(ctx context.Context) {
	mail := fmt.Appendf(nil, privateMail, s.exampleData.now.Add(-day).Format(time.RFC1123Z))
	s.tour.erased = s.analyse(ctx, "forwarded.eml", mail, "")
	made := s.post(ctx, s.admin, "/api/admin/erasures", object{
		"analysis_id": s.tour.erased, "reason": "A private mail, reported by mistake.",
	})
	blobs, _ := made["erased"].(float64)
	s.require(blobs > 0, "the erasure gave up no blob")
}

// takeExtract checks that the auditor is given the extract that the tour offers.
func (s *story) takeExtract(ctx context.Context) {
	auditor := s.login(ctx, "auditor")
	if s.err != nil {
		return
	}
	answer, err := auditor.Open(ctx, http.MethodGet, "/api/audit/export?value="+rumouredDomain, nil)
	if err != nil {
		s.err = err
		return
	}
	defer answer.Body.Close()
	_, s.err = io.Copy(io.Discard, answer.Body)
}
