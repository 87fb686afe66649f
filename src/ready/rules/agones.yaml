# Agones. A game server that is in use no longer counts as ready.
# Checked against GameServerSetStatus in googleforgames/agones.

- apiVersion: agones.dev/v1
  kind: [Fleet, GameServerSet]
  current: >-
    status.?readyReplicas.orValue(0) + status.?allocatedReplicas.orValue(0) + status.?reservedReplicas.orValue(0) >=
    spec.?replicas.orValue(0)
