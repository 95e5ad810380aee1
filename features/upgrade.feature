Feature: Upgrading from an earlier release
  What a release offered is still offered, and what it stored still opens. Each release is built from its own commit.
  An answer is still given if every field of it is there with the same value. It may have gained fields.

  # The three ways forward are one scenario, so that the release does its work once.
  Scenario Outline: What a release stored gives the same answers today
    Given the <release> release has worked on every noun, with its answers recorded
    And it has answered every read but these:
      | route                    | because                         |
      | /analyses/{id}/sample    | it is downloaded by itself      |
      | /api/audit/checkpoint    | the pack is verified against it |
      | /api/audit/export        | it is the pack                  |
      | /api/openapi.json        | it is compared by itself        |
      | /api/audit/events/stream | it is a stream                  |
      | /api/jobs/{id}/stream    | it is a stream                  |
      | /drill/{token}           | a visit is an event             |
      | /api/v1/health           | it is of the process            |
      | /healthz                 | it is of the process            |
      | /metrics                 | it is of the process            |
      | /readyz                  | it is of the process            |
    And it has written a backup and an audit pack
    When today's binary opens the release's data folder
    Then it has rebuilt the read models by itself, showing its progress, and does not at its next start
    And the release's answers are still given, of the present and of the past
    And every route, parameter and field of the release is still documented
    And the release's history is the start of today's
    And the release's logins, passwords, tokens and keys still work
    And the release's sample can still be downloaded
    And new work can be done on what the release stored
    When today's binary restores the release's backup
    Then the release's answers are still given of the past
    And the release's history is the start of today's
    And the release's sample can still be downloaded
    And today's binary verifies the release's pack, and replays it with the release's answers

    Examples:
      | release |
      | first   |

  Scenario: What the first release stored is looked up, searched and withheld as if it had arrived today
    Given a server of the first release
    And a senior analyst "sam"
    And "sam" receives:
      | name    | type      | holds                                      | tlp | with                                 |
      | Host    | indicator | [hostname:value = 'xn--mller-kva.example'] |     |                                      |
      | Page    | indicator | [url:value = 'https://drop.example:443/a'] |     |                                      |
      | Range   | indicator | [ipv4-addr:value ISSUBSET '192.0.2.0/24']  |     |                                      |
      | Cert    | indicator | [app:cert.sha256 = '{sha256 of a cert}']   |     |                                      |
      | Revoked | indicator | [domain-name:value = 'gone.example']       |     | {"revoked": true}                    |
      | Revoked | indicator | [domain-name:value = 'gone.example']       |     | {"modified": "2024-02-01T00:00:00Z"} |
      | Secret  | indicator | [domain-name:value = 'redhost.example']    | red |                                      |
      | Secret  | indicator | [domain-name:value = 'redhost.example']    |     |                                      |
    And these objects have arrived:
      | name  | type           | holds | points to |
      | APT29 | intrusion-set  |       | Shell     |
      | Shell | attack-pattern | T1059 |           |
    And "sam" receives:
      | name  | type          | with                               |
      | Ghost | intrusion-set | {"aliases": ["Midnight Blizzard"]} |
    And "sam" has the active rule "Shells" for "T1059"
    And a sample "note.txt" that says "a harmless text"
    And "sam" has "note.txt" analysed
    And "sam" builds from the seeds "redhost.example"
    And "sam" materializes the graph
    And "sam" suspects, citing nothing, "It calls redhost[.]example and open.example"
    And "sam" orders a report of type "tactical" at "green"
    When today's binary opens the release's data folder
    Then "sam" looks these up:
      | input                    | live  | indicators            |
      | müller[.]example         | true  | Host exact live       |
      | hxxps://drop[.]example/a | true  | Page exact live       |
      | 192.0.2.5                | true  | Range covers live     |
      | {sha256 of a cert}       | true  | Cert exact live       |
      | gone.example             | false | Revoked exact revoked |
    And "sam" soon finds that "{sha256 of a harmless text}" is unproven
    And "sam" lists these analyses:
      | query              | names    |
      | verdict=incomplete | note.txt |
    And "sam" lists these objects first:
      | query               | objects |
      | q=Midnight Blizzard | Ghost   |
    And "sam" finds that "APT29" has 1 or more techniques, covered so:
      | technique | name                              | rules  |
      | T1059     | Command and Scripting Interpreter | Shells |
    And "sam" is refused with 409 on trying to publish the report
    And nothing that leaves at "green" shows "redhost"
    And a report at "green" shows "open.example"

  Scenario: Every release's commands, flags and variables are still there
    Then today's help has every command, argument, flag and variable of each release
