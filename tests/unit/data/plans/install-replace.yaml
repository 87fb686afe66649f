# There are never two deployed revisions.
operation: install
history: [{status: deployed}, {status: failed}]
