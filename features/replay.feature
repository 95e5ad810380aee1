Feature: Replaying the history
  The log alone decides every answer. Whichever way a past moment is reached, it reads as it did then.

  # CUSTODY_TEST_SEED chooses the work again, and CUSTODY_TEST_ROUNDS sets how much of it there is. "make soak" takes twenty times the moments.
  @random
  Scenario: After any work, every way back gives the answers of the time
    Given rounds of random work in two tenants, with every read recorded after each
    Then the recorded reads leave out only these routes:
      | route                                                       | because                |
      | /analyses/{id}/sample                                       | a download is an event |
      | /api/audit/checkpoint                                       | it seals the log       |
      | /api/audit/export                                           | it seals the log       |
      | /api/audit/key                                              | it never changes       |
      | /api/audit/proof                                            | it takes its own size  |
      | /api/audit/events/stream                                    | it is a stream         |
      | /api/alerts/stream                                          | it is a stream         |
      | /api/changes/stream                                         | it is a stream         |
      | /api/jobs/{id}/stream                                       | it is a stream         |
      | /api/auth/me                                                | it is today's caller   |
      | /api/auth/methods                                           | it is of the process   |
      | /api/auth/oidc/login                                        | it begins a login      |
      | /api/auth/oidc/callback                                     | it ends in a login     |
      | /api/openapi.json                                           | it is built in         |
      | /api/v1/intel/techniques                                    | it is built in         |
      | /schemas/investigation-context/v1                           | it is built in         |
      | /drill/{token}                                              | a visit is an event    |
      | /api/v1/health                                              | it is of the process   |
      | /healthz                                                    | it is of the process   |
      | /metrics                                                    | it is of the process   |
      | /readyz                                                     | it is of the process   |
      | /taxii2/                                                    | TAXII has no as_of     |
      | /taxii2/api/                                                | TAXII has no as_of     |
      | /taxii2/api/status/{id}/                                    | TAXII has no as_of     |
      | /taxii2/api/collections/                                    | TAXII has no as_of     |
      | /taxii2/api/collections/{collection}/                       | TAXII has no as_of     |
      | /taxii2/api/collections/{collection}/manifest/              | TAXII has no as_of     |
      | /taxii2/api/collections/{collection}/objects/               | TAXII has no as_of     |
      | /taxii2/api/collections/{collection}/objects/{id}/          | TAXII has no as_of     |
      | /taxii2/api/collections/{collection}/objects/{id}/versions/ | TAXII has no as_of     |
    And the recorded answers come back as of each sequence, in any order
    And the recorded answers come back as of a time
    And at 3 other moments, every read is byte for byte what a replay of the log gives
    And the recorded answers come back after a rebuild
    And at 1 other moments, every read is byte for byte what a replay of the log gives
    And the recorded answers come back from a restored backup
    And the recorded answers come back from a replay
    And the other tenant's recorded answers come back from a replay that stops early

  Scenario: A replay only shows
    Given the audit pack of a server where an emulation and a sample still wait
    When that pack is replayed
    Then the replay's own login opens it, and says that it is read-only
    And no credential of the original opens the replay
    And the replay refuses every write
    And the replay leaves waiting what the original goes on to run
    When the replay is told to end
    Then the replay has left nothing in the temporary folder

  Scenario: A pack that does not verify is not replayed
    Given the audit pack of a server where an emulation and a sample still wait
    When one word of that pack's history is altered
    Then the replay of that pack ends without serving
    And the replay has left nothing in the temporary folder
