// Package emulate runs harmless simulations of ATT&CK techniques on this host, to measure what detects them.
//
// A simulation is a read-only everyday command, an action on decoys that the step made, or a connection to
// the step's own loopback listener. Every command line is a constant: a request chooses only bounded numbers.
package emulate

import (
	"cmp"
	"context"
	"slices"

	"github.com/custody/custody/internal/intel/attack"
)

// Drill is the technique whose link the server opens, and whose visits it counts.
const Drill = "T1566.002"

// marker is all that a step echoes, decodes, sends or serves.
const marker = "custody-exercise-marker"

// Technique is a simulation in the catalogue.
type Technique struct {
	// ID, Name and Tactic are ATT&CK's. Description says what happens on the host.
	ID, Name, Tactic, Description string
	// Gated techniques belong to phase 2, and need an authorised engagement.
	Gated  bool
	Params []Param

	act func(*stepRun, context.Context) error
	// commands are alternatives: the first whose program the host has is the one that runs.
	commands []command
}

// Catalogue lists every technique, by tactic in the order of the matrix, then by id.
func Catalogue() []Technique {
	all := slices.Concat(ungatedTechniques(), gatedTechniques())
	for i := range all {
		known, _ := attack.Find(all[i].ID)
		all[i].Name, all[i].Tactic = known.Name, known.Tactics[0]
	}
	tactics := attack.Tactics()
	slices.SortFunc(all, func(a, b Technique) int {
		return cmp.Or(slices.Index(tactics, a.Tactic)-slices.Index(tactics, b.Tactic), cmp.Compare(a.ID, b.ID))
	})
	return all
}

// Find returns the technique with exactly this id.
func Find(id string) (Technique, bool) {
	for _, t := range Catalogue() {
		if t.ID == id {
			return t, true
		}
	}
	return Technique{}, false
}

// StandIns lists the ids in the catalogue that are id, its parent or its sub-techniques.
func StandIns(id string) []string {
	runnable, _ := Plan([]string{id})
	return runnable
}

// Plan gives the stand-ins of ids in the catalogue's order, and the ids that have none, sorted. Neither repeats an id.
func Plan(ids []string) (runnable, unsupported []string) {
	unsupported = slices.Compact(slices.Sorted(slices.Values(ids)))
	for _, t := range Catalogue() {
		if slices.ContainsFunc(ids, t.standsInFor) {
			runnable = append(runnable, t.ID)
			unsupported = slices.DeleteFunc(unsupported, t.standsInFor)
		}
	}
	return runnable, unsupported
}

func (t Technique) standsInFor(id string) bool {
	return attack.Covers(t.ID, id) || attack.Covers(id, t.ID)
}

func ungatedTechniques() []Technique {
	reading := func(id, description string, commands ...command) Technique {
		return Technique{ID: id, Description: description, act: (*stepRun).execute, commands: commands}
	}
	return []Technique{
		reading("T1082", "Prints the kernel's name and version.", command{"uname", "-a"}),
		reading("T1033", "Prints the server's own user and groups.", command{"id"}),
		reading("T1057", "Lists processes, without their arguments.",
			command{"ps", "-e", "-o", "pid,comm"}, command{"ls", "/proc"}),
		reading("T1016", "Lists network interfaces.",
			command{"ip", "addr"}, command{"ifconfig", "-a"}, command{"cat", "/proc/net/dev"}),
		reading("T1049", "Lists network connections, without resolving names.",
			command{"ss", "-tuna"}, command{"netstat", "-an"}, command{"cat", "/proc/net/tcp"}),
		reading("T1083", "Lists the names in /etc.", command{"ls", "-a", "/etc"}),
		reading("T1087.001", "Lists the names of local accounts.", command{"cut", "-d:", "-f1", "/etc/passwd"}),
		reading("T1069.001", "Lists the names of local groups.", command{"cut", "-d:", "-f1", "/etc/group"}),
		reading("T1518", "Lists installed software.",
			command{"dpkg-query", "-W"}, command{"rpm", "-qa"}, command{"ls", "/usr/bin"}),
		reading("T1124", "Prints the time.", command{"date", "-u"}),
		{ID: "T1046", Description: "Connects once to the step's own loopback listener.", act: (*stepRun).scanPort},
	}
}

func gatedTechniques() []Technique {
	decoys := []Param{integer(paramDecoys, "How many decoy files to make.", 3, 1, 20)}
	size := []Param{integer(paramBytes, "The length of the marker, in bytes.", 1024, 32, 65536)}
	all := []Technique{
		{ID: "T1059.004", Description: "Has a shell echo a fixed marker.",
			act: (*stepRun).execute, commands: []command{{"sh", "-c", "echo " + marker}}},
		// -i names the input on macOS. To GNU's base64 it is an option that changes nothing here.
		{ID: "T1140", Description: "Decodes a decoy that holds a fixed marker in Base64.",
			act: (*stepRun).decode, commands: []command{{"base64", "-d", "-i", encodedDecoy}}},
		{ID: "T1560.001", Description: "Archives decoy files.", Params: decoys,
			act: (*stepRun).archive, commands: []command{{"tar", "-cf", decoyArchive, decoyFolder}}},
		{ID: "T1070.004", Description: "Deletes decoy files.", Params: decoys,
			act: (*stepRun).delete, commands: []command{{"rm", "-r", decoyFolder}}},
		{ID: "T1552.001", Description: "Searches decoy files for a made-up password.", Params: decoys,
			act: (*stepRun).search, commands: []command{{"grep", "-r", "password", decoyFolder}}},
		{ID: "T1222.002", Description: "Changes the permissions of decoy files.", Params: decoys,
			act: (*stepRun).changeMode, commands: []command{{"chmod", "-R", "g+r", decoyFolder}}},
		{ID: "T1036.003", Description: "Gives a decoy text file the name of a system program. It is never run.",
			act: (*stepRun).rename, commands: []command{{"mv", plainDecoy, renamedDecoy}}},
		{ID: "T1105", Description: "Downloads a fixed marker from the step's own loopback listener to a decoy file.",
			Params: size, act: (*stepRun).download},
		{ID: "T1071.001", Description: "Asks the step's own loopback listener for a fixed marker over HTTP.",
			Params: []Param{integer(paramRequests, "How many requests to make.", 3, 1, 20)}, act: (*stepRun).poll},
		{ID: "T1041", Description: "Posts a fixed marker to the step's own loopback listener.",
			Params: size, act: (*stepRun).upload},
		{ID: Drill, Description: "Opens a drill link for the operator to hand out. It asks for nothing and counts visits.",
			Params: []Param{integer(paramOpenHours, "How many hours the link stays open.", 168, 1, 720)}, act: (*stepRun).drill},
	}
	for i := range all {
		all[i].Gated = true
	}
	return all
}
