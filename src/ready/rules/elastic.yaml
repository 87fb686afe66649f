# Elastic Cloud on Kubernetes.
# Checked against elasticsearch/v1/status.go, common/status.go, Beat's health.go, AssociationStatus and LogstashStatus
# in elastic/cloud-on-k8s.

# Yellow lacks only replicas of shards, which a cluster of one node never has. Red is usual while changes are applied.
- apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  failed: status.phase in ['Invalid', 'Stalled'] || status.phase == 'Ready' && status.health == 'red'
  current: >-
    status.phase == 'Ready' && status.availableNodes >= self.?spec.nodeSets.orValue([]).map(set, set.count).sum() &&
    (status.health == 'green' || status.health == 'yellow' && status.availableNodes == 1)

# Red means only that no pod is available yet.
- apiVersion: "*.k8s.elastic.co/v1"
  kind: [Kibana, ApmServer, EnterpriseSearch, ElasticMapsServer, Beat, Agent, Logstash]
  failed: status.exists(field, field.endsWith('ssociationStatus') && status[field] == 'Failed')
  current: >-
    has(status.health) ? status.health == 'green' : status.availableNodes >= status.expectedNodes
