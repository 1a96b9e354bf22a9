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
              description: What to test and where. Only suspend, concurrency and nodes.exclude can be changed.
              type: object
              required: [nodes, tests]
              x-kubernetes-validations:
                - rule: "!has(self.drill) || !has(self.tests) || self.tests.exists(t, has(t.sdc))"
                  fieldPath: .drill
                  message: a drill needs an sdc test to inject its fault into
                - rule: >-
                    !has(self.drill) || !has(self.nodes.names) || self.drill.node in self.nodes.names
                  fieldPath: .drill.node
                  message: the node must be one of spec.nodes.names
                - rule: >-
                    !has(self.concurrency) || !has(self.concurrency.maxNodes) || !has(self.tests) ||
                    type(self.concurrency.maxNodes) == string ||
                    self.tests.all(t, !has(t.groups) || t.groups.sizes.all(n, n <= self.concurrency.maxNodes))
                  fieldPath: .concurrency.maxNodes
                  message: it is smaller than a test's largest group, which could then never run
                - rule: >-
                    self.nodes.resource != 'none' || !has(self.tests) ||
                    self.tests.all(t, !has(t.sdc) || !has(t.sdc.backend) || t.sdc.backend == 'cpu')
                  fieldPath: .tests
                  message: sdc.backend must be cpu when spec.nodes.resource is none
                - rule: has(self.drill) == has(oldSelf.drill) && (!has(self.drill) || self.drill == oldSelf.drill)
                  fieldPath: .drill
                  message: &fixed it cannot be changed; create a new campaign
                - rule: has(self.pod) == has(oldSelf.pod) && (!has(self.pod) || self.pod == oldSelf.pod)
                  fieldPath: .pod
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
                        has(self.include) == has(oldSelf.include) &&
                        (!has(self.include) || self.include == oldSelf.include) &&
                        self.resource == oldSelf.resource && self.waitTimeout == oldSelf.waitTimeout
                      message: only exclude can be changed; create a new campaign
                  properties:
                    selector:
                      description: Chooses nodes by label. An empty selector chooses every node.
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
                        How many devices each node should offer. One that offers fewer, but some, fails. The
                        default is what most nodes with the same GPU product and instance type have.
                      type: integer
                      minimum: 1
                      maximum: 1024
                    include:
                      description: Also test nodes in these states. Otherwise they are Untested.
                      type: array
                      maxItems: 2
                      x-kubernetes-list-type: set
                      items:
                        type: string
                        maxLength: 16
                        enum: [Cordoned, Quarantined]
                    waitTimeout:
                      description: >-
                        How long to wait for a node that is busy, not Ready or reserved by another campaign,
                        once its turn has come. Nothing is ever evicted.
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
                suspend:
                  description: >-
                    Stops the running tests and frees every node. When it is unset again, each node goes on
                    with the test that it was stopped in.
                  type: boolean
                  default: false
                onFailure:
                  description: Taint quarantines a node that fails. Report gives the same verdict but no taint.
                  type: string
                  default: Taint
                  enum: [Taint, Report]
                  x-kubernetes-validations: &immutable
                    - rule: self == oldSelf
                      message: *fixed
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
                    Injects a fault into one node's sdc test, to rehearse alerts. The node is tainted as for a
                    real fault, and marked as a drill.
                  type: object
                  required: [node]
                  properties:
                    node:
                      description: The node, which the campaign must select.
                      <<: *objectName
                    fault:
                      description: >-
                        What to inject. bitflip flips one bit of one result. slow corrupts nothing, and gives a
                        warning instead of a failure.
                      type: string
                      default: bitflip
                      enum: [bitflip, repeating, nan, lost-write, swap, cancelling, one-unit, value-dependent, memory, slow]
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
                        description: Taints to tolerate, besides ours and the one named after the resource.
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
                        description: What to ask for on each node besides its devices, such as an RDMA resource.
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
                        description: Merged into that of the test's container, for example to add IPC_LOCK.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                tests:
                  description: The tests, in order. Each node goes at its own pace, and stops at its first failure.
                  type: array
                  minItems: 1
                  maxItems: 16
                  x-kubernetes-validations:
                    - rule: self.all(a, self.exists_one(b, a.name == b.name))
                      message: each test needs a name of its own
                    - rule: self == oldSelf
                      message: *fixed
                  items:
                    type: object
                    required: [name]
                    x-kubernetes-validations:
                      - rule: "[has(self.health), has(self.sdc), has(self.hpl)].exists_one(given, given)"
                        message: "give exactly one of health, sdc and hpl; for the defaults, write hpl: {}"
                      - rule: "!has(self.groups) || has(self.hpl)"
                        fieldPath: .groups
                        message: only hpl runs on groups of nodes
                      - rule: >-
                          !has(self.sdc) || !has(self.timeout) || duration(self.timeout) > duration(self.sdc.duration)
                        fieldPath: .timeout
                        message: it must be longer than sdc.duration
                    properties:
                      name:
                        description: Names the test in results, metrics and pods.
                        type: string
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      health:
                        description: >-
                          Reads the state of the node's GPUs and network ports, without load. It has no settings.
                        type: object
                      sdc:
                        description: >-
                          Looks for silent data corruption, with work whose answers are known and work on which
                          repeats, devices and like nodes must agree bit for bit.
                        type: object
                        properties:
                          duration:
                            description: How long to compute.
                            default: 10m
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
                        properties:
                          image:
                            description: An image with mpirun and /workspace/hpl.sh. The default is the chart's.
                            type: string
                            maxLength: 512
                            pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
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
                      groups:
                        description: Runs the test on groups of like nodes. The default is single nodes.
                        type: object
                        required: [sizes]
                        properties:
                          pattern:
                            description: Sizes runs every node once at each of the sizes.
                            type: string
                            default: Sizes
                            enum: [Sizes]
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
                      timeout:
                        description: >-
                          How long one run may take once its containers have started, after which it is
                          Inconclusive. The default is 5m for health, 1h for hpl, and for sdc 5m more than its
                          duration and any hangTimeout.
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
                    At the end, Failed if any node failed, Passed if every node passed, and otherwise Inconclusive.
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
                conditions:
                  description: Complete and Passed, for kubectl wait.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {description: Complete or Passed., type: string}
                      status: {description: Whether it holds., type: string, enum: ["True", "False", Unknown]}
                      reason: {description: "Why, in one word.", type: string}
                      message: {description: "Why, for people.", type: string}
                      lastTransitionTime: {description: When the status changed., type: string, format: date-time}
