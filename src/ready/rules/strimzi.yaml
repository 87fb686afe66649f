# Strimzi. NotReady gives the class of an exception as its reason, or Creating on the first pass. Only an invalid
# resource is sure to stay so: the rest includes timeouts, and a cluster that is not there yet.
# Checked against StatusUtils, KafkaRebalanceState and the Kafka and connector operators in
# strimzi/strimzi-kafka-operator,
# and its guide to managing topics.

- apiVersion: kafka.strimzi.io/v1beta2
  kind: [Kafka, KafkaBridge, KafkaConnect, KafkaConnector, KafkaMirrorMaker, KafkaMirrorMaker2, KafkaTopic, KafkaUser]
  failed: &invalid >-
    status.conditions.exists(c, c.type == 'NotReady' && c.status == 'True' && c.reason.startsWith('Invalid'))
  maybeFailed: &failed >-
    status.conditions.exists(c, (c.type == 'NotReady' && c.status == 'True' || c.type == 'Ready' && c.status == 'False')
      && c.?reason.orValue('') != 'Creating') ||
    (has(status.connectorStatus) ? [status.connectorStatus] : status.connectors).exists(each,
      each.connector.state == 'FAILED' || each.tasks.exists(task, task.state == 'FAILED'))
  current: >-
    status.conditions.exists(c, c.type in ['Ready', 'ReconciliationPaused'] && c.status == 'True') ||
    metadata.annotations['strimzi.io/managed'] == 'false'

# A pool's pods are its Kafka's concern, and it has no conditions unless something is wrong.
- apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaNodePool
  failed: *invalid
  maybeFailed: *failed
  current: true

# A proposal waits for somebody to approve it.
- apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaRebalance
  failed: *invalid
  maybeFailed: *failed
  current: >-
    metadata.annotations['strimzi.io/rebalance-template'] == 'true' ||
    status.conditions.exists(c, c.type in ['Ready', 'ProposalReady', 'ReconciliationPaused'] && c.status == 'True')
