package misp

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/attack"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
	"github.com/custody/custody/internal/platform/jsonscan"
)

// cluster is an entry of a galaxy. A tag only names it; an export also describes it.
type cluster struct {
	galaxy, name, description string
	synonyms                  []string
}

func describedClusters(galaxies jsonscan.Value) (all []cluster) {
	for galaxy := range galaxies.Items() {
		for entry := range galaxy.Get("GalaxyCluster").Items() {
			c := cluster{
				galaxy: cmp.Or(scalar(entry.Get("type")), scalar(galaxy.Get("type"))),
				name:   scalar(entry.Get("value")), description: scalar(entry.Get("description")),
			}
			for synonym := range entry.Get("meta").Get("synonyms").Items() {
				c.synonyms = append(c.synonyms, scalar(synonym))
			}
			all = append(all, c)
		}
	}
	return all
}

var (
	galaxyTag = regexp.MustCompile(`^misp-galaxy:([^=]+)="(.+)"$`)
	// attackName ends in an id, as in "APT28 - G0007".
	attackName = regexp.MustCompile(`^(.*?) - ([TGS]\d{4}(?:\.\d{3})?)$`)
)

// galaxies returns the actors, malware and techniques that a record names, the described ones first. One may come twice.
func (e event) galaxies(r record, level stix.TLP) (objects []author.Object) {
	clusters := slices.Clone(r.clusters)
	for _, tag := range r.tags {
		if m := galaxyTag.FindStringSubmatch(tag); m != nil {
			clusters = append(clusters, cluster{galaxy: m[1], name: m[2]})
		}
	}
	for _, c := range clusters {
		if kind := stixTypeOf(c.galaxy); kind != "" && c.name != "" {
			objects = append(objects, e.clusterObject(kind, c, cmp.Or(level, e.sender.TLP)))
		}
	}
	return objects
}

// clusterObject is shared by the sender's events of one level, so that a red event does not restrict what a clear one has named.
func (e event) clusterObject(kind string, c cluster, level stix.TLP) author.Object {
	name, externalID := c.name, ""
	if m := attackName.FindStringSubmatch(c.name); m != nil {
		name, externalID = m[1], m[2]
	}
	if _, known := attack.Find(externalID); known && kind == "attack-pattern" {
		return author.Technique(externalID).Marked(stix.Clear) // it has ATT&CK's own id, which no event may restrict
	}
	object := author.New(author.ID(kind, e.sender.ID, strings.ToLower(name), level.String()), dateless).With("name", name).Marked(level)
	if externalID != "" {
		object.With("external_references", []author.Object{{"source_name": "mitre-attack", "external_id": externalID}})
	}
	if kind == "malware" {
		object.With("is_family", true)
	}
	if c.description != "" || c.synonyms != nil {
		// Being dated, it stays current when a later event gives the bare name.
		object.With("description", c.description).With("aliases", c.synonyms).With("modified", author.Timestamp(e.modified))
	}
	return object
}

// stixTypeOf is empty for a galaxy of anything else, such as countries, whose tag stays as a label.
// ATT&CK's galaxies have had several prefixes.
func stixTypeOf(galaxy string) string {
	for _, kind := range []string{"attack-pattern", "intrusion-set", "threat-actor", "malware", "tool"} {
		if galaxy == kind || strings.HasSuffix(galaxy, "-"+kind) {
			return kind
		}
	}
	switch galaxy {
	case "microsoft-activity-group", "mitre-ics-groups":
		return "intrusion-set"
	case "malpedia", "ransomware", "rat", "banker", "botnet", "backdoor", "stealer", "cryptominers", "android", "exploit-kit", "mitre-ics-software":
		return "malware"
	}
	return ""
}
