# Knative, and Tekton, which shares its conventions: a condition is Unknown until it is settled, and False on a failure.
# Checked against specs/common/error-signalling.md in knative/specs, and TaskRun's API type in tektoncd/pipeline.

- apiVersion: serving.knative.dev/v1
  failed: &failed status.conditions.exists(c, c.type in ['Ready', 'Succeeded'] && c.status == 'False')
  current: &current status.conditions.exists(c, c.type in ['Ready', 'Succeeded'] && c.status == 'True')

- apiVersion: tekton.dev/v1
  kind: [PipelineRun, TaskRun]
  failed: *failed
  current: *current
