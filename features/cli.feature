Feature: The command line client
  The binary that serves also calls the server. On the server's host it needs no address and no credential.

  Background:
    Given a folder to work in, with these files:
      | file              | holding             |
      | good.json         | two indicators      |
      | mixed.json        | one bad entry       |
      | prose.json        | text                |
      | samples/one.txt   | text                |
      | samples/deep/2.sh | text                |
      | samples/link      | a link to good.json |
      | empty.bin         | nothing             |

  Scenario: Files and standard input are filed into an investigation
    Given an analyst "ana"
    And "ana" makes a token "script"
    And "ana" opens the investigation "Nightjar"
    When I run `custody ingest good.json --investigation $INVESTIGATION --token $script`
    Then the command exits with 0, printing "good.json: 2 received, 2 filed, 0 unfiled, 0 rejected"
    And the evidence has 2 items
    When I run `custody ingest - --investigation $INVESTIGATION --token $script < good.json`
    Then the command exits with 0, printing "a repeat of ingest"

  Scenario: One bad file does not stop the others, and the exit status tells the worst
    When I run `custody ingest mixed.json --wait`
    Then the command exits with 3, printing "entry 1 rejected: missing_id"
    When I run `custody ingest prose.json good.json --json`
    Then the command exits with 3
    And its JSON lines have the status "rejected, completed"
    When I run `custody ingest missing.json mixed.json good.json --json`
    Then the command exits with 1, complaining "missing.json: failed: no such file"
    And its JSON lines have the status "failed, completed, completed"
    When I run `custody ingest mixed.json --no-wait --json`
    Then the command exits with 0
    And its JSON lines have the status "accepted"

  Scenario: A log is read by what it holds, and a skipped record is named
    Given these further files:
      | file    | holding                  |
      | dns.log | a log of Zeek            |
      | app.log | a log with a broken line |
    When I run `custody logs dns.log`
    Then the command exits with 0, printing "dns.log: 1 records, 0 skipped, 0 without a logsource"
    When I run `custody logs missing.log app.log --json`
    Then the command exits with 1, complaining "missing.log: failed: no such file"
    And its JSON lines have the status "failed, completed"
    When I run `custody logs < app.log`
    Then the command exits with 3, printing "line 2 skipped: it is not valid JSON"

  Scenario: A folder of samples is walked, and its links are not followed
    When I run `custody submit samples --json`
    Then the command exits with 0, complaining "link: skipped"
    And its JSON lines have the file "samples/deep/2.sh, samples/one.txt"
    And its JSON lines have the sample_name "2.sh, one.txt"
    When I run `custody submit empty.bin samples --wait --json`
    Then the command exits with 3
    And its JSON lines have the decision "rejected, duplicate, duplicate"
    And its JSON lines have the status "rejected, completed, completed"

  Scenario: A mail's verdict is printed, and a password opens what the mail holds
    Given these further files:
      | file     | holding                  |
      | mail.eml | a mail with a locked zip |
    When I run `custody submit mail.eml --wait`
    Then the command exits with 0, printing "verdict: incomplete"
    When I run `custody submit mail.eml --wait --password sesame --tlp green`
    Then the command exits with 0, printing "verdict: nothing_found"

  Scenario: Values are looked up in any spelling, and none is printed as a link
    Given a server of its own
    And these further files:
      | file      | holding                     |
      | feed.json | an indicator of bad.example |
    And I run `custody ingest feed.json`
    When I run `custody lookup hxxps://www.Bad[.]example/a ??? boss@calm.example`
    Then the command exits with 0, printing "live      url     https[://]www[.]bad[.]example/a"
    And the command exits with 0, printing "covers  bad[.]example"
    And the command exits with 0, printing "no value          ???"
    And the command exits with 0, printing "unknown   email   boss[@]calm[.]example"
    When I run `custody lookup ??? BAD.example 192.0.2.7 --json`
    Then its JSON lines have the input "???, BAD.example, 192.0.2.7"
    And its JSON lines have the live "false, true, false"

  Scenario: The blocklist is printed for a user or for a key
    Given a server of its own
    And a key "firewall" of tenant "default" with the scope "blocklist"
    And these further files:
      | file      | holding                     |
      | feed.json | an indicator of bad.example |
    And I run `custody ingest feed.json`
    When I run `custody blocklist --kind domain`
    Then the command exits with 0, printing "bad.example"
    When I run `custody blocklist --kind domain --format rpz --key $firewall`
    Then the command exits with 0, printing "*.bad.example CNAME ."
    When I run `custody blocklist --kind hash --format rpz -o feed.json`
    Then the command exits with 1, complaining "feed.json was not written"
    And the folder that I work in is unchanged

  Scenario Outline: Standard input is searched for values: <holding>
    Given these further files:
      | file     | holding   |
      | mail.txt | <holding> |
    When I run `custody lookup --json < mail.txt`
    Then the command exits with 0
    And its JSON lines have the input "bad[.]example, 192.0.2.7, 999.1.1.1"

    Examples:
      | holding          |
      | a mail           |
      | a mail in UTF-16 |

  Scenario: A text without values is said to have none, and a long list is answered whole
    Given these further files:
      | file     | holding       |
      | list.txt | 25000 domains |
    When I run `custody lookup < empty.bin`
    Then the command exits with 0, complaining "the text holds no value"
    When I run `custody lookup - --json < list.txt`
    Then the command exits with 0
    And it has printed 25000 JSON lines

  Scenario Outline: An error names its cause: <cause>
    When I run `<command>`
    Then the command exits with <status>, complaining "<cause>"

    Examples:
      | command                                                                       | status | cause                          |
      | custody ingest good.json --key wrong                                          | 1      | refused the key from --key     |
      | custody history --token wrong                                                 | 1      | refused the token from --token |
      | CUSTODY_ADMIN_PASSWORD=wrong custody history                                  | 1      | refused the password of admin  |
      | custody ingest good.json --data samples                                       | 1      | no server is running from      |
      | custody ingest good.json --investigation 0b7e0c5e-6f0b-4f3e-9d55-1f6f1c2b3a4d | 1      | investigation                  |
      | custody ingest good.json --investigation=                                     | 80     | not the id of an investigation |
      | custody history --since yesterday                                             | 1      | since                          |
      | custody history --url custody.example                                         | 1      | --url must be                  |

  Scenario Outline: Another server gets no local credential: <command>
    Given another server that takes note of what it is sent
    When I run `INTAKE_API_KEY=local REDTEAM_API_KEY=local CUSTODY_ADMIN_PASSWORD=local custody <command> --url $OTHER`
    Then the command exits with 1, complaining "is not the local installation's server"
    And the other server was sent 0 requests, with no local credential

    Examples:
      | command          |
      | ingest good.json |
      | submit samples   |
      | history          |
      | lookup a.example |
      | audit export     |
      | kill             |

  Scenario: Another server gets the key that was given, and its words are escaped
    Given another server that takes note of what it is sent
    When I run `REDTEAM_KILL_KEY=local CUSTODY_KEY=given custody kill --url $OTHER`
    Then the command exits with 1, complaining "\x1b[2Jno\nway\u202e"
    And the other server was sent 1 request, with no local credential

  Scenario Outline: A download that <ends> leaves the earlier file
    Given another server whose audit pack <ends>
    When I run `custody audit export good.json --url $OTHER --token given`
    Then the command exits with 1, complaining "cut short"
    And the folder that I work in is unchanged

    Examples:
      | ends        |
      | breaks off  |
      | stops early |

  Scenario: The history is read to its end, followed and exported, with the local admin's login
    Given a server of its own
    And the history is longer than a page
    When I run `custody history --json --url $URL`
    Then the command exits with 0
    And its JSON lines are the history from its first event, without a gap
    And the command has logged out
    When I start `custody history --follow --type sample.accepted --json`
    And I run `custody submit samples/one.txt`
    Then the command that I started prints "one.txt", and ends well when it is interrupted
    When I run `custody audit export pack.zip --samples`
    And I run `custody audit verify pack.zip`
    Then the command exits with 0, printing "samples left out: 0"

  Scenario: An extract is taken and told, and never passes for a whole pack
    Given an analyst "ana"
    And an auditor "aud"
    And "ana" makes a token "script"
    And "aud" makes a token "reader"
    And "ana" opens the investigation "Nightjar"
    When I run `custody ingest good.json --investigation $INVESTIGATION --token $script`
    And I run `custody audit export case.zip --subject $INVESTIGATION --tlp green --token $reader`
    Then the command exits with 0
    When I run `custody audit verify case.zip`
    Then the command exits with 0, printing "arrived from user ana"
    And the command exits with 0, printing "0 events above that TLP"
    And the command exits with 0, printing "these events happened, not that no others did"
    When I run `custody audit replay case.zip --listen 127.0.0.1:0`
    Then the command exits with 1, complaining "case.zip is an extract"
    When I run `custody restore case.zip --data restored`
    Then the command exits with 1, complaining "case.zip is an extract"
    When I run `custody audit export case.zip --subject= --token $reader`
    Then the command exits with 1, complaining "--subject is empty"

  Scenario: The kill switch is thrown and lifted, and a server that has died is not called
    Given a server started with "REDTEAM_KILL_KEY=red-button"
    When I run `custody kill`
    Then the command exits with 1, complaining "wants its kill key"
    When I run `custody kill --kill-key blue-button`
    Then the command exits with 1, complaining "the kill key is wrong"
    When I run `REDTEAM_KILL_KEY=red-button custody kill --reason drill --operator duty --json`
    Then its JSON lines have the reason "drill"
    And its JSON lines have the active "true"
    When I run `custody kill --lift --kill-key red-button`
    Then the command exits with 0, printing "lifted"
    When I run `custody history --stream engagement --json`
    Then its JSON lines have the type "engagement.killed.v1, engagement.lifted.v1"
    When the server dies, leaving its address in the data folder
    And I run `custody kill`
    Then the command exits with 1, complaining "no server is running from"
    When I run `custody kill --url $URL`
    Then the command exits with 1, complaining "is not the local installation's server"

  Scenario: A local server with a certificate of its own is trusted
    Given a server with a certificate
    When I run `custody ingest good.json`
    Then the command exits with 0, printing "2 received"

  Scenario: The version needs no server
    When I run `custody version`
    Then the command exits with 0, printing "custody development"
    When I run `custody --version`
    Then the command exits with 0, printing "custody development"
