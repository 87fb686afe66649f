# KubeVirt. A machine that is meant to be off is not Ready, and never will be.

- apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  failed: >-
    status.conditions.exists(c, c.type == 'Failure' && c.status == 'True') ||
    status.printableStatus in ['CrashLoopBackOff', 'DataVolumeError', 'ErrImagePull', 'ImagePullBackOff']
  current: >-
    spec.running == false || spec.runStrategy in ['Halted', 'Manual'] || status.printableStatus == 'Paused' ||
    status.ready || status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
