# Old revisions go first, but not the deployed one, nor the last until the new one is on record.
operation: upgrade
history-max: 2
history: [{status: superseded}, {status: superseded}, {status: deployed}, {status: failed}]
