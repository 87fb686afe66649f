# Gloo Edge. Each installation reports under its namespace; before 1.9 there is one report. A state is a protobuf enum,
# written by name or by number. Warning means that a part of the configuration was left out.
# Checked against api/v1/status.proto and the namespaced statuses in solo-io/solo-kit.

- apiVersion: gateway.solo.io/v1
  failed: &failed >-
    (has(status.statuses) ? status.statuses.map(name, status.statuses[name]) : [status])
      .exists(report, report.state in ['Rejected', 2, 'Warning', 3])
  # What no gateway selects never gets a report.
  current: &current >-
    !has(status) || (has(status.statuses) ? status.statuses.map(name, status.statuses[name]) : [status])
      .all(report, report.state in ['Accepted', 1])

- apiVersion: gloo.solo.io/v1
  failed: *failed
  current: *current
