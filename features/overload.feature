Feature: Overload
  Floods and slow clients meet bounded queues. A refusal says when to try again and names its flag, and the server stays
  in reach. Every server here runs under a memory cap that would end it. The default bounds are in overload_soak.feature.

  Scenario: Ordinary parallel work waits its turn
    Given a server capped at 512 MiB
    When a crowd of 64 each ingest an indicator
    Then the whole crowd is answered "200"
    When a crowd of 50 each upload a small sample
    Then the whole crowd is answered "202"
    And the server's memory has stayed under 256 MiB

  Scenario: An ingest that waits for its job is no longer an upload, but still a request
    Given a server capped at 512 MiB, with "--workers 0 --max-uploads 1 --max-requests 8"
    When a crowd of 12 each ingest an indicator
    Then 4 of the crowd are answered "503 --max-requests"
    And all 8 ingests are accepted
    And the probes, the kill switch and ordinary requests answer

  Scenario: Senders that stall or trickle are cut off, and a flood of them is turned away
    Given a server capped at 512 MiB, with "--max-uploads 4 --max-json-memory 2MiB --queue-wait 200ms --stall-timeout 2s"
    When a crowd of 200 stall in an ingest
    Then 196 of the crowd are answered "503 --max-uploads"
    And another tenant's ingest is accepted
    And the probes, the kill switch and ordinary requests answer
    And 4 of the crowd are answered "429 --min-rate"

    When a crowd of 6 trickle a sample
    Then 2 of the crowd are answered "503 --max-uploads"
    And 4 of the crowd are answered "429 --min-rate"

    When a crowd of 20 stall in a large JSON request
    Then 18 of the crowd are answered "503 --max-json-memory"
    And the probes, the kill switch and ordinary requests answer
    And 2 of the crowd are answered "429 --min-rate"

    When a crowd of 4 stall without a credential
    Then the whole crowd is answered "401"
    When a crowd of 4 each ingest an indicator
    Then the whole crowd is answered "200"
    And the server's memory has stayed under 200 MiB

  Scenario: Neither requests nor connections can lock out the kill switch
    Given a server capped at 512 MiB, with "--max-requests 8 --max-streams 8 --max-connections 40 --stall-timeout 3s"
    When a crowd of 20 trickle a small JSON request
    Then 12 of the crowd are answered "503 --max-requests"
    When 200 connections are opened that never finish a request
    Then the probes and the kill switch answer
    And the first 160 of those connections are closed
    And 8 of the crowd are answered "429 --min-rate"
    And the probes, the kill switch and ordinary requests answer
    And the server's memory has stayed under 200 MiB

  Scenario: Clients that never read are bounded, and then dropped
    Given a server capped at 768 MiB, with "GOMEMLIMIT=256MiB --max-answer-memory 20MiB --max-exports 2 --max-streams 3 --queue-wait 100ms --stall-timeout 3s"
    And "admin" opens the investigation "Large"
    And an object of 8 MiB between two indicators
    And "admin" sends it into the investigation

    When a crowd of 6 ask for the large object and never read
    Then 4 of the crowd are answered "503 --max-answer-memory"
    And the probes, the kill switch and ordinary requests answer
    And the crowd is dropped, which makes room for one more

    When a crowd of 20 export the investigation and never read
    Then 18 of the crowd are answered "503 --max-exports"
    And the probes, the kill switch and ordinary requests answer
    And the crowd is dropped, which makes room for one more

    Given the history holds 6 MiB of rules
    When a crowd of 20 follow the history and never read
    Then 17 of the crowd are answered "503 --max-streams"
    And the probes, the kill switch and ordinary requests answer
    And the crowd is dropped, which makes room for one more
    And the server's memory has stayed under 384 MiB

  Scenario: A flood of logins, from one address and then as if from many
    Given a server capped at 512 MiB
    When a crowd of 200 guess a password
    Then the probes, the kill switch and ordinary requests answer
    And 191 of the crowd are answered "429 --login-rate"
    And 9 of the crowd are answered "401"

    Given the server is restarted with "--login-rate 1000000 --max-logins 2 --queue-wait 200ms"
    When a crowd of 200 guess a password
    Then the probes, the kill switch and ordinary requests answer
    And some of the crowd are answered "503 --max-logins"
    And the whole crowd is answered "401, 503 --max-logins"
    And the server's memory has stayed under 256 MiB

  Scenario: The bounds must leave a connection for the kill switch
    Then a server started with "--max-connections 100" stops at once, naming "--max-streams"
