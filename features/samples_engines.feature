Feature: The engines say what a sample is, and a stage that could not run never looks clean
  The programs here are harmless ones that Debian ships. VirusTotal is played by a local server.

  Rule: Static analysis describes any file

    Background:
      Given a feeder "lab"

    Scenario: A Windows program
      When "lab" has "t64.exe" analysed
      Then the static findings of "t64.exe" read:
        | analysis_id                   | {t64.exe}                     |
        | file_format                   | pe64                          |
        | architecture                  | given                         |
        | entry_point                   | like ^[1-9]\d+$               |
        | is_packed_heuristic           | false                         |
        | section_count                 | from 4 to 8                   |
        | overall_entropy               | from 5 to 7                   |
        | imphash                       | {t64.exe:imphash}             |
        | ssdeep                        | {t64.exe:ssdeep}              |
        | tlsh                          | {t64.exe:tlsh}                |
        | static_completed_at           | {t64.exe:static_completed_at} |
        | exports                       | []                            |
        | sections.0.name               | .text                         |
        | sections.0.vsize              | like ^[1-9]\d+$               |
        | sections.0.rsize              | like ^[1-9]\d+$               |
        | sections.0.entropy            | from 5 to 7                   |
        | sections.0.flags              | given                         |
        | strings_summary.ascii_count   | from 100 to 10000             |
        | strings_summary.utf16_count   | from 1 to 10000               |
        | capa_capabilities.0.rule      | given                         |
        | capa_capabilities.0.namespace | given                         |
        | deep_yara_matches             | like ^\[                      |
        | warnings                      | []                            |
      And the static findings of "t64.exe" list the imports "KERNEL32.dll!CreateProcessW"
      And the analysis of "t64.exe" has imphash "like ^[0-9a-f]{32}$"

    Scenario: A Linux program
      When "lab" has "ls" analysed
      Then the static findings of "ls" read:
        | file_format         | elf64        |
        | is_packed_heuristic | false        |
        | imphash             |              |
        | sections            | naming .text |
        | warnings            | []           |
      And the static findings of "ls" list the imports "libc.so.6!opendir, *!__gmon_start__"

    Scenario: The format comes from the content
      When "lab" has "t32.exe, zlib1.dll, bare.elf, bare.macho" analysed with "name=notes.txt"
      Then the static findings of "t32.exe" read:
        | file_format | pe32 |
      And the static findings of "zlib1.dll" read:
        | file_format | pe64           |
        | exports     | naming inflate |
      And the static findings of "bare.elf" read:
        | file_format | elf32     |
        | entry_point | 134512640 |
      And the static findings of "bare.macho" read:
        | file_format | macho |

    Scenario: A file of no known format still gets hashes, entropy and strings
      Given a sample "notes.txt" that says:
        """
        https://b.example/two
        https://a.example/one
        https://b.example/two
        192.0.2.7
        five5
        """
      And the sample "notes.txt" also says "HKEY_CURRENT_USER\Software\Harmless" in UTF-16
      And a sample "one.txt" that says "a"
      And a sample "links.txt" that lists 1100 URLs twice
      And a sample "noise.bin" of 100000 random bytes
      When "lab" has "notes.txt, one.txt, links.txt, noise.bin" analysed
      Then the static findings of "notes.txt" read:
        | file_format                     | unknown                                           |
        | warnings                        | given                                             |
        | imports                         | {}                                                |
        | sections                        | []                                                |
        | section_count                   | 0                                                 |
        | strings_summary.ascii_count     | 4                                                 |
        | strings_summary.utf16_count     | 1                                                 |
        | strings_summary.urls            | ["https://a.example/one","https://b.example/two"] |
        | strings_summary.ips             | ["192.0.2.7"]                                     |
        | strings_summary.registry_keys.0 | HKEY_CURRENT_USER\Software\Harmless               |
      And the static findings of "one.txt" read:
        | overall_entropy      | 0     |
        | ssdeep               | 3:E:E |
        | tlsh                 |       |
        | strings_summary.urls | []    |
      And the static findings of "links.txt" list 1024 URLs, sorted and unique
      And the static findings of "noise.bin" read:
        | overall_entropy     | from 7.99 to 8 |
        | is_packed_heuristic | false          |

    Scenario Outline: A program <change> counts as packed
      Given a copy "packed.exe" of the sample "t64.exe" <change>
      When "lab" has "packed.exe" analysed
      Then the static findings of "packed.exe" read:
        | is_packed_heuristic | true |

      Examples:
        | change                             |
        | with a section named as a packer's |
        | with noise for its code            |

    Scenario Outline: <program> <damage> completes with warnings
      Given a copy "damaged" of the sample "<program>" <damage>
      When "lab" has "damaged" analysed
      Then the static findings of "damaged" read:
        | warnings        | given         |
        | ssdeep          | given         |
        | overall_entropy | from 0.1 to 8 |
      And "nobody" can ask whether the server is ready

      Examples:
        | program | damage                   |
        | t64.exe | cut after 100 bytes      |
        | t64.exe | cut in half              |
        | t64.exe | with its headers garbled |
        | ls      | cut after 100 bytes      |
        | ls      | cut in half              |
        | ls      | with its headers garbled |

  Rule: Similar samples are found

    Background:
      Given a feeder "lab"

    Scenario: A copy with a few bytes changed is a near duplicate, and unrelated programs are not
      Given a copy "patched.exe" of the sample "t64.exe" with a few bytes changed
      When "lab" has "t64.exe, ls, gzip, zlib1.dll, patched.exe" analysed
      Then the analysis of "patched.exe" reads:
        | near_duplicate_of    | {t64.exe}      |
        | near_duplicate_score | from 0.85 to 1 |
        | stages.static.status | done           |
      And the neighbours of "patched.exe" with "threshold=0.85" are "t64.exe near_duplicate"
      And the neighbours of "patched.exe" with "threshold=0.85&flavour=byte" are "t64.exe near_duplicate"
      And the neighbours of "patched.exe" with "threshold=0.85&flavour=opcode" are "t64.exe near_duplicate"
      And the neighbours of "t64.exe" with "limit=1" are "patched.exe near_duplicate"
      But the analysis of "t64.exe" has near_duplicate_of "null"
      And "ls" is no near duplicate of anything, in either flavour
      And "gzip" is no near duplicate of anything, in either flavour
      And "zlib1.dll" is no near duplicate of anything, in either flavour

    Scenario: A neighbour has the score of each flavour
      Given a copy "same.exe" of the sample "t64.exe" with a section named as a packer's
      When "lab" has "t64.exe, same.exe" analysed
      Then the nearest neighbour of "t64.exe" reads:
        | byte_similarity    | given |
        | opcode_similarity  | 1     |
        | only_opcodes_agree | false |

    Scenario: Neighbours come best first, down to low thresholds
      Given a sample "base" of 20000 random bytes
      And a sample "stranger" of 20000 random bytes
      And a sample "cousin" that shares 45% of "base"
      And a sample "sibling" that shares 80% of "base"
      And a sample "twin" that shares 99% of "base"
      When "lab" has "base, stranger, cousin, sibling, twin" analysed
      Then the neighbours of "base" are "twin near_duplicate, sibling similar"
      And the neighbours of "base" with "threshold=0.1" are "twin near_duplicate, sibling similar, cousin similar"
      And the neighbours of "base" with "threshold=0.1&limit=2" are "twin near_duplicate, sibling similar"
      And the neighbours of "base" with "flavour=opcode" are ""
      And the neighbours of "stranger" are ""
      And the analysis of "sibling" has near_duplicate_of "null"
      And the analysis of "twin" has near_duplicate_of "{base}"

  Rule: The operator chooses the engines and their rules

    Scenario: A severe signature moves a sample up the queue, and a rule file that does not compile is skipped
      Given the signature scanner is installed
      And the folder "intake" holds the rule file "ours.yar":
        """
        rule Mild : demo { meta: severity = "low" strings: $a = "word-mild" condition: $a }
        rule High { meta: severity = "high" author = "Night desk" strings: $a = "word-high" condition: $a }
        rule Critical { meta: severity = "critical" strings: $a = "word-critical" condition: $a }
        rule Tagged : demo stealer { strings: $a = "word-tagged" condition: $a }
        """
      And the folder "intake" holds the rule file "broken.yar":
        """
        rule Broken { condition:
        """
      And the folder "deep" holds the rule file "deep.yar":
        """
        rule Deep { strings: $a = "word-deep" condition: $a }
        """
      And a sample server started with "--yara-rules {intake} --yara-deep-rules {deep}"
      And a sample "mild.txt" that says "word-mild word-deep"
      And a sample "high.txt" that says "word-high"
      And a sample "critical.txt" that says "word-critical"
      And a sample "tagged.txt" that says "word-tagged"
      Then start-up has told the operator of "broken.yar, signatures, reputation, static, detonator"
      When "admin" uploads "mild.txt"
      Then the upload is queued at priority 5
      And the upload's answer reads:
        | yara_matches | [{"meta":{"severity":"low"},"rule":"Mild","tags":["demo"]}] |
      When "admin" uploads "high.txt" with "priority=9"
      Then the upload is prioritized at priority 2
      And the upload's answer reads:
        | yara_matches | [{"meta":{"author":"Night desk","severity":"high"},"rule":"High","tags":[]}] |
      When "admin" uploads "critical.txt" with "priority=1"
      Then the upload is prioritized at priority 1
      When "admin" uploads "tagged.txt"
      Then the upload is prioritized at priority 2
      And the analysis of "high.txt" becomes completed
      And the analysis of "high.txt" reads:
        | intake_decision          | prioritized |
        | priority                 | 2           |
        | yara_matches             | ["High"]    |
        | stages.signatures.status | done        |
      And the analysis of "mild.txt" becomes completed
      And the static findings of "mild.txt" read:
        | deep_yara_matches | naming "Deep" |

    @corpus
    Scenario: Capabilities come from capa rules, and only exact ones name a technique
      Given the folder "capa" holds the rule file "exact.yml":
        """
        rule:
          meta:
            name: start a program somewhere
            namespace: demo/exact
            scopes: {static: file, dynamic: file}
            att&ck: ["Collection::Audio Capture [T1123]"]
          features:
            - and:
              - import: kernel32.CreateProcessW
              - section: .text
        """
      And the folder "capa" holds the rule file "narrow.yml":
        """
        rule:
          meta:
            name: start a program and wait
            namespace: demo/narrow
            scopes: {static: function, dynamic: thread}
            att&ck: ["Collection::Video Capture [T1125]"]
          features:
            - and:
              - api: kernel32.CreateProcess
              - api: kernel32.GetExitCodeProcess
        """
      And the folder "capa" holds the rule file "unseen.yml":
        """
        rule:
          meta:
            name: start a program without xor
            namespace: demo/unseen
            scopes: {static: function, dynamic: unsupported}
          features:
            - and:
              - api: kernel32.CreateProcess
              - not:
                - mnemonic: xor
        """
      And a sample server started with "--capa-rules {capa}"
      When "admin" has "t64.exe" analysed
      Then the capability "start a program somewhere" of "t64.exe" reads:
        | namespace   | demo/exact   |
        | attack      | naming T1123 |
        | approximate | false        |
      And the capability "start a program and wait" of "t64.exe" reads:
        | attack      | naming T1125 |
        | approximate | true         |
      But the static findings of "t64.exe" lack the capability "start a program without xor"
      When "admin" fetches the results of "t64.exe" with "strict=true"
      Then the results hold 1 attack-pattern with external_references "naming T1123"
      And the results hold no attack-pattern with external_references "naming T1125"
      And the results pass the OASIS schemas

    Scenario: Reputation is asked by hash alone and remembered, and its failures never look clean
      Given a stand-in for VirusTotal that takes the key "key-of-the-stand-in"
      And 41 of VirusTotal's 70 engines called "known.txt" malicious on 2024-05-01
      And a sample server started with "VIRUSTOTAL_API_KEY=key-of-the-stand-in --virustotal-url {VirusTotal}"
      When "admin" uploads "known.txt"
      Then the upload is prioritized at priority 2
      And the upload's answer reads:
        | vt.verdict         | malicious                        |
        | vt.detection_count | 41                               |
        | vt.total_engines   | 70                               |
        | vt.last_seen       | 2024-05-01T00:00:00.000000+00:00 |
      When "admin" has "known.txt" analysed with "force=1"
      Then the analysis of "known.txt" reads:
        | vt_verdict               | malicious                        |
        | vt_detection_count       | 41                               |
        | vt_total_engines         | 70                               |
        | vt_last_seen             | 2024-05-01T00:00:00.000000+00:00 |
        | stages.reputation.status | done                             |
      When "admin" fetches the results of "known.txt" with "strict=true"
      Then the results hold 1 malware-analysis with result "malicious"

      When "admin" has "unheard-of.txt" analysed
      Then the analysis of "unheard-of.txt" reads:
        | intake_decision          | queued  |
        | vt_verdict               | unknown |
        | vt_detection_count       | null    |
        | stages.reputation.status | done    |

      When VirusTotal takes a minute to answer
      And "admin" uploads "slow.txt"
      Then the upload is queued at priority 5
      And the upload waited for VirusTotal under 10 seconds
      And the analysis of "slow.txt" becomes completed
      And the analysis of "slow.txt" reads:
        | vt_verdict               | unknown |
        | vt_total_engines         | null    |
        | stages.reputation.status | failed  |
        | stages.reputation.reason | given   |

      When VirusTotal's quota is used up
      And "admin" has "refused.txt, spared.txt" analysed
      Then the analysis of "spared.txt" reads:
        | vt_verdict               | unknown              |
        | stages.reputation.status | like skipped\|failed |
        | stages.reputation.reason | naming VirusTotal    |
      And VirusTotal has been asked only for the hashes of "known.txt, unheard-of.txt, slow.txt, refused.txt"
      And the history never mentions "key-of-the-stand-in"
      And the server's log never mentions the engine's key "key-of-the-stand-in"

    Scenario: With static analysis off, no key and no scanner, each stage says that it did not run
      Given a stand-in for VirusTotal that takes the key "unused"
      And an empty folder "no programs"
      And a sample server started with "STATIC_ANALYSIS_ENABLED=0 VIRUSTOTAL_API_KEY= PATH={no programs} --virustotal-url {VirusTotal}"
      When "admin" has "t64.exe" analysed
      Then the analysis of "t64.exe" reads:
        | static_completed_at      | null                 |
        | stages.static.status     | skipped              |
        | stages.static.reason     | given                |
        | stages.reputation.status | skipped              |
        | stages.signatures.status | like skipped\|failed |
        | stages.signatures.reason | naming yara          |
      And the sample routes answer so:
        | request                         | admin |
        | GET /analyses/{t64.exe}/static  | 404   |
        | GET /analyses/{t64.exe}/similar | 200   |
        | GET /analyses/{t64.exe}/bundle  | 200   |
      And VirusTotal has been asked only for the hashes of ""
