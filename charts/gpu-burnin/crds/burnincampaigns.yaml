apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: burnincampaigns.gpuburnin.io
spec:
  group: gpuburnin.io
  scope: Cluster
  names:
    kind: BurnInCampaign
    listKind: BurnInCampaignList
    plural: burnincampaigns
    singular: burnincampaign
    shortNames: [bic]
    categories: [burnin]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Total, type: integer, jsonPath: .status.summary.total}
        - {name: Passed, type: integer, jsonPath: .status.summary.passed}
        - {name: Failed, type: integer, jsonPath: .status.summary.failed}
        - {name: Inconclusive, type: integer, jsonPath: .status.summary.inconclusive}
        - {name: Untested, type: integer, jsonPath: .status.summary.untested}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Complete")].message'}
      schema:
        openAPIV3Schema:
          description: >-
            Runs tests on chosen nodes, gives each node a verdict in a BurnInResult, and taints those that
            fail. Whoever may create one may run images on nodes and taint them.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 63
              message: metadata.name may have at most 63 characters, because it becomes a label value
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: >-
                What to test and where. Only suspend, stop, concurrency, deadline, onSuspectTest, ttlAfterFinished,
                nodes.exclude and the tests' limits can be changed.
              type: object
              required: [nodes]
              x-kubernetes-validations:
                - rule: has(self.profile) || has(self.tests)
                  message: give profile or tests
                - rule: >-
                    !has(self.tests) || self.tests.all(t, (has(t.health) || has(t.sdc) || has(t.hpl) || has(t.nccl) ||
                    has(t.dcgm) || has(t.training) || has(t.custom) || has(t.host) ||
                    has(t.rdma)) ||
                    (has(self.profile) && (t.name in ['health', 'sdc', 'hpl', 'nccl', 'nvlink'] ||
                    (self.profile != 'soak' && t.name in ['host', 'rdma']) ||
                    (self.profile == 'acceptance' && t.name in ['screen', 'host-long', 'training', 'hpl-ladder', 'health-after']))))
                  fieldPath: .tests
                  message: >-
                    each test needs its kind, such as hpl: {}, unless it has the name of a test of the profile; `burnin plan`
                    lists those
                # Beside a profile, entries that give only limits may come and go at the end. Stored campaigns may
                # spell out the defaults of sdc.duration and nccl.rails, and their manifests must still apply.
                - rule: >-
                    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].all(i,
                    (has(self.tests) && i < size(self.tests) && (has(self.tests[i].iterations) || has(self.tests[i].health) || has(self.tests[i].sdc) || has(self.tests[i].hpl) ||
                    has(self.tests[i].nccl) || has(self.tests[i].dcgm) || has(self.tests[i].training) || has(self.tests[i].custom) ||
                    has(self.tests[i].host) || has(self.tests[i].rdma) || has(self.tests[i].devices) || has(self.tests[i].groups) ||
                    has(self.tests[i].timeout) || has(self.tests[i].pod))) ?
                    (has(oldSelf.tests) && i < size(oldSelf.tests) && self.tests[i].name == oldSelf.tests[i].name &&
                    (has(self.tests[i].iterations) ? has(oldSelf.tests[i].iterations) && self.tests[i].iterations == oldSelf.tests[i].iterations : !has(oldSelf.tests[i].iterations)) &&
                    (has(self.tests[i].health) ? has(oldSelf.tests[i].health) && self.tests[i].health == oldSelf.tests[i].health : !has(oldSelf.tests[i].health)) &&
                    (has(self.tests[i].sdc) ? has(oldSelf.tests[i].sdc) && (self.tests[i].sdc == oldSelf.tests[i].sdc || !has(self.profile) &&
                    !has(self.tests[i].sdc.duration) && has(oldSelf.tests[i].sdc.duration) && oldSelf.tests[i].sdc.duration == '10m' &&
                    (has(self.tests[i].sdc.backend) ? has(oldSelf.tests[i].sdc.backend) && self.tests[i].sdc.backend == oldSelf.tests[i].sdc.backend : !has(oldSelf.tests[i].sdc.backend)) &&
                    (has(self.tests[i].sdc.kernels) ? has(oldSelf.tests[i].sdc.kernels) && self.tests[i].sdc.kernels == oldSelf.tests[i].sdc.kernels : !has(oldSelf.tests[i].sdc.kernels)) &&
                    (has(self.tests[i].sdc.load) ? has(oldSelf.tests[i].sdc.load) && self.tests[i].sdc.load == oldSelf.tests[i].sdc.load : !has(oldSelf.tests[i].sdc.load)) &&
                    (has(self.tests[i].sdc.memoryPercent) ? has(oldSelf.tests[i].sdc.memoryPercent) && self.tests[i].sdc.memoryPercent == oldSelf.tests[i].sdc.memoryPercent : !has(oldSelf.tests[i].sdc.memoryPercent)) &&
                    (has(self.tests[i].sdc.hangTimeout) ? has(oldSelf.tests[i].sdc.hangTimeout) && self.tests[i].sdc.hangTimeout == oldSelf.tests[i].sdc.hangTimeout : !has(oldSelf.tests[i].sdc.hangTimeout))) : !has(oldSelf.tests[i].sdc)) &&
                    (has(self.tests[i].hpl) ? has(oldSelf.tests[i].hpl) && self.tests[i].hpl == oldSelf.tests[i].hpl : !has(oldSelf.tests[i].hpl)) &&
                    (has(self.tests[i].nccl) ? has(oldSelf.tests[i].nccl) && (self.tests[i].nccl == oldSelf.tests[i].nccl || !has(self.profile) &&
                    !has(self.tests[i].nccl.rails) && has(oldSelf.tests[i].nccl.rails) && oldSelf.tests[i].nccl.rails == true &&
                    (has(self.tests[i].nccl.image) ? has(oldSelf.tests[i].nccl.image) && self.tests[i].nccl.image == oldSelf.tests[i].nccl.image : !has(oldSelf.tests[i].nccl.image)) &&
                    (has(self.tests[i].nccl.collectives) ? has(oldSelf.tests[i].nccl.collectives) && self.tests[i].nccl.collectives == oldSelf.tests[i].nccl.collectives : !has(oldSelf.tests[i].nccl.collectives)) &&
                    (has(self.tests[i].nccl.messageSize) ? has(oldSelf.tests[i].nccl.messageSize) && self.tests[i].nccl.messageSize == oldSelf.tests[i].nccl.messageSize : !has(oldSelf.tests[i].nccl.messageSize)) &&
                    (has(self.tests[i].nccl.pin) ? has(oldSelf.tests[i].nccl.pin) && self.tests[i].nccl.pin == oldSelf.tests[i].nccl.pin : !has(oldSelf.tests[i].nccl.pin)) &&
                    (has(self.tests[i].nccl.mpirunOptions) ? has(oldSelf.tests[i].nccl.mpirunOptions) && self.tests[i].nccl.mpirunOptions == oldSelf.tests[i].nccl.mpirunOptions : !has(oldSelf.tests[i].nccl.mpirunOptions))) : !has(oldSelf.tests[i].nccl)) &&
                    (has(self.tests[i].dcgm) ? has(oldSelf.tests[i].dcgm) && self.tests[i].dcgm == oldSelf.tests[i].dcgm : !has(oldSelf.tests[i].dcgm)) &&
                    (has(self.tests[i].training) ? has(oldSelf.tests[i].training) && self.tests[i].training == oldSelf.tests[i].training : !has(oldSelf.tests[i].training)) &&
                    (has(self.tests[i].custom) ? has(oldSelf.tests[i].custom) && self.tests[i].custom == oldSelf.tests[i].custom : !has(oldSelf.tests[i].custom)) &&
                    (has(self.tests[i].host) ? has(oldSelf.tests[i].host) && self.tests[i].host == oldSelf.tests[i].host : !has(oldSelf.tests[i].host)) &&
                    (has(self.tests[i].rdma) ? has(oldSelf.tests[i].rdma) && self.tests[i].rdma == oldSelf.tests[i].rdma : !has(oldSelf.tests[i].rdma)) &&
                    (has(self.tests[i].devices) ? has(oldSelf.tests[i].devices) && self.tests[i].devices == oldSelf.tests[i].devices : !has(oldSelf.tests[i].devices)) &&
                    (has(self.tests[i].groups) ? has(oldSelf.tests[i].groups) && self.tests[i].groups == oldSelf.tests[i].groups : !has(oldSelf.tests[i].groups)) &&
                    (has(self.tests[i].timeout) ? has(oldSelf.tests[i].timeout) && self.tests[i].timeout == oldSelf.tests[i].timeout : !has(oldSelf.tests[i].timeout)) &&
                    (has(self.tests[i].pod) ? has(oldSelf.tests[i].pod) && self.tests[i].pod == oldSelf.tests[i].pod : !has(oldSelf.tests[i].pod))) :
                    !(has(oldSelf.tests) && i < size(oldSelf.tests) && (has(oldSelf.tests[i].iterations) || has(oldSelf.tests[i].health) || has(oldSelf.tests[i].sdc) || has(oldSelf.tests[i].hpl) ||
                    has(oldSelf.tests[i].nccl) || has(oldSelf.tests[i].dcgm) || has(oldSelf.tests[i].training) || has(oldSelf.tests[i].custom) ||
                    has(oldSelf.tests[i].host) || has(oldSelf.tests[i].rdma) || has(oldSelf.tests[i].devices) || has(oldSelf.tests[i].groups) ||
                    has(oldSelf.tests[i].timeout) || has(oldSelf.tests[i].pod))))
                  fieldPath: .tests
                  message: only their limits can be changed; create a new campaign
                - rule: >-
                    !has(self.drill) || has(self.profile) || !has(self.tests) ||
                    self.tests.exists(t, has(t.sdc) || has(t.training) || has(t.host))
                  fieldPath: .drill
                  message: a drill needs an sdc, training or host test to inject its fault into
                - rule: >-
                    !has(self.drill) || !(self.drill.fault in ['host-memory', 'host-disk']) ||
                    (has(self.profile) && self.profile != 'soak') || (has(self.tests) && self.tests.exists(t, has(t.host)))
                  fieldPath: .drill.fault
                  message: only a host test can inject it
                - rule: >-
                    !has(self.drill) || !(self.drill.fault in ['weight-flip', 'stray-flip']) ||
                    (has(self.profile) && self.profile == 'acceptance') ||
                    (has(self.tests) && self.tests.exists(t, has(t.training)))
                  fieldPath: .drill.fault
                  message: only a training test can inject it
                - rule: >-
                    !has(self.drill) || has(self.profile) || !has(self.tests) || self.tests.exists(t, has(t.sdc)) ||
                    self.drill.fault in ['host-memory', 'host-disk'] || (self.tests.exists(t, has(t.training)) &&
                    self.drill.fault in ['bitflip', 'weight-flip', 'stray-flip', 'nan', 'slow'])
                  fieldPath: .drill.fault
                  message: only an sdc test can inject it
                - rule: >-
                    !has(self.drill) || !has(self.nodes.names) || self.drill.node in self.nodes.names
                  fieldPath: .drill.node
                  message: the node must be one of spec.nodes.names
                - rule: >-
                    !has(self.concurrency) || !has(self.concurrency.maxNodes) || !has(self.tests) ||
                    type(self.concurrency.maxNodes) == string ||
                    self.tests.all(t, !has(t.groups) || !has(t.groups.sizes) ||
                    t.groups.sizes.all(n, n <= self.concurrency.maxNodes))
                  fieldPath: .concurrency.maxNodes
                  message: it is smaller than a test's largest group, which could then never run
                - rule: >-
                    self.nodes.resource != 'none' || !has(self.tests) ||
                    self.tests.all(t, !has(t.sdc) || !has(t.sdc.backend) || t.sdc.backend == 'cpu')
                  fieldPath: .tests
                  message: sdc.backend must be cpu when spec.nodes.resource is none
                - rule: >-
                    self.nodes.resource != 'none' || !has(self.tests) || self.tests.all(t, !has(t.training) ||
                    ((!has(t.training.precision) || !(t.training.precision in ['TF32', 'FP8'])) &&
                    (!has(t.training.size) || t.training.size != 'Fill')))
                  fieldPath: .tests
                  message: training in TF32, in FP8 or at the size Fill needs GPUs, but spec.nodes.resource is none
                - rule: >-
                    self.nodes.resource == 'none' || !has(self.tests) ||
                    self.tests.all(t, !has(t.training) || !has(t.training.cpuRanks))
                  fieldPath: .tests
                  message: training.cpuRanks has no meaning unless spec.nodes.resource is none
                - rule: >-
                    self.nodes.resource != 'none' || !has(self.tests) || self.tests.all(t, !has(t.devices))
                  fieldPath: .tests
                  message: a test cannot pick devices when spec.nodes.resource is none
                - rule: >-
                    !has(self.nodes.expectedDevices) || !has(self.tests) ||
                    self.tests.all(t, !has(t.devices) || t.devices.count <= self.nodes.expectedDevices)
                  fieldPath: .tests
                  message: devices.count is more than spec.nodes.expectedDevices
                - rule: has(self.drill) == has(oldSelf.drill) && (!has(self.drill) || self.drill == oldSelf.drill)
                  fieldPath: .drill
                  message: &fixed it cannot be changed; create a new campaign
                - rule: >-
                    has(self.profile) == has(oldSelf.profile) && (!has(self.profile) || self.profile == oldSelf.profile)
                  fieldPath: .profile
                  message: *fixed
                - rule: has(self.repeat) == has(oldSelf.repeat) && (!has(self.repeat) || self.repeat == oldSelf.repeat)
                  fieldPath: .repeat
                  message: *fixed
                - rule: >-
                    has(self.failureDomains) == has(oldSelf.failureDomains) &&
                    (!has(self.failureDomains) || self.failureDomains == oldSelf.failureDomains)
                  fieldPath: .failureDomains
                  message: *fixed
                - rule: has(self.pod) == has(oldSelf.pod) && (!has(self.pod) || self.pod == oldSelf.pod)
                  fieldPath: .pod
                  message: *fixed
                - rule: has(self.retest) == has(oldSelf.retest) && (!has(self.retest) || self.retest == oldSelf.retest)
                  fieldPath: .retest
                  message: *fixed
              properties:
                nodes:
                  description: Which nodes to test. They are chosen once, when the campaign starts.
                  type: object
                  x-kubernetes-validations:
                    - rule: has(self.selector) != has(self.names)
                      message: give exactly one of selector and names
                    - rule: self.resource != 'none' || !has(self.expectedDevices)
                      fieldPath: .expectedDevices
                      message: it has no meaning when resource is none
                    - rule: >-
                        has(self.selector) == has(oldSelf.selector) &&
                        (!has(self.selector) || self.selector == oldSelf.selector) &&
                        has(self.names) == has(oldSelf.names) &&
                        (!has(self.names) || self.names == oldSelf.names) &&
                        has(self.max) == has(oldSelf.max) &&
                        (!has(self.max) || self.max == oldSelf.max) &&
                        has(self.expectedDevices) == has(oldSelf.expectedDevices) &&
                        (!has(self.expectedDevices) || self.expectedDevices == oldSelf.expectedDevices) &&
                        has(self.expect) == has(oldSelf.expect) &&
                        (!has(self.expect) || self.expect == oldSelf.expect) &&
                        has(self.include) == has(oldSelf.include) &&
                        (!has(self.include) || self.include == oldSelf.include) &&
                        has(self.gateTaint) == has(oldSelf.gateTaint) &&
                        (!has(self.gateTaint) || self.gateTaint == oldSelf.gateTaint) &&
                        self.resource == oldSelf.resource && self.waitTimeout == oldSelf.waitTimeout &&
                        self.holdUntilPassed == oldSelf.holdUntilPassed &&
                        self.allowedOutages == oldSelf.allowedOutages
                      message: only exclude can be changed; create a new campaign
                  properties:
                    selector:
                      description: >-
                        Chooses by label among the nodes that have, had or are labelled as having the resource. An
                        empty selector chooses them all.
                      type: object
                      properties:
                        matchLabels:
                          description: Labels that a node must have. Quote values such as "true" and "8".
                          type: object
                          maxProperties: 64
                          additionalProperties: &labelValue
                            type: string
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                        matchExpressions:
                          description: Requirements that a node's labels must all meet.
                          type: array
                          maxItems: 64
                          items:
                            type: object
                            required: [key, operator]
                            x-kubernetes-validations:
                              - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                fieldPath: .values
                                message: In and NotIn need values, and Exists and DoesNotExist take none
                            properties:
                              key:
                                description: The label's key.
                                <<: &labelKey
                                  type: string
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                              operator:
                                description: How the label relates to the values.
                                type: string
                                enum: [In, NotIn, Exists, DoesNotExist]
                              values:
                                description: The values, for In and NotIn.
                                type: array
                                maxItems: 5000
                                items: *labelValue
                    names:
                      description: Chooses nodes by name. A name that no node has is reported as Untested.
                      type: array
                      minItems: 1
                      maxItems: 5000
                      x-kubernetes-list-type: set
                      items: &objectName
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    exclude:
                      description: Nodes to leave out. Adding one while the campaign runs stops its test and frees it.
                      type: array
                      maxItems: 5000
                      items: *objectName
                    max:
                      description: Take at most this many nodes, by name, with cordoned and quarantined ones last.
                      type: integer
                      format: int32
                      minimum: 1
                    resource:
                      description: The extended resource that counts a node's devices, or none to test the CPUs.
                      type: string
                      default: nvidia.com/gpu
                      maxLength: 317
                      pattern: ^(none|[a-z0-9]([-a-z0-9.]*[a-z0-9])?/[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)$
                    expectedDevices:
                      description: >-
                        How many devices each node should have. One that has fewer, but some, fails. The default is
                        what it had when it last passed, or what most machines with its GPU product, instance type,
                        CPUs and memory have.
                      type: integer
                      minimum: 1
                      maximum: 1024
                    expect:
                      description: >-
                        What the delivery note says, which then counts instead of the peers and the node's past. An
                        amount is the least that a node may have, and a text must be equal. A node that differs does
                        not pass.
                      type: object
                      properties:
                        node:
                          description: Such as memory (GiB, or 2Ti), cores, bios, board, cpu, kernel, iommu and driver.
                          <<: &expected
                            type: object
                            maxProperties: 16
                            additionalProperties: {x-kubernetes-int-or-string: true}
                        numa:
                          description: Their count.
                          <<: *expected
                        gpu:
                          description: Such as vbios, ecc and pcieWidth, of every GPU or of `count` of them.
                          <<: *expected
                        adapter:
                          description: Such as firmware, rate (Gb/s) and portsUp, of every adapter or of `count` of them.
                          <<: *expected
                        disk:
                          description: Such as model and size (GB, or 3.84T), of every disk or of `count` of them.
                          <<: *expected
                        custom:
                          description: The values of custom tests.
                          <<: *expected
                    include:
                      description: Also test nodes in these states. Otherwise they are Untested.
                      type: array
                      maxItems: 2
                      x-kubernetes-list-type: set
                      items:
                        type: string
                        maxLength: 16
                        enum: [Cordoned, Quarantined]
                    holdUntilPassed:
                      description: >-
                        Gives every selected node the taint gpuburnin.io/pending at the start, and lifts it only from
                        those that pass.
                      type: boolean
                      default: false
                    gateTaint:
                      description: >-
                        The key of a taint that the tests tolerate, and that is lifted from the nodes that pass. A
                        schedule's gate sets it.
                      <<: *labelKey
                    allowedOutages:
                      description: >-
                        How often a node may reboot or become NotReady under load, while most of its neighbours stay
                        up, before it fails.
                      type: integer
                      default: 1
                      minimum: 0
                      maximum: 16
                    waitTimeout:
                      description: >-
                        How long to wait for a node that is busy, not Ready or reserved by another campaign,
                        once its turn has come, and for a queue that admits none of the campaign's runs. Nothing is ever evicted.
                      default: 30m
                      <<: &duration
                        type: string
                        maxLength: 32
                        x-kubernetes-validations:
                          - rule: >-
                              self.matches('^([0-9]{1,6}([.][0-9]+)?(h|m|s|ms))+$') &&
                              duration(self) >= duration('1s') && duration(self) <= duration('2160h')
                            message: it must be a duration from 1s to 2160h, such as 90s, 10m or 1h30m
                concurrency:
                  description: How much of the fleet is tested at a time. The default is all of it.
                  type: object
                  properties:
                    maxNodes:
                      description: >-
                        The most nodes reserved at once: a count, or a percentage of the campaign's nodes, which
                        rounds down but not to zero.
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self >= 1 && self <= 1000000 : self.matches('^(100|[1-9][0-9]?)%$')"
                          message: it must be a count from 1, without quotes, or a percentage from 1% to 100%
                    perDomain:
                      description: >-
                        Power caps: the most nodes reserved at once in each rack, row or the like. Other campaigns'
                        nodes count, and nodes without the label are one domain.
                      type: array
                      maxItems: 4
                      items:
                        type: object
                        required: [topologyKey, maxNodes]
                        properties:
                          topologyKey:
                            description: The label whose value names a node's domain.
                            <<: *labelKey
                          maxNodes: {description: In each domain., type: integer, minimum: 1, maximum: 1000000}
                    startInterval:
                      description: The least time from the start of one run to that of the next, to ramp the power up.
                      <<: *duration
                profile:
                  description: >-
                    A ready list of tests: quick takes under 20 minutes, acceptance some hours, and soak 72 hours.
                    `burnin plan` shows what each holds.
                  type: string
                  enum: [quick, acceptance, soak]
                repeat:
                  description: Takes each node through all the tests again. It replaces the profile's.
                  type: object
                  x-kubernetes-validations:
                    - rule: has(self.count) != has(self.duration)
                      message: give exactly one of count and duration
                  properties:
                    count: {description: How many times in all., type: integer, minimum: 1, maximum: 100000}
                    duration:
                      description: Until the node's passed runs have loaded it for this long. The last lap is finished.
                      <<: *duration
                deadline:
                  description: >-
                    From the start, suspended or not. Runs are then stopped, and nodes that are not through are
                    Inconclusive or Untested.
                  <<: *duration
                retries:
                  description: >-
                    How often in a row to repeat a run that was evicted or otherwise lost. With 0, a single node's
                    crash or hang is not repeated either, and fails no node.
                  type: integer
                  default: 2
                  minimum: 0
                  maximum: 10
                  x-kubernetes-validations: &immutable
                    - rule: self == oldSelf
                      message: *fixed
                failureDomains:
                  description: >-
                    Labels that name a node's rack, switch or power feed, besides those in concurrency.perDomain and
                    groups.topology. A fault that a domain's nodes share is a finding, and taints nobody. With none,
                    well-known labels of switches and NVLink domains stand in.
                  type: array
                  maxItems: 4
                  x-kubernetes-list-type: set
                  items: *labelKey
                onSuspectTest:
                  description: >-
                    When most of the like nodes that ran a test, and at least three, fail it alike, Suspend stops
                    the campaign and takes those failures off the nodes. Continue lets the failures count.
                  type: string
                  default: Suspend
                  enum: [Suspend, Continue]
                suspend:
                  description: >-
                    Stops the running tests and frees every node. When it is unset again, each node goes on
                    with the test that it was stopped in.
                  type: boolean
                  default: false
                stop:
                  description: Ends the campaign now with what it has, as its deadline would.
                  type: boolean
                yield:
                  description: >-
                    Gives way to all other work: no reservation taint, pods of low priority, and Untested for a node
                    that is wanted elsewhere. A schedule's checks set it.
                  type: boolean
                  default: false
                  x-kubernetes-validations: *immutable
                ttlAfterFinished:
                  description: Deletes the campaign and its results this long after it ends. The default is the chart's.
                  <<: *duration
                retest:
                  description: Set by the operator when a retest is requested. A pass then lifts that node's quarantine.
                  type: object
                  required: [node]
                  properties:
                    node:
                      description: The node. The campaign's other nodes are its partners.
                      <<: *objectName
                    resultUID: {description: The failure that a pass ends., type: string, maxLength: 64}
                onFailure:
                  description: Taint quarantines a node that fails. Report gives the same verdict but no taint.
                  type: string
                  default: Taint
                  enum: [Taint, Report]
                  x-kubernetes-validations: *immutable
                launcher:
                  description: >-
                    Auto runs single-node tests as Pods, and groups as MPIJobs where kubeflow.org/v2beta1 is
                    served and as Indexed Jobs elsewhere. Job never uses MPIJobs. MPIJob uses them for every test.
                  type: string
                  default: Auto
                  enum: [Auto, MPIJob, Job]
                  x-kubernetes-validations: *immutable
                drill:
                  description: >-
                    Injects a fault into one node's sdc, training or host test, to rehearse alerts. The node is
                    tainted as for a real fault, and marked as a drill.
                  type: object
                  required: [node]
                  properties:
                    node:
                      description: The node, which the campaign must select.
                      <<: *objectName
                    fault:
                      description: >-
                        What to inject. bitflip flips one bit of one result. slow corrupts nothing, and fails
                        a node only where a limit catches it. training takes those two, nan, and two of its own:
                        weight-flip, and stray-flip, which strikes a gradient between fingerprints. host takes
                        host-memory and host-disk.
                      type: string
                      default: bitflip
                      maxLength: 16
                      enum: [bitflip, repeating, nan, lost-write, swap, cancelling, one-unit, value-dependent, memory, slow,
                             weight-flip, stray-flip, host-memory, host-disk]
                pod:
                  description: Additions to the pods of every test.
                  <<: &pod
                    type: object
                    properties:
                      labels:
                        description: Labels to add.
                        type: object
                        maxProperties: 64
                        additionalProperties: *labelValue
                      annotations:
                        description: Annotations to add.
                        type: object
                        maxProperties: 64
                        additionalProperties: {type: string, maxLength: 4096}
                      tolerations:
                        description: Taints to tolerate, besides ours and those that only mark a GPU pool.
                        type: array
                        maxItems: 32
                        items:
                          type: object
                          properties:
                            key: {description: The taint's key; empty for every taint., type: string}
                            operator: {description: Equal by default., type: string, enum: [Equal, Exists]}
                            value: {description: "The taint's value, for Equal.", type: string}
                            effect:
                              description: The taint's effect; leave it out for every effect.
                              type: string
                              enum: [NoSchedule, PreferNoSchedule, NoExecute]
                            tolerationSeconds: {description: How long to bear NoExecute., type: integer}
                      resources:
                        description: What to ask for on each node besides its devices, such as CPUs and memory.
                        type: object
                        properties:
                          limits:
                            description: Limits, by resource.
                            <<: &quantities
                              type: object
                              maxProperties: 32
                              additionalProperties:
                                anyOf: [{type: integer}, {type: string}]
                                x-kubernetes-int-or-string: true
                                pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$
                          requests:
                            description: Requests, by resource.
                            <<: *quantities
                      env:
                        description: Environment variables, as in a container.
                        type: array
                        maxItems: 128
                        items:
                          type: object
                          required: [name]
                          properties:
                            name: {description: The variable's name., type: string, minLength: 1}
                            value: {description: Its value. Quote numbers., type: string}
                            valueFrom:
                              description: Where to take its value from, as in a container.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                      volumes:
                        description: Volumes, as in a pod.
                        type: array
                        maxItems: 32
                        items:
                          type: object
                          required: [name]
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            name: {description: The name that a mount refers to., type: string}
                      volumeMounts:
                        description: Where the test's container mounts them.
                        type: array
                        maxItems: 32
                        items:
                          type: object
                          required: [name, mountPath]
                          properties:
                            name: {description: The volume's name., type: string}
                            mountPath: {description: The path in the container., type: string}
                            subPath: {description: The path in the volume., type: string}
                            readOnly: {description: Whether to mount it read-only., type: boolean}
                      imagePullSecrets:
                        description: Secrets in the operator's namespace, besides those that the chart names.
                        type: array
                        maxItems: 16
                        items:
                          type: object
                          required: [name]
                          properties:
                            name:
                              description: The Secret's name.
                              <<: *objectName
                      imagePullPolicy:
                        description: For the test's image. The default is the chart's.
                        type: string
                        enum: [Always, IfNotPresent, Never]
                      runtimeClassName:
                        description: Such as nvidia, where the default runtime does not bring in GPUs.
                        <<: *objectName
                      priorityClassName:
                        description: Replaces the chart's class, which never preempts other pods.
                        <<: *objectName
                      securityContext:
                        description: Merged into that of the test's container.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      schedulerName:
                        description: Such as volcano or kai-scheduler. A wait for it counts as time in a queue.
                        <<: *objectName
                      queueName:
                        description: Kueue's LocalQueue in the operator's namespace, for every Pod, Job and MPIJob.
                        <<: *labelValue
                      resourceClaims:
                        description: Further claims, as in a pod, which the test's container gets.
                        type: array
                        maxItems: 16
                        items:
                          type: object
                          required: [name]
                          properties:
                            name: {description: Its name in the pod., type: string, maxLength: 63}
                            resourceClaimTemplateName:
                              description: A template in the operator's namespace.
                              <<: *objectName
                            resourceClaimName:
                              description: Or a claim there, which all pods share.
                              <<: *objectName
                      sidecars:
                        description: Containers that run beside the test on each node, and end with it.
                        type: array
                        maxItems: 4
                        items:
                          type: object
                          required: [name, image]
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            name: {description: The container's name., type: string, maxLength: 63}
                            image: {description: Its image., type: string, maxLength: 512}
                      rdma:
                        description: >-
                          For hpl, nccl, rdma, training and custom. Without it, groups and the rdma test take all the RDMA
                          resources that the nodes offer. With it, single nodes do too, and RDMA has to work.
                        type: object
                        properties:
                          resource:
                            description: The one extended resource to ask for, such as rdma/ib.
                            type: string
                            maxLength: 317
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?/[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                          count:
                            description: >-
                              How many of it each node asks for, which allows a run over only some adapters. 0 asks for
                              TCP. The default is all.
                            type: integer
                            minimum: 0
                            maximum: 1024
                      kernelLog:
                        description: >-
                          Lets the health watch read the kernel's log, for earlier Xids, SXids, machine checks and
                          adapters' errors. The test then runs as root with SYSLOG. By default, pods that lock memory
                          as root do so.
                        type: boolean
                      lockMemory:
                        description: >-
                          For hpl, nccl, rdma, training and custom: runs as root with IPC_LOCK, and checks before the run that
                          memory can be locked. The default is true where the pod has RDMA. With false, that needs a container
                          runtime that lifts the limit on locked memory.
                        type: boolean
                      sharedMemory:
                        description: >-
                          For hpl, nccl, rdma, training and custom: the size of /dev/shm, such as 16Gi, which is checked before the
                          run. By default only the pod's memory bounds it.
                        type: string
                        maxLength: 16
                        pattern: ^[1-9][0-9]{0,6}[MG]i?$
                      hostNetwork:
                        description: >-
                          For hpl, nccl, rdma, training and custom: uses the nodes' own network. Each run of a group then
                          takes a port from 20000 to 29999 for SSH, and another if that is in use.
                        type: boolean
                tests:
                  description: >-
                    The tests, in order. Each node goes at its own pace, and stops at its first failure. Beside a
                    profile, one with the name of its test changes only the fields that it gives, and the others are
                    added.
                  type: array
                  minItems: 1
                  maxItems: 16
                  x-kubernetes-validations:
                    - rule: self.all(a, self.exists_one(b, a.name == b.name))
                      message: each test needs a name of its own
                  items:
                    type: object
                    required: [name]
                    x-kubernetes-validations:
                      - rule: >-
                          [has(self.health), has(self.sdc), has(self.hpl), has(self.nccl), has(self.dcgm),
                          has(self.training), has(self.custom), has(self.host), has(self.rdma)].exists_one(given, given) ||
                          !(has(self.health) || has(self.sdc) || has(self.hpl) || has(self.nccl) ||
                          has(self.dcgm) || has(self.training) || has(self.custom) || has(self.host) ||
                          has(self.rdma))
                        message: >-
                          give exactly one of health, host, sdc, hpl, nccl, rdma, dcgm, training and custom; for the
                          defaults, write hpl: {}
                      - rule: >-
                          !has(self.groups) || has(self.hpl) || has(self.nccl) || has(self.rdma) ||
                          (has(self.custom) && has(self.custom.mpi)) ||
                          (has(self.training) && self.training.mode == 'Distributed') ||
                          !(has(self.health) || has(self.sdc) || has(self.dcgm) || has(self.host) || has(self.custom) || has(self.training))
                        fieldPath: .groups
                        message: only hpl, nccl, rdma, custom with mpi and Distributed training run on groups of nodes
                      - rule: "!has(self.rdma) || !has(self.groups) || !has(self.groups.sizes) || self.groups.sizes.all(n, n <= 2)"
                        fieldPath: .groups
                        message: rdma runs on single nodes and on pairs
                      - rule: >-
                          !has(self.host) || !has(self.timeout) ||
                          duration(self.timeout) > duration(has(self.host.duration) ? self.host.duration : '10m')
                        fieldPath: .timeout
                        message: it must be longer than host.duration
                      - rule: >-
                          !has(self.devices) ||
                          !(has(self.health) || has(self.sdc) || has(self.dcgm) || has(self.host) || has(self.rdma) || has(self.training))
                        fieldPath: .devices
                        message: only hpl, nccl and custom run on part of a node
                      - rule: "!has(self.devices) || !has(self.hpl) || !has(self.hpl.affinity) || !has(self.hpl.affinity.gpus)"
                        fieldPath: .devices
                        message: hpl.affinity.gpus already says which GPUs to use
                      - rule: >-
                          !has(self.pod) || !(has(self.health) || has(self.sdc) || has(self.dcgm) || has(self.host)) ||
                          !(has(self.pod.rdma) || has(self.pod.lockMemory) || has(self.pod.sharedMemory) ||
                          has(self.pod.hostNetwork))
                        fieldPath: .pod
                        message: only hpl, nccl, rdma, training and custom take rdma, lockMemory, sharedMemory and hostNetwork
                      - rule: >-
                          !has(self.sdc) || !has(self.timeout) ||
                          duration(self.timeout) > duration(has(self.sdc.duration) ? self.sdc.duration : '10m')
                        fieldPath: .timeout
                        message: it must be longer than sdc.duration
                      - rule: >-
                          !has(self.training) || !has(self.training.duration) || !has(self.timeout) ||
                          duration(self.timeout) > duration(self.training.duration)
                        fieldPath: .timeout
                        message: it must be longer than training.duration
                      - rule: >-
                          !has(self.training) || !has(self.limits) || size(self.limits) > 0 ||
                          !(has(self.training.targetStepTimeMs) || has(self.training.tolerance))
                        fieldPath: .limits
                        message: an empty list would replace training.targetStepTimeMs and training.tolerance
                    properties:
                      name:
                        description: Names the test in results, metrics and pods.
                        type: string
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      health:
                        description: >-
                          Reads the node's inventory and the state of its GPUs and network ports, without load. It has
                          no settings.
                        type: object
                      host:
                        description: >-
                          Stresses the host's memory with every value checked, measures each NUMA node's bandwidth and
                          latency, and writes and verifies a file of its own.
                        type: object
                        properties:
                          image:
                            description: An image with stressapptest and fio. The default is the chart's.
                            <<: &image
                              type: string
                              maxLength: 512
                              pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                          duration:
                            description: How long the whole test takes. The default is the profile's, or 10m.
                            example: 10m
                            <<: *duration
                          memoryPercent:
                            description: How much of the memory that is free, on the node and for the pod, it covers.
                            type: integer
                            default: 80
                            minimum: 1
                            maximum: 95
                          folders:
                            description: >-
                              Where to write, such as the mountPath of a volume for each disk. The default is the pod's
                              scratch space.
                            type: array
                            minItems: 1
                            maxItems: 32
                            items: {type: string, maxLength: 256, pattern: ^/}
                      rdma:
                        description: >-
                          Runs perftest on each RDMA adapter: in loopback on single nodes, and on each rail in pairs.
                          It is skipped on nodes without an adapter.
                        type: object
                        properties:
                          image:
                            description: An image with perftest and Open MPI 4. The default is the chart's.
                            <<: *image
                          soak:
                            description: >-
                              In pairs, how long all links then carry traffic while flaps and errors are counted. The
                              default is the profile's, or 1m.
                            example: 1m
                            <<: *duration
                      sdc:
                        description: >-
                          Looks for silent data corruption, with work whose answers are known and work on which
                          repeats, devices and like nodes must agree bit for bit.
                        type: object
                        properties:
                          duration:
                            description: How long to compute. The default is the profile's, or 10m.
                            example: 10m
                            <<: *duration
                          backend:
                            description: What to test. The default is cuda, or cpu where the resource is none.
                            type: string
                            enum: [cpu, cuda]
                          kernels:
                            description: The kernels to run. The default is all that the devices have.
                            type: array
                            minItems: 1
                            maxItems: 32
                            x-kubernetes-list-type: set
                            items:
                              type: string
                              maxLength: 16
                              enum: [known-fp64, known-fp32, known-tf32, known-fp16, known-bf16, known-fp8, known-int8,
                                     agree-fp64, agree-fp32, agree-tf32, agree-fp16, agree-bf16, agree-fp8, agree-int8,
                                     cores-fp32, cores-fp64, integer, transcendental, shuffle, shared-memory, memory,
                                     copy-host, copy-peer]
                          load:
                            description: Whether the load is steady, pulsed, or both in turn, which is the default.
                            type: string
                            enum: [mixed, steady, pulsed]
                          memoryPercent:
                            description: How much of the free memory the memory kernel covers.
                            type: integer
                            minimum: 1
                            maximum: 97
                          hangTimeout:
                            description: How long a device may make no progress before it counts as hung.
                            <<: *duration
                      hpl:
                        description: Solves a dense linear system with HPL, checks the residual and measures speed.
                        type: object
                        x-kubernetes-validations:
                          - rule: >-
                              !has(self.dat) ||
                              !(has(self.problemSize) || has(self.blockSize) || has(self.memoryPercent) || has(self.grid))
                            fieldPath: .dat
                            message: it takes the place of problemSize, blockSize, memoryPercent and grid
                          - rule: "!has(self.dat) || !has(self.variant) || self.variant != 'MxP'"
                            fieldPath: .dat
                            message: MxP reads no HPL.dat
                          - rule: "!has(self.sloppyType) || (has(self.variant) && self.variant == 'MxP')"
                            fieldPath: .sloppyType
                            message: "it needs variant: MxP"
                          - rule: "!has(self.problemSize) || !has(self.memoryPercent)"
                            fieldPath: .memoryPercent
                            message: it has no effect once problemSize is given
                        properties:
                          image:
                            description: An image with mpirun and /workspace/hpl.sh. The default is the chart's.
                            <<: *image
                          variant:
                            description: HPL, the default, works in FP64. MxP works in mixed precision, on GPUs only.
                            type: string
                            maxLength: 8
                            enum: [HPL, MxP]
                          sloppyType:
                            description: MxP's low precision, as the image spells it, such as FP16 or "2".
                            type: string
                            maxLength: 16
                            pattern: ^[A-Za-z0-9]+$
                          problemSize:
                            description: HPL's N, for every group size. The default fills the GPUs' memory.
                            type: integer
                            minimum: 1
                            maximum: 100000000
                          blockSize:
                            description: HPL's NB. The default on GPUs is 1024.
                            type: integer
                            minimum: 1
                            maximum: 8192
                          memoryPercent:
                            description: The share of each rank's memory that the matrix takes, from which N follows.
                            type: integer
                            minimum: 1
                            maximum: 99
                          grid:
                            description: >-
                              HPL's process grid, with one place for each rank of the job. The default is the
                              closest pair of factors, with p the larger.
                            type: object
                            required: [p, q]
                            properties:
                              p: {description: Its rows., type: integer, minimum: 1, maximum: 1000000}
                              q: {description: Its columns., type: integer, minimum: 1, maximum: 1000000}
                          dat:
                            description: A whole HPL.dat, in place of the one that would be made.
                            type: string
                            minLength: 1
                            maxLength: 8192
                          affinity:
                            description: >-
                              What each rank of a node gets, with an item for each rank, in order. A list that is
                              left out follows from the node's topology.
                            type: object
                            properties:
                              gpus:
                                description: GPU indices, in quotes, such as ["0", "1"].
                                type: array
                                minItems: 1
                                maxItems: 1024
                                items: {type: string, maxLength: 4, pattern: "^[0-9]+$"}
                              cpus:
                                description: Lists of CPUs, such as ["0-13", "14-27,70-83"].
                                <<: &numberLists
                                  type: array
                                  minItems: 1
                                  maxItems: 1024
                                  items:
                                    type: string
                                    maxLength: 256
                                    pattern: ^[0-9]+(-[0-9]+)?(,[0-9]+(-[0-9]+)?)*$
                              memory:
                                description: NUMA nodes, in quotes, such as ["0", "1"].
                                <<: *numberLists
                              nics:
                                description: RDMA devices, without a port, such as [mlx5_0, mlx5_1].
                                type: array
                                minItems: 1
                                maxItems: 1024
                                items: {type: string, maxLength: 64, pattern: "^[A-Za-z0-9][-A-Za-z0-9_.]*$"}
                          pin: &pin
                            description: Whether each rank is bound to the CPUs, memory and NIC near its GPU.
                            type: boolean
                            default: true
                          ucxTransports:
                            description: What UCX may use, such as [rc, cuda_copy]. The default is UCX's own choice.
                            type: array
                            minItems: 1
                            maxItems: 32
                            items: {type: string, maxLength: 32, pattern: "^[A-Za-z0-9_^]+$"}
                          mpirunOptions: &mpirunOptions
                            description: More arguments for Open MPI's mpirun, one an item, such as [--mca, pml, ucx].
                            type: array
                            maxItems: 64
                            items: {type: string, minLength: 1, maxLength: 1024}
                      nccl:
                        description: >-
                          Runs collectives of nccl-tests within or between nodes, checks their values and measures
                          bus bandwidth. It is skipped on CPUs, and on one node with one GPU.
                        type: object
                        properties:
                          image:
                            description: >-
                              An image with Open MPI 4, and nccl-tests built for MPI. The default is the chart's
                              image for HPL.
                            <<: *image
                          collectives:
                            description: The collectives to run. The default is all three.
                            type: array
                            minItems: 1
                            maxItems: 3
                            x-kubernetes-list-type: set
                            items: {type: string, maxLength: 16, enum: [AllReduce, AllGather, AllToAll]}
                          messageSize:
                            description: The largest message, at which bandwidth is taken. The default is 4Gi.
                            type: string
                            maxLength: 8
                            pattern: ^[1-9][0-9]{0,3}[MG]i$
                          rails:
                            description: >-
                              Between nodes, also runs an all-reduce on each rail alone: one GPU of each node, and
                              its NIC. The default is the profile's, or true.
                            type: boolean
                            example: true
                          pin: *pin
                          mpirunOptions: *mpirunOptions
                      dcgm:
                        description: Runs NVIDIA's dcgmi diag, as root with SYS_ADMIN. It is skipped on CPUs.
                        type: object
                        properties:
                          image:
                            description: An image with dcgmi, nv-hostengine and their plugins. The default is the chart's.
                            <<: *image
                          level:
                            description: >-
                              Each adds to the one before. 1 checks the software, 2 memory and PCIe, 3 speed and
                              power under stress, and 4 memory in depth and power pulses.
                            type: integer
                            default: 2
                            minimum: 1
                            maximum: 4
                          parameters:
                            description: Settings of DCGM's tests, such as [diagnostic.test_duration=300].
                            type: array
                            maxItems: 64
                            items: {type: string, maxLength: 256, pattern: "^[A-Za-z][^=;]*[.][^=;]+=[^;]+$"}
                      training:
                        description: >-
                          Trains a model with PyTorch, deterministically. Devices, like nodes, like groups and a saved
                          reference must agree bit for bit, and each device's step time is measured.
                        type: object
                        x-kubernetes-validations:
                          - rule: "!has(self.steps) || !has(self.duration)"
                            message: give at most one of steps and duration
                          - rule: "!has(self.precision) || self.precision != 'FP8' || self.model == 'GEMM'"
                            fieldPath: .precision
                            message: only the model GEMM trains in FP8
                          - rule: "!has(self.steps) || self.steps > self.warmupSteps"
                            fieldPath: .steps
                            message: it must be more than warmupSteps, which is 10 by default
                        properties:
                          image:
                            description: >-
                              An image whose python3 has PyTorch 2.11 or later and the package burnin_training, and
                              for groups Open MPI 4. The default is the chart's.
                            <<: *image
                          model:
                            description: What to train, on seeded synthetic data.
                            type: string
                            default: Llama
                            maxLength: 8
                            enum: [Llama, GPT, BERT, LSTM, ResNet, DLRM, GEMM]
                          size:
                            description: >-
                              Fill is Large with as many layers as fill the GPU's memory. The default is Medium, or
                              Tiny on CPUs.
                            type: string
                            maxLength: 8
                            enum: [Tiny, Small, Medium, Large, Fill]
                          precision:
                            description: >-
                              Of the products; the weights stay in FP32. FP32 uses no tensor cores. The default is
                              BF16, or FP32 on CPUs.
                            type: string
                            maxLength: 8
                            enum: [FP32, TF32, FP16, BF16, FP8]
                          mode:
                            description: >-
                              In Concurrent, every device trains the same model alone. In Distributed, a node or a
                              group trains one model together.
                            type: string
                            default: Concurrent
                            maxLength: 16
                            enum: [Concurrent, Distributed]
                          batchSize:
                            description: Samples for each device and step. The default goes with the model and size.
                            type: integer
                            minimum: 1
                            maximum: 1000000
                          seed:
                            description: Of the weights and the data, in every run.
                            type: integer
                            default: 0
                            minimum: 0
                            maximum: 2147483647
                          steps:
                            description: How many steps to train, the warm-up included. The last is fingerprinted too.
                            type: integer
                            minimum: 1
                            maximum: 100000000
                          duration:
                            description: >-
                              How long to train, after which it goes on to the next fingerprint. The default, without
                              steps, is 5m.
                            <<: *duration
                          warmupSteps:
                            description: The first steps, which are not timed.
                            type: integer
                            default: 10
                            minimum: 0
                            maximum: 100000
                          fingerprintInterval:
                            description: Steps from one hash of the weights and gradients to the next.
                            type: integer
                            default: 100
                            minimum: 1
                            maximum: 10000
                          reference:
                            description: >-
                              Fingerprints that `burnin reference save` stored under this name. A run with another GPU,
                              software or model is not comparable with them, which is only a warning.
                            type: string
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          targetStepTimeMs:
                            description: A device or group whose steps take longer, by more than the tolerance, is slow.
                            type: number
                            minimum: 0.001
                            maximum: 86400000
                          tolerance:
                            description: >-
                              How much longer than the target, or than on like devices, a step may take. The default is
                              8%, with a warning from 3%. CPUs are compared with their peers only if it is given.
                            type: string
                            maxLength: 8
                            x-kubernetes-validations: &percentage
                              - rule: self.matches('^([1-9][0-9]?([.][0-9]+)?|0[.][0-9]*[1-9][0-9]*)%$')
                                message: it must be a percentage above 0% and below 100%, such as 5%
                          cpuRanks:
                            description: Processes on each node where the resource is none. The default is one for each CPU.
                            type: integer
                            minimum: 1
                            maximum: 1024
                          pin: *pin
                      custom:
                        description: >-
                          Runs any command and judges its output, line by line, with patterns in RE2's syntax. An
                          exit code of 0 is needed for a pass, but is not enough.
                        type: object
                        required: [command]
                        x-kubernetes-validations:
                          - rule: has(self.pass) || has(self.measurements) || has(self.values)
                            message: give pass, measurements or values, since an exit code alone proves nothing
                        properties:
                          image:
                            description: Any image. The default is the chart's image for HPL.
                            <<: *image
                          command:
                            description: >-
                              The program and its arguments. No shell reads them, and $(NAME) is not expanded. The
                              node's name is in the variable BURNIN_NODE.
                            type: array
                            minItems: 1
                            maxItems: 128
                            items: {type: string, maxLength: 16384}
                          mpi:
                            description: >-
                              Runs the command under the image's Open MPI 4, once for each device, or for each CPU
                              where the resource is none. For the defaults, write mpi: {}.
                            type: object
                            properties:
                              pin: *pin
                              mpirunOptions: *mpirunOptions
                          pass:
                            description: A pass needs each of these to match some line.
                            <<: &patterns
                              type: array
                              minItems: 1
                              maxItems: 16
                              items: &pattern
                                type: string
                                minLength: 1
                                maxLength: 1024
                                x-kubernetes-validations:
                                  - rule: "!''.matches(self)"
                                    message: it must be a regular expression in RE2's syntax, and not match empty text
                          fail:
                            description: >-
                              A line that matches one of these fails the node, so name only wrong answers and
                              hardware faults. A group (?P<device>...) says which device it was.
                            <<: *patterns
                          crash:
                            description: A line that matches one of these makes the run a crash, whatever its exit code.
                            <<: *patterns
                          measurements:
                            description: Numbers to take from the output. A pass needs each of them to be there.
                            type: array
                            minItems: 1
                            maxItems: 16
                            x-kubernetes-validations:
                              - rule: self.all(a, self.exists_one(b, a.name == b.name))
                                message: each measurement needs a name of its own
                            items:
                              type: object
                              required: [name, pattern]
                              properties:
                                name:
                                  description: Its name in results, limits and metrics, such as gflopsPerDevice.
                                  type: string
                                  maxLength: 32
                                  pattern: ^[a-z][A-Za-z0-9]*$
                                pattern:
                                  description: Its first group, in parentheses, is the number.
                                  <<: *pattern
                                take:
                                  description: What to make of several matches. The default is the last.
                                  type: string
                                  enum: [Last, Min, Max, Mean, Sum]
                          values:
                            description: >-
                              Texts to take from the output into the node's inventory, such as the BMC's firmware. A
                              pass needs each of them to be there.
                            type: array
                            minItems: 1
                            maxItems: 16
                            x-kubernetes-validations:
                              - rule: self.all(a, self.exists_one(b, a.name == b.name))
                                message: each value needs a name of its own
                            items:
                              type: object
                              required: [name, pattern]
                              properties:
                                name:
                                  description: Its name in the inventory, such as bmcFirmware.
                                  type: string
                                  maxLength: 32
                                  pattern: ^[a-z][A-Za-z0-9]*$
                                pattern:
                                  description: Its first group, in parentheses, is the text.
                                  <<: *pattern
                      devices:
                        description: >-
                          Runs hpl, nccl or custom on only some of each node's GPUs. The pod still asks for all.
                        type: object
                        required: [count]
                        properties:
                          count: {description: How many GPUs of each node., type: integer, minimum: 1, maximum: 64}
                          policy:
                            description: Pack takes the best connected GPUs, and Spread the worst connected.
                            type: string
                            default: Pack
                            enum: [Pack, Spread]
                      groups:
                        description: Runs the test on groups of like nodes. The default is single nodes.
                        type: object
                        x-kubernetes-validations:
                          - rule: (self.pattern == 'Sizes') == has(self.sizes)
                            fieldPath: .sizes
                            message: the pattern Sizes needs them, and Ladder and AllPairs take none
                          - rule: self.pattern == 'Ladder' || !(has(self.maxSize) || has(self.stopAtCaps))
                            message: only the pattern Ladder takes maxSize and stopAtCaps
                          - rule: "!has(self.over) || self.over != 'NVLink' || !has(self.topology)"
                            fieldPath: .topology
                            message: groups over NVLink are already placed by their clique
                        properties:
                          pattern:
                            description: >-
                              Sizes runs every node at each of the sizes. Ladder runs 1, 2, 4 and so on nodes a job,
                              then two halves, then all. AllPairs runs every pair, in about as many rounds as nodes.
                            type: string
                            default: Sizes
                            enum: [Sizes, Ladder, AllPairs]
                          maxSize: {description: The ladder's largest group., type: integer, minimum: 1, maximum: 5000}
                          stopAtCaps:
                            description: >-
                              Ends the ladder at the largest group that spec.concurrency admits. Otherwise a ladder
                              that goes higher is refused.
                            type: boolean
                          over:
                            description: >-
                              For nodes that share NVLink domains, as in an NVL72. NVLink keeps each group in one clique,
                              and is skipped on other nodes. Network turns NVLink between nodes off. By default a group
                              that lies within one clique uses NVLink.
                            type: string
                            enum: [NVLink, Network]
                          topology:
                            description: Places groups by rack, NVLink domain or any other label.
                            type: object
                            required: [key, policy]
                            properties:
                              key:
                                description: The label, such as nvidia.com/gpu.clique.
                                <<: *labelKey
                              policy:
                                description: Within keeps each group in one domain. Across spreads it over as many as it can.
                                type: string
                                enum: [Within, Across]
                          sizes:
                            description: >-
                              Nodes in a job, in the order to run them. Nodes left over are joined by some that
                              have already run.
                            type: array
                            minItems: 1
                            maxItems: 16
                            items: {type: integer, minimum: 1, maximum: 5000}
                            x-kubernetes-validations:
                              - rule: self.all(a, self.exists_one(b, a == b))
                                message: each size may be given once
                      iterations:
                        description: Runs for each node at each group size. Groups are drawn afresh for each.
                        type: integer
                        minimum: 1
                        maximum: 10000
                      limits:
                        description: >-
                          Bounds on measurements of the node, the group or each device. Each replaces only the kind's own
                          of the same measurement and sort, and [] is none. A run that lacks such a measurement is Inconclusive. After a change, the
                          campaign is judged again from its samples, even if it has ended.
                        type: array
                        maxItems: 8
                        items:
                          type: object
                          required: [measurement]
                          x-kubernetes-validations:
                            - rule: has(self.worseThanPeers) || has(self.min) || has(self.max)
                              message: give at least one of worseThanPeers, min and max
                            - rule: "!has(self.min) || !has(self.max) || self.min <= self.max"
                              fieldPath: .min
                              message: it is above max
                          properties:
                            measurement:
                              description: Such as gflopsPerNode.
                              type: string
                              maxLength: 63
                              pattern: ^[A-Za-z][A-Za-z0-9]*$
                            worseThanPeers:
                              description: How far behind the median of like nodes it may be, such as 8%. A warning comes earlier.
                              type: string
                              maxLength: 8
                              x-kubernetes-validations: *percentage
                            worseIs:
                              description: For worseThanPeers. The default is Higher for times and temperatures.
                              type: string
                              enum: [Lower, Higher]
                            min: {description: A floor., type: number}
                            max: {description: A ceiling., type: number}
                            groupSize:
                              description: The only size that it applies to. The default is every size.
                              type: integer
                              minimum: 1
                              maximum: 5000
                            severity: {description: Fail by default. A warning fails nothing., type: string, enum: [Fail, Warn]}
                      timeout:
                        description: >-
                          How long one run may take once its containers have started, after which it is
                          Inconclusive. The default is 5m for health; 1h for hpl, nccl and custom; 10m, 30m, 2h
                          or 6h for dcgm, by level; and for sdc 5m more than its duration and any hangTimeout. For
                          hpl it grows from about 200 nodes a job on. For training it is 15m, and twice the duration
                          or 10s for each step. For host it is 10m more than its duration, and for rdma 20m more than
                          its soak.
                        <<: *duration
                      pod:
                        description: Additions to this test's pods, on top of spec.pod.
                        <<: *pod
            status:
              description: A bounded summary. Each node's details are in its BurnInResult.
              type: object
              properties:
                phase:
                  description: >-
                    At the end, Failed if any node failed or there are findings, Passed if every node passed, and
                    otherwise Inconclusive.
                  type: string
                  enum: [Pending, Running, Suspended, Passed, Failed, Inconclusive]
                observedGeneration: {description: The generation that this status describes., type: integer}
                startTime: {description: When the nodes were chosen., type: string, format: date-time}
                completionTime: {description: When the last node was freed., type: string, format: date-time}
                summary:
                  description: The nodes by verdict.
                  type: object
                  properties:
                    total: {description: All selected nodes., type: integer, format: int32}
                    passed: {description: Nodes that passed every test., type: integer, format: int32}
                    failed: {description: Nodes that are bad., type: integer, format: int32}
                    inconclusive: {description: Nodes whose tests proved nothing., type: integer, format: int32}
                    untested: {description: Nodes on which no test ran., type: integer, format: int32}
                notPassed:
                  description: Up to 20 nodes with a verdict other than Passed, the failed ones first.
                  type: array
                  items:
                    type: object
                    properties:
                      node: {description: The node's name., type: string}
                      verdict: {description: "Failed, Inconclusive or Untested.", type: string}
                      reason: {description: "Why, in one word.", type: string}
                      message: {description: "Why, for people.", type: string}
                findings:
                  description: Up to 20 faults of a pair, a group or a domain. They fail the campaign and taint nobody.
                  type: array
                  items:
                    type: object
                    properties:
                      reason: {description: "Such as PairFault, DomainFault or SharedSlowdown.", type: string}
                      message: {description: What was seen., type: string}
                      test: {description: The test's name., type: string}
                      domain: {description: "Such as rack=r7, for a domain's fault.", type: string}
                      nodes: {description: Up to 16 of the nodes., type: array, items: {type: string}}
                      nodeCount: {description: How many they are., type: integer, format: int32}
                warnings:
                  description: "The 8 most common warnings among the nodes, after NodeLeftOut if the selector left any out."
                  type: array
                  items:
                    type: object
                    properties:
                      reason: {description: Such as BelowFloor., type: string}
                      message: {description: That of the first node., type: string}
                      nodeCount: {description: How many nodes have it., type: integer, format: int32}
                expandedProfile:
                  description: The tests and any repeat that the profile stood for at the start.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                failureDomains:
                  description: The well-known labels that stand in for spec.failureDomains.
                  type: array
                  items: {type: string}
                limits: {description: "The tests' own limits, in words.", type: string}
                limitChanges:
                  description: The last 8 changes to the limits since the start.
                  type: array
                  items:
                    type: object
                    properties:
                      time: {description: When it was seen., type: string, format: date-time}
                      generation: {description: The generation that brought it., type: integer}
                      before: {description: The limits until then; empty for the defaults., type: string}
                      after: {description: The limits since., type: string}
                      completionTime: {description: "When the campaign had ended, if it had.", type: string, format: date-time}
                      pending: {description: Whether the results have yet to be judged again., type: boolean}
                conditions:
                  description: Complete and Passed, for kubectl wait; TestSuspect and BudgetExceeded once they arise.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {description: Its name., type: string}
                      status: {description: Whether it holds., type: string, enum: ["True", "False", Unknown]}
                      reason: {description: "Why, in one word.", type: string}
                      message: {description: "Why, for people.", type: string}
                      lastTransitionTime: {description: When the status changed., type: string, format: date-time}
