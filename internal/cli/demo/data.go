package demo

import "time"

const (
	campaignName = "Operation Paper Lantern"
	day          = 24 * time.Hour
)

// exampleData is the story's STIX: what each source sends, and the objects to which the analysts refer.
type exampleData struct {
	now                                     time.Time
	intelligence, sensed, guessed, phishing *batch

	group, campaign, implant, mirror, relay object
	mirrorIndicator, mirrorDomain           object
	relayAddress, parkedDomain              object
	host, sighting, beacon, survey          object
}

func newExampleData(now time.Time) *exampleData {
	c := &exampleData{now: now}
	c.writeAdversary()
	c.writeInfrastructure()
	c.writeStale()
	c.writeSensed()
	c.writeGuessed()
	c.writePhishing()
	return c
}

func (c *exampleData) writeAdversary() {
	b := &batch{at: c.now.Add(-6 * day), marking: tlpGreen}
	c.intelligence = b
	c.group = b.add("intrusion-set", object{
		"name": "Tallow Moth", "aliases": []string{"EXAMPLE-17"}, "primary_motivation": "organizational-gain", "confidence": 70,
		"description": "A fictional group that steals signing keys from software makers, by way of their build systems.",
	})
	c.campaign = b.add("campaign", object{
		"name": campaignName, "first_seen": b.hoursAgo(30 * 24), "objective": "Reach release signing keys", "confidence": 80,
		"description": "A fictional campaign. A lookalike mirror serves a build plug-in that surveys the host and calls a relay.",
	})
	c.implant = b.add("malware", object{
		"name": "Wickfinch", "is_family": true, "malware_types": []string{"backdoor"},
		"description": "A fictional Linux implant that the plug-in's install script leaves behind.",
	})
	b.relate(c.campaign, "attributed-to", c.group)
	b.relate(c.campaign, "uses", c.implant)
	b.relate(c.campaign, "targets",
		b.add("identity", object{"name": "Software makers", "identity_class": "class", "sectors": []string{"technology"}}))
	// The red team's scenario is made of the campaign's techniques, so none of them may be gated.
	b.uses(c.campaign, "T1195.001", "T1082", "T1033", "T1057", "T1083", "T1087.001")
	b.uses(c.group, "T1195.001", "T1082", "T1087.001")
	b.uses(c.implant, "T1071.001")
}

func (c *exampleData) writeInfrastructure() {
	b := c.intelligence
	c.mirror = b.add("infrastructure", object{"name": "Lookalike plug-in mirror", "infrastructure_types": []string{"hosting-malware"}})
	c.mirrorDomain = b.value("domain-name", "plugin-mirror.example")
	c.mirrorIndicator = b.indicator("Mirror domain", "[domain-name:value = 'plugin-mirror.example']", 85, c.mirror)
	b.relate(c.campaign, "uses", c.mirror)
	b.relate(c.mirror, "delivers", c.implant)
	b.relate(c.mirror, "consists-of", c.mirrorDomain)
	c.parkedDomain = b.value("domain-name", "recipes.example")
	shared := ids(b.value("ipv4-addr", "198.51.100.23"))
	c.mirrorDomain["resolves_to_refs"], c.parkedDomain["resolves_to_refs"] = shared, shared
	b.relate(c.mirror, "related-to", c.parkedDomain)["confidence"] = 15

	b.marking = tlpAmber
	c.relay = b.add("infrastructure", object{"name": "Wickfinch relay", "infrastructure_types": []string{"command-and-control"}})
	c.relayAddress = b.value("ipv4-addr", "203.0.113.77")
	b.indicator("Relay address", "[ipv4-addr:value = '203.0.113.77']", 75, c.relay)
	b.relate(c.implant, "beacons-to", c.relay)
	b.relate(c.relay, "consists-of", c.relayAddress)

	// A report below TLP:RED has to withhold this.
	b.marking = tlpRed
	b.add("note", object{
		"abstract": "Another victim", "object_refs": ids(c.campaign),
		"content": "A member lost a signing key four days after its first beacon, and has not yet said so in public.",
	})
}

// writeStale adds what a feed gathers over time: indicators on which nobody should act.
func (c *exampleData) writeStale() {
	b := c.intelligence
	b.marking = tlpGreen
	b.indicator("Mirror address", "[ipv4-addr:value = '198.51.100.23']", 30, c.group)
	b.indicator("Neighbour of the mirror", "[domain-name:value = 'recipes.example']", 15, c.group)["revoked"] = true
	old := b.indicator("Last year's mirror", "[domain-name:value = 'old-mirror.example']", 80, c.group)
	old["valid_from"], old["valid_until"] = b.hoursAgo(400*24), b.hoursAgo(200*24)
}

func (c *exampleData) writeSensed() {
	b := &batch{at: c.now, marking: tlpAmber}
	c.sensed = b
	c.host = b.add("infrastructure", object{"name": "build-02.corp.test", "description": "The build server that makes releases."})
	address := b.value("ipv4-addr", "192.0.2.42")
	install := b.observable("process", object{
		"pid": 4180, "command_line": "/bin/sh postinstall.sh", "cwd": "/srv/build/plugins/lantern-cache",
	})
	c.survey = b.observable("process", object{
		"pid": 4183, "command_line": "/usr/bin/cut -d: -f1 /etc/passwd", "parent_ref": install.id(),
	})
	c.beacon = b.observable("network-traffic", object{
		"src_ref": address.id(), "dst_ref": c.relayAddress.id(), "dst_port": 443, "protocols": []string{"ipv4", "tcp"},
		"start": b.hoursAgo(3),
	})
	observed := b.add("observed-data", object{
		"first_observed": b.hoursAgo(3), "last_observed": b.hoursAgo(1), "number_observed": 1,
		"object_refs": ids(install, c.survey, c.beacon),
	})
	c.sighting = b.add("sighting", object{
		"sighting_of_ref": c.mirrorIndicator.id(), "observed_data_refs": ids(observed), "count": 3,
		"first_seen": b.hoursAgo(3), "last_seen": b.hoursAgo(1),
	})
	b.relate(c.host, "consists-of", address)
	b.relate(install, "related-to", c.host)
	b.relate(observed, "related-to", c.host)
	b.relate(c.campaign, "compromises", c.host)
}

// writeGuessed claims more confidence than an AI may, which draws the story's one warning.
func (c *exampleData) writeGuessed() {
	b := &batch{at: c.now, marking: tlpGreen}
	c.guessed = b
	b.indicator("Possible second mirror", "[domain-name:value = 'plugins-mirror.example']", 40,
		c.mirror)["x_platform_correlation_confidence"] = 95
}

func (c *exampleData) writePhishing() {
	b := &batch{at: c.now.Add(-2 * day), marking: tlpGreen}
	c.phishing = b
	page := b.add("infrastructure", object{"name": "Fake code-review login", "infrastructure_types": []string{"phishing"}})
	mail := b.observable("email-message", object{
		"is_multipart": false, "subject": "A review is waiting for you", "from_ref": b.value("email-addr", "reviews@notify.example").id(),
	})
	b.relate(page, "consists-of", b.value("url", "https://code-review.example/login"))
	b.relate(mail, "related-to", page)
	b.indicator("Login page", "[url:value = 'https://code-review.example/login']", 60, page)
}
