apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: burninresults.gpuburnin.io
spec:
  group: gpuburnin.io
  scope: Cluster
  names:
    kind: BurnInResult
    listKind: BurnInResultList
    plural: burninresults
    singular: burninresult
    shortNames: [bir]
    categories: [burnin]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      selectableFields:
        - jsonPath: .spec.campaign
        - jsonPath: .spec.node
      additionalPrinterColumns:
        - {name: Campaign, type: string, jsonPath: .spec.campaign}
        - {name: Node, type: string, jsonPath: .spec.node}
        - {name: Verdict, type: string, jsonPath: .status.verdict}
        - {name: Reason, type: string, jsonPath: .status.reason}
        - {name: Running, type: string, jsonPath: .status.current.test}
        - {name: Waiting, type: string, jsonPath: .status.waiting.reason}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, priority: 1, jsonPath: .status.message}
      schema:
        openAPIV3Schema:
          description: One node in one campaign. The operator writes it, and it is deleted with its campaign.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: Which node and which campaign.
              type: object
              required: [campaign, node]
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: it cannot be changed
              properties:
                campaign: {description: The campaign's name., type: string}
                campaignUID: {description: The campaign's UID., type: string}
                node: {description: The node's name., type: string}
                nodeUID: {description: The node's UID; empty if no node had the name., type: string}
                product: {description: The node's kind at the start; empty if its GPUs had no label., type: string}
                expectedDevices:
                  description: How many devices the node should offer; 0 where that is unknown or the CPUs are tested.
                  type: integer
                  format: int32
            status:
              description: The node's progress, verdict and evidence.
              type: object
              properties:
                verdict:
                  description: Absent until the node is through.
                  type: string
                  enum: [Passed, Failed, Inconclusive, Untested]
                reason: &reason {description: "Why, in one word.", type: string}
                message: &message {description: "Why, for people.", type: string}
                drill: {description: Whether the failure was injected by spec.drill., type: boolean}
                reservationRemoved:
                  description: Whether somebody removed the node's reservation, which is then not made again.
                  type: boolean
                needsReservation:
                  description: Whether the node failed after it was freed, and the verdict has yet to reach it.
                  type: boolean
                retest: {description: Whether a failure already stood on the node when the campaign came to it., type: boolean}
                reopened: {description: Whether a pass was taken back., type: boolean}
                inDoubt: {description: Whether it is Inconclusive for a cause that like nodes do not have., type: boolean}
                revision: {description: The generation of its finished campaign whose limits changed its verdict., type: integer}
                taintWithheld:
                  description: The guard that keeps a failed node untainted.
                  type: string
                  enum: [Budget, SuspectTest]
                lap: &lap {description: How often the node had been through all the tests., type: integer, format: int32}
                turn: {description: How many of this step's runs lie behind the node., type: integer, format: int32}
                retries: {description: Runs in a row that were lost., type: integer, format: int32}
                secondsUnderLoad: {description: The time of the runs that passed., type: integer}
                lastStartTime: {description: When its last run was started., type: string, format: date-time}
                verdictTime: {description: 'When it got its verdict, if it had no run.', type: string, format: date-time}
                bootID: {description: The node's at its last run., type: string}
                gpus:
                  description: Short digests of the UUIDs of the GPUs that its tests have seen.
                  type: array
                  items: {type: string}
                inventory:
                  description: What the node is made of, with alike parts together.
                  type: array
                  items:
                    type: object
                    properties:
                      kind: {description: "One of node, numa, gpu, adapter, disk and custom.", type: string}
                      names: {description: "Such as gpu0; absent for node and custom.", type: array, items: {type: string}}
                      values: {description: "By attribute, such as vbios.", type: object, additionalProperties: {type: string}}
                differences:
                  description: Up to 8 ways in which it is unlike its peers, its own past or spec.nodes.expect.
                  type: array
                  items:
                    type: object
                    properties:
                      attribute: {description: Such as gpu.vbios., type: string}
                      message: *message
                shortfall:
                  description: Why its inventory keeps it from passing.
                  type: object
                  properties: {reason: *reason, message: *message}
                skipped:
                  description: The tests that it has nothing to run on.
                  type: array
                  items: {type: string}
                outputs:
                  description: The end of each test's last output, alone and in a group, the newest first, up to 20 kB.
                  type: array
                  items:
                    type: object
                    properties:
                      test: {description: The test's name., type: string}
                      groupSize: {description: How many nodes ran together., type: integer, format: int32}
                      text: {description: Up to 3 KiB., type: string}
                pairs:
                  description: For each test in pairs, the latest figure with each partner, as far as there is room.
                  type: array
                  items:
                    type: object
                    properties:
                      test: {description: The test's name., type: string}
                      measurement: {description: The measurement's name., type: string}
                      unit: {description: Its unit., type: string}
                      values: {description: By the partner's name., type: object, additionalProperties: {type: number}}
                nextStep:
                  description: How many steps of this lap, each one test at one group size, lie behind the node.
                  type: integer
                  format: int32
                  minimum: 0
                runsStarted:
                  description: How many runs the node has been given, counting those that were stopped.
                  type: integer
                  format: int32
                waiting:
                  description: What holds the node up.
                  type: object
                  properties:
                    reason: *reason
                    message: *message
                    since: {description: When this reason arose., type: string, format: date-time}
                    startTime: {description: "When the wait began, for any reason.", type: string, format: date-time}
                current:
                  description: The run that the node is in.
                  <<: &run
                    type: object
                    properties:
                      name: {description: "The workload's name, in the operator's namespace.", type: string}
                      kind: {description: The workload's kind., type: string, enum: [Pod, Job, MPIJob]}
                      test: &test {description: The test's name., type: string}
                      step: &step {description: "The step, from 0.", type: integer, format: int32, minimum: 0}
                      creationTime: {description: When the run was planned., type: string, format: date-time}
                      startTime: {description: When its containers were all running., type: string, format: date-time}
                      groupSize: &groupSize {description: How many nodes run together., type: integer, format: int32}
                      lap: *lap
                      purpose:
                        description: >-
                          Turn is planned, and StandIn makes up the number. Repeat follows a slow run or a crash. Trial
                          tests a suspect with a Partner, and Replay runs a failed group again, whole or in halves.
                          Inspection looks for a fault where the device plugin withholds devices.
                        type: string
                        enum: [Turn, StandIn, Repeat, Trial, Partner, Replay, Inspection]
                      seat: &seat {description: "The node's place in its group, from 0.", type: integer, format: int32}
                      partners: &partners {description: Up to 8 of the group's other nodes., type: array, items: {type: string}}
                      partnerProven: &proven {description: Whether a failure with it counts against this node., type: boolean}
                      spans: {description: The failure domains in which the group's nodes differ., type: array, items: {type: string}}
                runs:
                  description: For each test and group size, the last run's outcome and a tally of all.
                  type: array
                  items:
                    type: object
                    properties:
                      test: *test
                      groupSize: *groupSize
                      verdict: {description: The run's verdict., type: string, enum: [Passed, Failed, Inconclusive]}
                      reason: *reason
                      message: *message
                      partners: *partners
                      parameters:
                        description: What is needed to repeat the run, such as its seed or problem size.
                        type: object
                        additionalProperties: {type: string}
                      fingerprints:
                        description: Hashes of the first run that passed, on which like nodes or groups must agree.
                        <<: &fingerprints
                          type: object
                          properties:
                            key: {description: "Runs with the same key had the same devices, software and work.", type: string}
                            byStep:
                              description: The hash of all the work up to each of the test's steps.
                              type: object
                              additionalProperties: {type: string, pattern: "^[0-9a-f]{16}$"}
                            agreement:
                              description: How they compare with those of the campaign's other nodes or groups.
                              type: string
                              enum: [Pending, Agreed, NoPeers, Outvoted, NoMajority]
                            pass: {description: How many runs had passed before this one., type: integer, format: int32}
                            group: {description: The name of a group's run., type: string}
                            run:
                              description: That run, until it is compared.
                              <<: *run
                      laterFingerprints:
                        description: Those of up to 4 later runs.
                        type: array
                        items: *fingerprints
                      abridged:
                        description: Whether some of the run's report is missing, as when its log could not be read.
                        type: boolean
                      name: {description: The last run's workload., type: string}
                      step: *step
                      lap: *lap
                      closed: {description: "Whether the test was given up, at this size and larger ones.", type: boolean}
                      passes: {description: Runs that gave right answers., type: integer, format: int32}
                      proofs: {description: A group's passes that were also fast enough., type: integer, format: int32}
                      unfinished: {description: Runs that crashed or hung., type: integer, format: int32}
                      weighed: {description: How many of those have been compared with the peers'., type: integer, format: int32}
                      owed: {description: Further runs that a crash calls for., type: integer, format: int32}
                      review:
                        description: Whether the samples await judgement or more runs; absent once they are judged.
                        type: string
                        enum: [Pending, Repeating]
                      reviewed:
                        description: The group's run that awaits judgement.
                        <<: *run
                      traits:
                        description: What like nodes should have in common, such as powerLimit and links; of a group, its transport and adapters.
                        type: object
                        additionalProperties: {type: string}
                      samples:
                        description: The latest values of each measurement that has a limit.
                        type: array
                        items:
                          type: object
                          properties:
                            measurement: {description: Its name., type: string}
                            values: {description: Oldest first; of the worst device if it is a device's., type: array, items: {type: number}}
                            highest: {description: Whether the worst is the highest., type: boolean}
                            device: {description: The worst in the worst run., type: string}
                            past: {description: "What the node reached before, in its first lap or an earlier campaign.", type: number}
                            usual: {description: "The median of its peers, where those were mostly of other campaigns.", type: number}
                            siblings: {description: The median of the node's devices in the last run., type: number}
                      turnStartTime: {description: When the last sampled run that was no repeat began., type: string, format: date-time}
                      sampleTime: {description: When the last sampled run ended., type: string, format: date-time}
                      pendingLog: {description: The workload that is kept until its log has been read., type: string}
                warnings:
                  description: The first warning of each reason, up to 6.
                  type: array
                  items:
                    type: object
                    properties: {reason: *reason, message: *message}
                outages:
                  description: Reboots and drops to NotReady under load.
                  type: array
                  items:
                    type: object
                    properties:
                      time: {description: When it was seen., type: string, format: date-time}
                      test: *test
                      ended: {description: Whether the node came back., type: boolean}
                      blame:
                        description: Shared if most of its neighbours went down with it, and Unclear if several did.
                        type: string
                        enum: [Pending, Own, Shared, Unclear]
                inquiry:
                  description: The search for the cause of its group's failure. It stays if the node was the cause.
                  type: object
                  properties:
                    origin: &origin {description: The run that failed first., type: string}
                    startTime: {description: When that run was planned., type: string, format: date-time}
                    step: *step
                    symptom: &symptom {description: What was amiss., type: string, enum: [None, Wrong, Unfinished, Slow, Doubtful]}
                    reason: *reason
                    message: *message
                    group: {description: The smallest run that the node has failed in again., type: string}
                    groupSize: *groupSize
                    seat: *seat
                    partners: *partners
                    stage: {description: How far it has come., type: string, enum: [Pairs, Halves, HalfPassed]}
                    recurred: {description: Whether a group of the node has failed before., type: boolean}
                    refreshes: {description: Runs that other nodes have had to be proven anew., type: integer, format: int32}
                    trials:
                      description: The node's runs in pairs.
                      type: array
                      items:
                        type: object
                        properties:
                          partner: &partner {description: The other node of the pair., type: string}
                          partnerProven: *proven
                          symptom: *symptom
                sharedFaults:
                  description: The node's part in the campaign's findings.
                  type: array
                  items:
                    type: object
                    properties:
                      id: {description: The same for all who share it., type: string}
                      reason: *reason
                      message: *message
                      test: *test
                      domain: {description: "The node's, such as rack=r7, where it matters.", type: string}
                      origin: *origin
                      groupSize: *groupSize
                      partner: *partner
                crossings:
                  description: When the node last passed in a group, and in one that left its failure domain.
                  type: array
                  items:
                    type: object
                    properties:
                      test: *test
                      key: {description: The domain's label; absent for any group., type: string}
                      time: {description: When the run was judged., type: string, format: date-time}
                      pairTime: {description: The same of its last such pair., type: string, format: date-time}
                measurements:
                  description: >-
                    What the runs measured: first for the node or its group, and then for up to 32 devices in
                    each step, by preference the faulty and the slowest.
                  type: array
                  items:
                    type: object
                    properties:
                      name: {description: Such as gflopsPerNode., type: string}
                      value: {description: The figure., type: number}
                      unit: {description: Its unit; absent for a count., type: string}
                      device: {description: The device; absent for the whole node or group., type: string}
                      test: *test
                      groupSize: *groupSize
                findings:
                  description: Up to 32 faults and warnings, the faults first.
                  type: array
                  items:
                    type: object
                    properties:
                      device: {description: The device; empty for the whole node., type: string}
                      severity: {description: A warning fails nothing., type: string, enum: [Fail, Warn]}
                      reason: *reason
                      message: *message
                      test: *test
                      groupSize: *groupSize
                      details:
                        description: The evidence, for programs, such as uuid, kernel, seed, place and replay.
                        type: object
                        additionalProperties: {type: string}
                devices:
                  description: Up to 64 of the devices that the tests saw, those with findings first.
                  type: array
                  items:
                    type: object
                    properties:
                      name: {description: "As findings and measurements name it, such as gpu0.", type: string}
                      model: {description: The product's name., type: string}
                      uuid: {description: Its UUID or GUID., type: string}
                      serial: {description: The serial number., type: string}
                      pciAddress: {description: "Such as 0000:18:00.0.", type: string}
                omitted:
                  description: How many entries were left out of each list to keep the object small.
                  type: object
                  properties:
                    findings: {description: Of findings., type: integer}
                    devices: {description: Of devices., type: integer}
                    measurements: {description: Of measurements., type: integer}
                logExcerpt: {description: The end of the log of the last run that did not pass., type: string}
