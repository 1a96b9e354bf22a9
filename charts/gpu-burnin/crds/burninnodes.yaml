apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: burninnodes.gpuburnin.io
spec:
  group: gpuburnin.io
  scope: Cluster
  names:
    kind: BurnInNode
    listKind: BurnInNodeList
    plural: burninnodes
    singular: burninnode
    shortNames: [bin]
    categories: [burnin]
  versions:
    # Without a status subresource, a new record costs one write.
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Verdict, type: string, jsonPath: .status.verdict}
        - {name: Reason, type: string, jsonPath: .status.reason}
        - {name: Offences, type: integer, jsonPath: .status.offences}
        - {name: Tested, type: date, jsonPath: .status.lastTestTime}
        - {name: Gone, type: date, priority: 1, jsonPath: .status.goneSince}
        - {name: Message, type: string, priority: 1, jsonPath: .status.message}
      schema:
        openAPIV3Schema:
          description: The standing record of the node of the same name. The operator writes it, and it outlives campaigns.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: Which machine.
              type: object
              properties:
                nodeUID: {description: The node's UID. Another one starts the record afresh., type: string}
            status:
              description: What is known of the machine and its GPUs.
              type: object
              properties:
                verdict:
                  description: The standing verdict; absent before the first, and after a release by a person.
                  type: string
                  enum: [Passed, Failed]
                reason: &reason {description: "The cause, as one CamelCase word.", type: string}
                message: &message {description: "The cause, as a sentence.", type: string}
                lastTestTime: {description: When it last passed or failed., type: string, format: date-time}
                goneSince: {description: When the node was first seen missing., type: string, format: date-time}
                offences: &offences {description: "How often it has failed, drills and retests aside.", type: integer}
                history:
                  description: The last 20 verdicts and releases, the newest last. Drills and Untested are left out.
                  type: array
                  items:
                    type: object
                    properties:
                      time: &time {description: When it was recorded., type: string, format: date-time}
                      event: &event
                        description: What happened.
                        type: string
                        enum: [Passed, Failed, Inconclusive, Released]
                      reason: *reason
                      message: *message
                      campaign: &campaign {description: The campaign's name; absent for a release by a person., type: string}
                      resultUID: {description: The UID of the BurnInResult., type: string}
                      secondsUnderLoad: {description: Of its runs that passed., type: integer, format: int64}
                figures: &figures
                  description: Its throughputs in single-node tests, each against its own first.
                  type: array
                  items:
                    type: object
                    properties:
                      name: {description: The measurement., type: string}
                      test: &test {description: The test's name., type: string}
                      settings: {description: A digest of the test's settings. Only like runs are compared., type: string}
                      unit: &unit {description: Its unit; absent for a count., type: string}
                      first: {description: The first figure from a campaign that it passed., type: number}
                      latest: {description: The latest figure., type: number}
                      driftPercent: {description: The latest against the first; negative is slower., type: number}
                devices:
                  description: Its GPUs, and up to 16 that it once had.
                  type: array
                  items:
                    type: object
                    properties:
                      name: &deviceName {description: "As findings name it, such as gpu0.", type: string}
                      model: &model {description: The product's name., type: string}
                      uuid: &uuid {description: Its UUID., type: string}
                      serial: &serial {description: The serial number., type: string}
                      pciAddress: &pciAddress {description: "Such as 0000:18:00.0.", type: string}
                      firstSeen: {description: When it was first seen in this node., type: string, format: date-time}
                      removed: {description: When it was first seen missing., type: string, format: date-time}
                      offences: *offences
                      history:
                        description: Its last 5 verdicts, the newest last.
                        type: array
                        items:
                          type: object
                          properties:
                            time: *time
                            event: *event
                            reason: *reason
                            campaign: *campaign
                      figures: *figures
                badDevices:
                  description: >-
                    Up to 32 GPUs that have failed in a node of this name, so that they are recognised elsewhere.
                    They are no mark against a new machine with the name.
                  type: array
                  items:
                    type: object
                    properties:
                      uuid: *uuid
                      serial: *serial
                      nodeUID: {description: The machine that it failed in., type: string}
                      reason: *reason
                      time: *time
                      corrupts: {description: Whether it gave wrong answers., type: boolean}
                      released: {description: Whether it has been cleared for use in that machine., type: boolean}
                quarantine:
                  description: The failure that stands, with its evidence. It goes when the node is released.
                  type: object
                  properties:
                    time: *time
                    campaign: *campaign
                    resultUID: {description: The UID of the BurnInResult., type: string}
                    reason: *reason
                    message: *message
                    drill: {description: Whether the fault was injected., type: boolean}
                    needsReplacement: {description: Whether a pass lifts it only once the GPUs in blamed are gone., type: boolean}
                    blamed:
                      description: The UUIDs of the GPUs at fault; all of the node's if the fault names none.
                      type: array
                      items: {type: string}
                    graverReason: {description: "That of an earlier failure which this one has joined, if it was graver.", type: string}
                    schedule: {description: "The schedule that found it, if a later batch may yet find the test suspect.", type: string}
                    test: {description: A digest of that test., type: string}
                    retestSpec:
                      description: The spec of a campaign that runs what failed.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    evidence:
                      description: >-
                        The BurnInResult's findings, inventory, devices, measurements, runs and logExcerpt, as they were.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                machine:
                  description: The machine as of its last test, and when it was last found changed.
                  type: object
                  properties:
                    bootID: {description: The kernel's boot ID., type: string}
                    driver: {description: "The driver's version, from the node's labels.", type: string}
                    inspected: {description: Whether a test has looked at its GPUs., type: boolean}
                    rebooted: {description: When it last had another boot ID., type: string, format: date-time}
                    driverChanged: {description: When it last had another driver., type: string, format: date-time}
                    devicesChanged: {description: When it last had other GPUs., type: string, format: date-time}
                    resource: {description: The devices that it last passed with., type: string}
                    deviceCount: {description: How many of them it had. With fewer it fails., type: integer}
                doubt:
                  description: Campaigns in a row that ended Inconclusive for the node's own hangs or slowness.
                  type: object
                  properties:
                    reason: {description: That of the last., type: string}
                    test: {description: "The kind of test, a pass of which ends the doubt.", type: string}
                    count: {description: How many they are. The third hang fails it if like nodes pass., type: integer}
                    since: {description: When the first ended., type: string, format: date-time}
                repairTime:
                  description: When a failure last ended in a release or a retest. Schedules check it sooner for a week.
                  type: string
                  format: date-time
                baselines:
                  description: Its latest figures of up to 24 measurements with a limit, which later runs are held against.
                  type: array
                  items:
                    type: object
                    properties:
                      key: {description: "A digest of the test's settings, the kind of node and the measurement.", type: string}
                      software: {description: A digest of the driver's version and the image., type: string}
                      powerLimit: {description: Such as 700 W., type: string}
                      value: {description: The median of its last runs., type: number}
                      time: {description: When it was recorded., type: string, format: date-time}
                inventory:
                  description: What it had when it last passed, against which it and like nodes are held.
                  type: object
                  properties:
                    model: {description: A digest of the kind of node., type: string}
                    resultUID: {description: The result that it is from., type: string}
                    parts:
                      description: As a result's inventory.
                      type: array
                      items:
                        type: object
                        properties:
                          kind: {description: "One of node, numa, gpu, adapter, disk and custom.", type: string}
                          names: {description: "Such as gpu0; absent for node and custom.", type: array, items: {type: string}}
                          values: {description: "By attribute, such as vbios.", type: object, additionalProperties: {type: string}}
                passedTests:
                  description: Digests of the last 48 tests that it passed, which show that like nodes can pass them.
                  type: array
                  items: {type: string}
                checks:
                  description: Where each BurnInSchedule stands with the node.
                  type: array
                  items:
                    type: object
                    properties:
                      schedule: {description: The schedule's name., type: string}
                      attempted: {description: When a campaign of it last dealt with the node., type: string, format: date-time}
                      tested: {description: When one last ended in a pass or a failure., type: string, format: date-time}
                      setback: {description: Why the last attempt ended in neither., type: string}
                recorded:
                  description: UID/verdict of the results of running campaigns that it holds, so that none counts twice.
                  type: array
                  items: {type: string}
                recordings: {description: How many results have been recorded., type: integer}
