title: A download is piped into a shell
author: Custody
tags:
  - attack.t1105
logsource:
  product: linux
  category: process_creation
detection:
  fetches:
    CommandLine|contains:
      - 'curl '
      - 'wget '
  pipes:
    CommandLine|re: '\|\s*(sudo\s+)?(ba|da|z)?sh\b'
  condition: fetches and pipes
