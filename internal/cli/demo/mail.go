package demo

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/custody/custody/internal/cli/client"
)

// reportedMail takes its date. Only its attachment names the page that the workspace knows.
const reportedMail = `Received: from out.notify.example ([198.51.100.80]) by mx.corp.test; %[1]s
Authentication-Results: mx.corp.test; spf=fail smtp.mailfrom=notify.example; dkim=none; dmarc=fail
From: Code review <reviews@notify.example>
Reply-To: helpdesk@review-desk.example
To: release-team@corp.test
Subject: A review is waiting for you
Date: %[1]s
MIME-Version: 1.0
Content-Type: multipart/mixed; boundary=part

--part
Content-Type: text/html; charset=utf-8

<p>A change to the release scripts needs your approval today. Open the attached summary to sign in.</p>
<p>Your settings: <a href="https://review-desk.example/settings">https://git.corp.test/settings</a></p>
--part
Content-Type: text/html; charset=utf-8
Content-Disposition: attachment; filename=review-4127.html

<!doctype html>
<title>A prop from Custody's demo</title>
<form action="https://code-review.example/login"><input name="user"><input name="secret" type="password"></form>
--part--
`

func (s *story) triageMail(ctx context.Context) {
	mail := fmt.Appendf(nil, reportedMail, s.exampleData.now.Add(-2*day).Format(time.RFC1123Z))
	s.tour.mail = s.analyse(ctx, "A review is waiting for you.eml", mail, s.phishingCase)
	var analysis client.Analysis
	s.call(ctx, s.analyst, http.MethodGet, "/analyses/"+s.tour.mail, nil, &analysis)
	verdict, _ := analysis.Verdict()
	s.require(verdict.Level == "malicious", "its verdict is %q, and should be malicious", verdict.Level)
}
