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
                nextStep:
                  description: How many steps, each one test at one group size, lie behind the node.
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
                  type: object
                  properties:
                    name: {description: "The workload's name, in the operator's namespace.", type: string}
                    kind: {description: The workload's kind., type: string, enum: [Pod, Job, MPIJob]}
                    test: &test {description: The test's name., type: string}
                    step: {description: "The step, from 0.", type: integer, format: int32, minimum: 0}
                    creationTime: {description: When the run was planned., type: string, format: date-time}
                    startTime: {description: When its containers were all running., type: string, format: date-time}
                runs:
                  description: The outcome of each step.
                  type: array
                  items:
                    type: object
                    properties:
                      test: *test
                      groupSize: &groupSize {description: How many nodes ran together., type: integer, format: int32}
                      verdict: {description: The run's verdict., type: string, enum: [Passed, Failed, Inconclusive]}
                      reason: *reason
                      message: *message
                      partners:
                        description: Up to 8 of the group's other nodes.
                        type: array
                        items: {type: string}
                      parameters:
                        description: What is needed to repeat the run, such as its seed or problem size.
                        type: object
                        additionalProperties: {type: string}
                      fingerprints:
                        description: Hashes of what the node computed, on which like nodes must agree.
                        type: object
                        properties:
                          key: {description: "Nodes with the same key had the same devices, software and work.", type: string}
                          byStep:
                            description: The hash of all the work up to each of the test's steps.
                            type: object
                            additionalProperties: {type: string, pattern: "^[0-9a-f]{16}$"}
                          agreement:
                            description: How they compare with those of the campaign's other nodes.
                            type: string
                            enum: [Pending, Agreed, NoPeers, Outvoted, NoMajority]
                      abridged:
                        description: Whether some of the run's report is missing, as when its log could not be read.
                        type: boolean
                      pendingLog: {description: The workload that is kept until its log has been read., type: string}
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
