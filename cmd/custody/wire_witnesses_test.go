package main

import (
	"crypto/rand"
	"strings"
	"testing"

	cosignature "github.com/transparency-dev/formats/note"
	"golang.org/x/mod/sumdb/note"
)

func TestAWitnessIsReadAsPeopleTypeItOrRefusedForItsCause(t *testing.T) {
	_, plain, _ := note.GenerateKey(rand.Reader, "north.test")
	key, _ := cosignature.VKeyToCosignatureV1(plain)
	var f witnessFlag
	for _, text := range []string{
		"https://north.test/w=" + key, "https://north.test/w=" + plain, " HTTPS://north.test/w/ = " + key + "\n",
		"https://north.test/w/add-checkpoint=" + key,
	} {
		if err := f.UnmarshalText([]byte(text)); err != nil || f.URL.String() != "https://north.test/w" || f.Verifier.Name() != "north.test" {
			t.Errorf("%q gives %v, %v", text, f.URL, err)
		}
	}
	if err := validateWitnesses([]witnessFlag{f, f}); err == nil {
		t.Error("a witness was taken twice")
	}
	for text, want := range map[string]string{
		"https://north.test":                "URL=KEY",
		"north.test:7380=" + key:            "must begin with http",
		key + "=https://north.test":         "must begin with http",
		"https://u:p@north.test=" + key:     "no user name",
		"https://north.test?a=b=" + key:     "query",
		"https://north.test=":               "NAME+ID+BASE64",
		"https://north.test=" + key[:30]:    "NAME+ID+BASE64",
		"https://north.test=typo" + key[1:]: "mistyped",
	} {
		if err := f.UnmarshalText([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: want %q named, got %v", text, want, err)
		}
	}
}
