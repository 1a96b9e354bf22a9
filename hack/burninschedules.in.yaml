# hack/schedule_crd.py makes the CRD from this, with the schema of a campaign's spec as the template.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: burninschedules.gpuburnin.io
spec:
  group: gpuburnin.io
  scope: Cluster
  names:
    kind: BurnInSchedule
    listKind: BurnInScheduleList
    plural: burninschedules
    singular: burninschedule
    shortNames: [bis]
    categories: [burnin]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Nodes, type: integer, jsonPath: .status.nodes}
        - {name: Gated, type: integer, jsonPath: .status.gatedNodes}
        - {name: Due, type: integer, jsonPath: .status.dueNodes}
        - {name: Overdue, type: integer, jsonPath: .status.overdueNodes}
        - {name: Next, type: string, jsonPath: .status.nextScheduleTime}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
      schema:
        openAPIV3Schema:
          description: >-
            Starts campaigns for nodes that join, that are due or that have changed. Whoever may create one may run
            images on nodes and taint them.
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
              description: What to test and when. A change holds for the campaigns that start after it.
              type: object
              required: [template]
              x-kubernetes-validations:
                - rule: has(self.gate) || has(self.cron) || has(self.every) || has(self.onChange)
                  message: "give at least one of gate, cron, every and onChange; for the default gate, write gate: {}"
                - rule: has(self.cron) || !(has(self.timeZone) || has(self.startWindow))
                  message: timeZone and startWindow have no meaning without cron
              properties:
                gate:
                  description: Tests the nodes that join with a taint, and lifts it from those that pass.
                  type: object
                  properties:
                    taintKey:
                      description: The key of the taint that nodes join with. The operator never adds it.
                      type: string
                      default: gpuburnin.io/pending
                      maxLength: 317
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                      x-kubernetes-validations:
                        - rule: >-
                            !(self in ['gpuburnin.io/failed', 'gpuburnin.io/testing', 'nvidia.com/gpu']) &&
                            !self.startsWith('node.kubernetes.io/')
                          message: that taint has another meaning, and a pass must not lift it
                    batchWindow:
                      description: How long the first node that is ready waits for others to be compared with.
                      default: 30s
                      <<: &duration
                        type: string
                        maxLength: 32
                        x-kubernetes-validations:
                          - rule: >-
                              self.matches('^([0-9]{1,6}([.][0-9]+)?(h|m|s|ms))+$') &&
                              duration(self) >= duration('1s') && duration(self) <= duration('2160h')
                            message: it must be a duration from 1s to 2160h, such as 90s, 10m or 168h
                    deviceTimeout:
                      description: How long after it joined a node may be without GPUs before it gets a verdict.
                      default: 30m
                      <<: *duration
                cron:
                  description: >-
                    When every node becomes due: minute, hour, day of the month, month and day of the week, or a
                    word such as @daily.
                  type: string
                  maxLength: 256
                  x-kubernetes-validations:
                    - rule: self.matches('^ *(@[a-zA-Z]+|[^ \\t]+([ \\t]+[^ \\t]+){4}) *$')
                      message: it must have five fields, such as "0 2 * * sat", or be a word such as @daily
                timeZone:
                  description: For cron, such as Europe/Berlin. The default is UTC.
                  type: string
                  maxLength: 64
                  pattern: ^[A-Z][-A-Za-z0-9_+/]*$
                startWindow:
                  description: For how long after each of cron's times checks may start. The default is until the next.
                  <<: *duration
                every:
                  description: Every node at least once in this long, the stalest first.
                  <<: *duration
                onChange:
                  description: Also checks a node after these changes.
                  type: array
                  minItems: 1
                  maxItems: 3
                  x-kubernetes-list-type: set
                  items: {type: string, maxLength: 16, enum: [Driver, Reboot, Devices]}
                maxNodes:
                  description: >-
                    The most nodes checked at once: a count, or a percentage of the schedule's nodes, which rounds
                    down but not to zero. The gate is not bound by it.
                  x-kubernetes-int-or-string: true
                  default: 10%
                  x-kubernetes-validations:
                    - rule: "type(self) == int ? self >= 1 && self <= 1000000 : self.matches('^(100|[1-9][0-9]?)%$')"
                      message: it must be a count from 1, without quotes, or a percentage from 1% to 100%
                retryAfter:
                  description: How long a node is left alone after a check that was preempted or proved nothing.
                  default: 30m
                  <<: *duration
                historyLimit:
                  description: How many of its finished campaigns are kept.
                  type: integer
                  default: 10
                  minimum: 1
                  maximum: 1000
                suspend: {description: Starts no more campaigns. Those that have begun go on., type: boolean, default: false}
                template:
                  description: The spec of its campaigns. Each takes those of the chosen nodes whose turn has come.
            status:
              description: Where its nodes stand.
              type: object
              properties:
                observedGeneration: {description: The generation that this status describes., type: integer}
                lastScheduleTime: {description: The latest of cron's times., type: string, format: date-time}
                nextScheduleTime: {description: The next of cron's times., type: string, format: date-time}
                batchStartTime: {description: When the first node at the gate became ready., type: string, format: date-time}
                nodes: {description: The chosen nodes that are in service., type: integer, format: int32}
                gatedNodes: {description: Those that wait at the gate., type: integer, format: int32}
                dueNodes: {description: Those that are checked once they are idle., type: integer, format: int32}
                overdueNodes:
                  description: Those not checked within every, or since the last but one of cron's times.
                  type: integer
                  format: int32
                active: {description: Up to 8 of its unfinished campaigns., type: array, items: {type: string}}
                conditions:
                  description: Ready, which is False while the spec cannot be used or campaigns cannot start.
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
