# Checks every node for silent data corruption once a week, while it is idle. Any real pod preempts a check.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInSchedule
metadata:
  name: weekly
spec:
  every: 168h
  # Or at set times:
  #   cron: "0 2 * * sat"
  #   timeZone: Europe/Berlin
  #   startWindow: 6h
  maxNodes: 10%
  template:
    nodes:
      selector: {}
    tests:
      - name: health
        health: {}
      - name: sdc
        sdc: {duration: 10m}
