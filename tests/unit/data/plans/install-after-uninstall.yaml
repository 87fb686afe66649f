# The uninstalled revision is superseded only once the new one is on record.
operation: install
history: [{status: uninstalled}]
