# A hook with a generateName gets a name that a run which resumes this one finds again.
operation: install
objects:
  v1 Pod: {metadata: {generateName: seed-}, with: {helm.sh/hook: pre-install}}
