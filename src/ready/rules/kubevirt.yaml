# KubeVirt. A machine that is meant to be off is not Ready, and never will be.
# Checked against VirtualMachine's API types in kubevirt/kubevirt, and doc/datavolumes.md in
# kubevirt/containerized-data-importer.

- apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  failed: >-
    status.conditions.exists(c, c.type == 'Failure' && c.status == 'True') ||
    status.printableStatus in ['CrashLoopBackOff', 'DataVolumeError', 'ErrImagePull', 'ImagePullBackOff']
  current: >-
    spec.running == false || spec.runStrategy in ['Halted', 'Manual'] || status.printableStatus == 'Paused' ||
    status.ready || status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')

# Like a claim, a volume may be waiting for the machine that will use it. Its phase does not change while a
# transfer fails and is tried again.
- apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataVolume
  failed: status.phase == 'Failed'
  maybeFailed: status.conditions.exists(c, c.type == 'Running' && c.status == 'False' && c.reason == 'Error')
  current: status.phase in ['Succeeded', 'WaitForFirstConsumer', 'PendingPopulation', 'Paused']
