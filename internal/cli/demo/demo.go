// Package demo fills an empty installation with a worked example, through the public API alone.
//
// The story is fiction, and every name and address in it is reserved. Each step checks that it had its effect,
// so a demo that is ready shows all that its tour promises.
package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/custody/custody/internal/cli/client"
)

// limit is far more than the story takes. It turns a step that hangs into an error.
const limit = 2 * time.Minute

// Fill tells the story to a server whose admin has this password, which the users that it adds share.
func Fill(ctx context.Context, server client.Client, password string) (Tour, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	s := &story{server: server, exampleData: newExampleData(time.Now()), tour: Tour{url: server.URL, password: password}}
	for _, chapter := range []struct {
		name string
		tell func(context.Context)
	}{
		{"add the users and keys", s.addCallers},
		{"write the first rules", s.writeRules},
		{"ingest the intelligence", s.receiveIntelligence},
		{"build the investigation", s.buildInvestigation},
		{"ingest what the sensors saw", s.receiveSightings},
		{"analyse the samples", s.submitSamples},
		{"review the links", s.reviewLinks},
		{"weigh the hypotheses", s.weighHypotheses},
		{"emulate the campaign", s.emulate},
		{"close two gaps", s.closeGaps},
		{"look up and label the values", s.curate},
		{"write the reports", s.writeReports},
		{"open the other investigations", s.openOthers},
		{"triage a reported mail", s.triageMail},
		{"send the logs", s.sendLogs},
		{"add a source", s.addSource},
		{"work the alerts", s.workAlerts},
		{"retract a rumour", s.retractRumour},
		{"erase a private mail", s.eraseMail},
		{"take an extract", s.takeExtract},
		{"share out the work", s.shareWork},
	} {
		chapter.tell(ctx)
		if s.err != nil {
			return Tour{}, fmt.Errorf("%s: %w", chapter.name, s.err)
		}
	}
	return s.tour, nil
}

// story is what one chapter leaves for the next. After the first failure its requests do nothing, and err has the cause.
type story struct {
	server      client.Client
	exampleData *exampleData
	tour        Tour
	err         error

	phishingCase string

	admin, analyst, senior client.Client
	feed, sensor, enricher client.Client
}

func (s *story) addCallers(ctx context.Context) {
	s.admin = s.login(ctx, "admin")
	for _, user := range [][2]string{{"analyst", "analyst"}, {"senior", "senior_analyst"}, {"auditor", "auditor"}} {
		s.post(ctx, s.admin, "/api/admin/users", object{"username": user[0], "role": user[1], "password": s.tour.password})
	}
	s.analyst, s.senior = s.login(ctx, "analyst"), s.login(ctx, "senior")
	s.feed = s.addKey(ctx, "sharing-feed", "addon")
	s.sensor = s.addKey(ctx, "host-sensor", "addon")
	s.enricher = s.addKey(ctx, "enrichment", "ai")
}

func (s *story) login(ctx context.Context, username string) (user client.Client) {
	if s.err == nil {
		user, s.err = s.server.Login(ctx, username, s.tour.password)
	}
	return user
}

func (s *story) addKey(ctx context.Context, name, producer string) client.Client {
	caller := s.server
	caller.Key = s.post(ctx, s.admin, "/api/admin/keys", object{
		"name": name, "scopes": []string{"ingest"}, "producer": producer,
	}).text("key")
	return caller
}
